"""Reading what users write, and storing what Mirrorhead learns."""
