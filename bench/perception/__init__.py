"""`./run bench perception`."""
