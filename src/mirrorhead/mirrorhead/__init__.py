"""Head pose, gaze following and imitation for pan/tilt robot heads."""
