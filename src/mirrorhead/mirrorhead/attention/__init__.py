"""The scene, and the behaviour that follows a person's gaze through it."""
