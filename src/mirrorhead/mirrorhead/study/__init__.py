"""Controlled studies: their design, their recordings, and the looks coded from them."""
