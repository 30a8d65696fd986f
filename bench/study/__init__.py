"""Coding looks, response delay, replay and export."""
