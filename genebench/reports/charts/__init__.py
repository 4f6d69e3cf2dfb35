"""Charts, drawn with Matplotlib's `Figure` and never with `pyplot`."""
