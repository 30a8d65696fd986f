"""Measures a real desk: the camera's lens and pose, and where the targets are."""
