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
LONGEST_MOVE_S = 15.0
# Room for half a face, and for the head's overshoot, at the edge of the image.
FACE_MARGIN_RAD = math.radians(12)
IMAGE_ASPECT = 9 / 16  # the flattest common image


@dataclass(frozen=True)
class Aim:
    """The pan and tilt that the head should reach, and why."""

    state: str
    angles: Floats
    target: str = ""
    point: Floats | None = None
    corrected: bool = True  # False sends the angles as they are, past the motor model


class Body:
    """``face_range_rad`` is how far pan and tilt can leave a face and still keep it in view."""

    def __init__(self, head: HeadDescription) -> None:
        self.kinematics = head.kinematics
        self.lower = np.radians([head.pan.min_deg, head.tilt.min_deg])
        self.upper = np.radians([head.pan.max_deg, head.tilt.max_deg])
        self.eye = self.kinematics.gaze_pose(0.0, 0.0).position
        half_width = math.tan(math.radians(head.cameras.left.hfov_deg) / 2)
        half_view = np.arctan([half_width, half_width * IMAGE_ASPECT])
        self.face_range_rad = np.maximum(half_view - FACE_MARGIN_RAD, half_view / 4)
        if not self.kinematics.camera_on_head:
            self.face_range_rad = np.full(2, math.pi / 2)
        self.joints: Floats | None = None
        self._anchor = np.full(2, math.inf)
        self.moved_s = self.read_s = -math.inf

    def read(self, time_s: float, joints: Floats) -> None:
        if np.abs(joints - self._anchor).max() > STILL_RAD or time_s < self.read_s:
            self._anchor, self.moved_s = joints, time_s
        self.joints, self.read_s = joints, time_s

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
        if self.is_near(angles) and self.read_s - self.moved_s >= SETTLE_S:
            return True
        return time_s - max(self.moved_s, sent_s) >= STUCK_S or time_s - sent_s > LONGEST_MOVE_S
