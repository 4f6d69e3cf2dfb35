"""Results out: the terminal, JSON, tables, charts and the report page."""
