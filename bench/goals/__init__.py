"""`./run bench goals`."""
