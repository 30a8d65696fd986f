"""`./run bench stack`."""
