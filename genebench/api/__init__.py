"""The public functions. They join `io`, `benchmark` and `reports`; the command line calls them too."""
