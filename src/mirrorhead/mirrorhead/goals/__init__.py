"""Goal recognition with an RNNPB, after Stuijt (2008)."""
