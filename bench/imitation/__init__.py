"""`./run bench imitation`."""
