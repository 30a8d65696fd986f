"""Heads made of Dynamixel X-series servos."""
