"""Head pose and gaze: accuracy, error bars, steadiness and speed."""
