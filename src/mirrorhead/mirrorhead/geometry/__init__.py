"""Frames, cameras and head kinematics, in REP-103 units and axes."""
