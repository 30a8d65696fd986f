"""`./run bench heads`."""
