"""Verbs of the `mirrorhead` command that talk to a running graph."""
