"""Speed and rest, judged from the measured angles on the head's own time."""

import math
from collections import deque
from dataclasses import dataclass

from mirrorhead.heads.backend import JointSample

# Wider than the flicker of the coarsest encoder, a Dynamixel's 0.088 degrees.
REST_BAND_RAD = math.radians(0.2)
REST_S = 0.1
SPEED_WINDOW_S = 0.035


@dataclass(frozen=True)
class JointReading(JointSample):
    velocities_rad_s: tuple[float, ...]


class MotionWatch:
    def __init__(self) -> None:
        self._recent: deque[JointSample] = deque()
        self._anchor: JointSample | None = None
        self._has_moved = False
        self.latest: JointReading | None = None

    @property
    def rest_s(self) -> float:
        """For how long the head has stayed in one place."""
        return self.latest.time_s - self._anchor.time_s if self.latest and self._anchor else 0.0

    @property
    def moving(self) -> bool:
        return self._has_moved and self.rest_s < REST_S

    def add(self, sample: JointSample) -> JointReading:
        if self._recent and sample.time_s < self._recent[-1].time_s:  # A simulation was reset.
            self._recent.clear()
            self._anchor = None
        self._recent.append(sample)
        while len(self._recent) > 2 and sample.time_s - self._recent[1].time_s >= SPEED_WINDOW_S:
            self._recent.popleft()
        earlier = self._recent[0]
        span_s = sample.time_s - earlier.time_s
        pairs = zip(sample.positions_rad, earlier.positions_rad, strict=True)
        velocities = tuple((new - old) / span_s if span_s else 0.0 for new, old in pairs)
        if self._anchor is None:
            self._anchor = sample
        elif largest_gap(sample.positions_rad, self._anchor.positions_rad) > REST_BAND_RAD:
            self._anchor, self._has_moved = sample, True
        self.latest = JointReading(sample.time_s, sample.positions_rad, velocities)
        return self.latest


def largest_gap(first: tuple[float, ...], second: tuple[float, ...]) -> float:
    return max(abs(a - b) for a, b in zip(first, second, strict=True))
