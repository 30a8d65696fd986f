"""The papers that `mirrorhead reproduce` runs. Each module has a click ``command``."""
