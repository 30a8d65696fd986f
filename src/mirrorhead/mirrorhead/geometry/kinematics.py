"""Where a pan/tilt head's camera is, and which joint angles aim it at a point."""

import math
from dataclasses import dataclass

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.geometry.rotations import rotation_from_angles


@dataclass(frozen=True)
class Pose:
    """A body frame (x forward, y left, z up) as seen from its parent."""

    position: Floats
    rotation: Floats

    def to_parent(self, points: Floats) -> Floats:
        return points @ self.rotation.T + self.position

    def from_parent(self, points: Floats) -> Floats:
        return (points - self.position) @ self.rotation


@dataclass(frozen=True, kw_only=True)
class HeadKinematics:
    """Intersecting pan and tilt axes above ``base_link``, and one camera.

    ``camera`` is given in the tilt link if it is on the head, and in ``base_link`` if it is fixed.
    """

    tilt_axis_height_m: float
    camera: Pose
    camera_on_head: bool = True

    def camera_pose(self, pan_rad: float, tilt_rad: float) -> Pose:
        """The camera's body frame in ``base_link``."""
        return self.gaze_pose(pan_rad, tilt_rad) if self.camera_on_head else self.camera

    def gaze_pose(self, pan_rad: float, tilt_rad: float) -> Pose:
        """The frame whose x axis the head aims: its camera, or the tilt link if it has none."""
        pivot = np.array([0.0, 0.0, self.tilt_axis_height_m])
        link = Pose(pivot, rotation_from_angles(pan_rad, tilt_rad))
        if not self.camera_on_head:
            return link
        return Pose(link.to_parent(self.camera.position), link.rotation @ self.camera.rotation)

    def aim_at(self, point: Floats) -> Floats:
        """Pan and tilt that put a point of ``base_link`` on the gaze axis. Limits are ignored."""
        pivot = np.array([0.0, 0.0, self.tilt_axis_height_m])
        reach = float(np.linalg.norm(point - pivot))
        rest = self.gaze_pose(0.0, 0.0)
        # The one point of the axis that is as far from the pivot as the target must turn onto it.
        offset, axis = rest.position - pivot, rest.rotation[:, 0]
        along = float(offset @ axis)
        distance = -along + math.sqrt(max(along**2 + reach**2 - float(offset @ offset), 0.0))
        x, y, z = offset + distance * axis
        height = (point[2] - pivot[2]) / max(math.hypot(x, z), 1e-12)
        tilt = math.atan2(z, x) - math.asin(min(max(height, -1.0), 1.0))
        forward = x * math.cos(tilt) + z * math.sin(tilt)
        pan = math.atan2(point[1], point[0]) - math.atan2(y, forward)
        return np.array([math.remainder(pan, math.tau), tilt])
