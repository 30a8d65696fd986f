"""Heads that exist only as bytes on a serial line.

They share no encoding, constant or unit with the drivers, so that one mistake cannot hide in both.
"""
