"""How noisy the gaze is right now."""

import math
from collections import deque

from mirrorhead.arrays import Floats

FLOOR_SD_RAD = math.radians(0.8)
NECK_ACCELERATION_RAD_S2 = math.radians(600)
MEMORY_S = 0.1
USUAL_S = 0.5


class Jitter:
    """A frame that no neck could reach from the last two is noise, and so may the next few be."""

    def __init__(self) -> None:
        self._frames: deque[tuple[float, Floats]] = deque(maxlen=2)
        self._variance, self._usual = 0.0, math.inf

    def variance(self, time_s: float, angles: Floats, stated: float) -> float:
        """Times must rise. The ``stated`` variance is mostly bias: only its rise is noise."""
        elapsed_s = time_s - self._frames[-1][0] if self._frames else 0.0
        self._usual = min(stated, self._usual * math.exp(elapsed_s / USUAL_S))
        if len(self._frames) == 2:
            (first_s, first), (last_s, last) = self._frames
            steps = elapsed_s / (last_s - first_s)
            miss = math.dist(angles, last + (last - first) * steps)
            excess = max(miss - NECK_ACCELERATION_RAD_S2 * elapsed_s * (time_s - first_s) / 2, 0.0)
            noise = excess**2 / (1 + (1 + steps) ** 2 + steps**2)
            self._variance = max(noise, self._variance * math.exp(-elapsed_s / MEMORY_S))
        self._frames.append((time_s, angles))
        return FLOOR_SD_RAD**2 + self._variance + stated - self._usual
