"""From pixels to head pose and gaze."""
