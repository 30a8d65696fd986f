"""Finds the instructor, and keeps their face in view."""

import math

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.attention.body import Aim, Body
from mirrorhead.attention.reading import MAX_GAP_S
from mirrorhead.perception.estimate import HeadEstimate

SEARCH, WATCH = "search", "watch"

LOST_AFTER_S = 2.0
# The camera stays still, and its pictures sharp, until the face has moved by this much.
DEAD_BAND_RAD = math.radians(4)

# Where seated and standing people are, as pan and tilt. After one round the head waits.
SEARCH_STOPS_RAD = np.radians(
    [(0, -12), (0, -12), (45, -12), (45, -40), (0, -40), (-45, -40), (-45, -12), (0, -12)]
)
SEARCH_STOP_S = 1.5
SEARCH_ROUND_S = 60.0


class Watcher:
    """Time is counted in images, so the head does not search while the camera is silent."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._face: Floats | None = None
        self._angles = body.clamp(SEARCH_STOPS_RAD[0])
        self._image_s = math.inf
        self._missing_s = 0.0

    def see(self, time_s: float, head: HeadEstimate | None) -> None:
        self._missing_s += min(max(time_s - self._image_s, 0.0), MAX_GAP_S)
        self._image_s = time_s
        if head:
            angles = self._body.aim_at(head.position)
            if self._face is None or np.abs(angles - self._angles).max() > DEAD_BAND_RAD:
                self._angles = angles
            self._face, self._missing_s = head.position, 0.0

    def look_back(self) -> Aim:
        """Aim at where the face was. Time spent looking elsewhere does not count as losing it."""
        self._missing_s = 0.0
        return Aim(WATCH, self._angles, point=self._face)

    def aim(self) -> Aim:
        if self._face is not None and self._missing_s > LOST_AFTER_S:
            self._face, self._missing_s = None, 0.0
        if self._face is not None:
            return Aim(WATCH, self._angles, point=self._face)
        stop = int(self._missing_s % SEARCH_ROUND_S / SEARCH_STOP_S)
        if stop >= len(SEARCH_STOPS_RAD) or not self._body.kinematics.camera_on_head:
            stop = 0
        self._angles = self._body.clamp(SEARCH_STOPS_RAD[stop])
        return Aim(SEARCH, self._angles)
