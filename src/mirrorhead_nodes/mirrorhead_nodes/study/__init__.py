"""The nodes that record a run, conduct a study and replay a recording."""
