"""The robot's own head, as the planner knows it: where it can aim, and whether it has got there."""

import math
from dataclasses import dataclass

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.heads.description import HeadDescription

STILL_RAD = math.radians(0.4)
NEAR_RAD = math.radians(2.0)
SETTLE_S = 0.08
# A head that stands still for this long, away from its aim, will come no nearer.
STUCK_S = 0.6


@dataclass(frozen=True)
class Aim:
    """The pan and tilt that the head should reach, and why."""

    state: str
    angles: Floats
    target: str = ""
    point: Floats | None = None


class Body:
    def __init__(self, head: HeadDescription) -> None:
        self.kinematics = head.kinematics
        self.lower = np.radians([head.pan.min_deg, head.tilt.min_deg])
        self.upper = np.radians([head.pan.max_deg, head.tilt.max_deg])
        self.eye = self.kinematics.gaze_pose(0.0, 0.0).position
        self.joints: Floats | None = None
        self._anchor = np.full(2, math.inf)
        self._moved_s = self._read_s = -math.inf

    def read(self, time_s: float, joints: Floats) -> None:
        if np.abs(joints - self._anchor).max() > STILL_RAD or time_s < self._read_s:
            self._anchor, self._moved_s = joints, time_s
        self.joints, self._read_s = joints, time_s

    def clamp(self, angles: Floats) -> Floats:
        return np.clip(angles, self.lower, self.upper)

    def aim_at(self, point: Floats) -> Floats:
        return self.clamp(self.kinematics.aim_at(point))

    def point_along(self, angles: Floats, range_m: float = 1.0) -> Floats:
        return self.kinematics.gaze_pose(*angles).to_parent(np.array([range_m, 0.0, 0.0]))

    def is_near(self, angles: Floats, tolerance_rad: float = NEAR_RAD) -> bool:
        return self.joints is not None and np.abs(self.joints - angles).max() < tolerance_rad

    def has_arrived(self, angles: Floats, sent_s: float, time_s: float) -> bool:
        """Whether the head rests at ``angles``, sent at ``sent_s``, or as near as it will get."""
        if self.is_near(angles) and self._read_s - self._moved_s >= SETTLE_S:
            return True
        return time_s - max(self._moved_s, sent_s) >= STUCK_S
