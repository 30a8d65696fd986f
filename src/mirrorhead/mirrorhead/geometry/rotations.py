"""Rotations and directions. Yaw is positive to the left and pitch is positive downwards."""

import math

import numpy as np

from mirrorhead.arrays import Floats


def rotation_from_angles(yaw: float, pitch: float, roll: float = 0.0) -> Floats:
    """Return Rz(yaw) Ry(pitch) Rx(roll)."""
    cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    cr, sr = math.cos(roll), math.sin(roll)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
            [-sp, cp * sr, cp * cr],
        ]
    )


def angle_between(first: Floats, second: Floats) -> float:
    return math.atan2(float(np.linalg.norm(np.cross(first, second))), float(first @ second))
