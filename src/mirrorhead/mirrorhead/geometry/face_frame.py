"""Between REP-155's face frame and the facing angles that the library works in.

A face turned to the robot has a yaw of pi in REP-155's axes, and of zero as a facing angle.
"""

import math

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.geometry.rotations import rotation_from_angles


def rotation_from_facing(angles: Floats) -> Floats:
    """The face frame (x out of the face, z to the scalp) for a yaw, pitch and roll."""
    return rotation_from_angles(angles[0] + math.pi, angles[1], angles[2])


def facing_from_rotation(rotation: Floats) -> Floats:
    """Yaw, pitch and roll of a face frame."""
    (xx, _, _), (yx, _, _), (zx, zy, zz) = rotation.tolist()
    return np.array([math.atan2(-yx, -xx), math.atan2(-zx, math.hypot(xx, yx)), math.atan2(zy, zz)])


def turn_axes(angles: Floats) -> Floats:
    """The axes, as columns, that yaw, pitch and roll turn about.

    A covariance ``C`` of the angles is ``A C A^T`` about the fixed x, y and z axes, as in ROS.
    """
    cy, sy = math.cos(angles[0]), math.sin(angles[0])
    cp, sp = math.cos(angles[1]), math.sin(angles[1])
    return np.array([[0.0, sy, -cy * cp], [0.0, -cy, -sy * cp], [1.0, 0.0, -sp]])


def quaternion_from_facing(angles: Floats) -> tuple[float, float, float, float]:
    """The face frame as x, y, z and w."""
    yaw, pitch, roll = (angles[0] + math.pi) / 2, angles[1] / 2, angles[2] / 2
    cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    cr, sr = math.cos(roll), math.sin(roll)
    return (
        cy * cp * sr - sy * sp * cr,
        cy * sp * cr + sy * cp * sr,
        sy * cp * cr - cy * sp * sr,
        cy * cp * cr + sy * sp * sr,
    )


def facing_from_quaternion(x: float, y: float, z: float, w: float) -> Floats:
    yaw = math.atan2(-2 * (w * z + x * y), 2 * (y * y + z * z) - 1)
    pitch = math.asin(min(max(2 * (w * y - z * x), -1.0), 1.0))
    return np.array([yaw, pitch, math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))])
