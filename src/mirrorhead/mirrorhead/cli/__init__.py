"""The `mirrorhead` command."""
