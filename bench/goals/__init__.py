"""Learning, recognising and performing goals."""
