"""A head's angles in a JointState, which may hold a whole robot's, in any order."""

import math
from collections.abc import Sequence

import numpy as np
from sensor_msgs.msg import JointState

from mirrorhead.arrays import Floats


def joint_angles(message: JointState, names: Sequence[str]) -> Floats | None:
    """None unless the message has a finite angle for each name."""
    positions = dict(zip(message.name, message.position, strict=False))
    angles = [positions.get(name, math.nan) for name in names]
    return np.array(angles) if all(map(math.isfinite, angles)) else None
