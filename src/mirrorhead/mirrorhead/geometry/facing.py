"""Angles of a person relative to facing the robot, that is along -x of the robot's frame.

In REP-155's axes such a face has a yaw of pi, on the wrap. Here it has a yaw of zero; yaw is
positive to the person's left and pitch is positive downwards.
"""

import numpy as np

from mirrorhead.arrays import Floats


def direction_from_facing(angles: Floats) -> Floats:
    """Unit vectors (..., 3) for yaw and pitch (..., 2)."""
    yaw, pitch = angles[..., 0], angles[..., 1]
    return -np.stack([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)], -1)


def facing_from_direction(direction: Floats) -> Floats:
    """Yaw and pitch (..., 2) of vectors (..., 3) of any length."""
    x, y, z = direction[..., 0], direction[..., 1], direction[..., 2]
    angles = np.empty((*x.shape, 2))
    angles[..., 0], angles[..., 1] = np.arctan2(-y, -x), np.arctan2(-z, np.hypot(x, y))
    return angles
