"""The engine: arrays in, numbers out. It opens no file and prints nothing."""
