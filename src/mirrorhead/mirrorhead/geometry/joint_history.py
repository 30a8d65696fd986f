"""Recent joint angles, looked up at an image's stamp: the efference copy of the head's motion."""

import bisect
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.arrays import Floats

MAX_EXTRAPOLATION_S = 0.15
CLOCK_RESET_S = 1.0


@dataclass(frozen=True)
class JointSample:
    angles: Floats
    velocities: Floats
    gap_s: float  # to the nearest measurement


class JointHistory:
    """Never waits for a sample: past the newest one it extrapolates, for a short while."""

    def __init__(self, span_s: float = 3.0) -> None:
        self._span_s = span_s
        self._times: list[float] = []
        self._angles: list[Floats] = []

    def add(self, time_s: float, angles: ArrayLike) -> None:
        """Late or non-finite samples are dropped. A clock that restarts clears the history."""
        values = np.array(angles, np.float64)
        if not math.isfinite(time_s + values.sum()):
            return
        if self._times and time_s <= self._times[-1]:
            if time_s > self._times[-1] - CLOCK_RESET_S:
                return
            self._times, self._angles = [], []
        self._times.append(time_s)
        self._angles.append(values)
        expired = bisect.bisect_left(self._times, time_s - self._span_s)
        del self._times[:expired], self._angles[:expired]

    def at(self, time_s: float) -> JointSample | None:
        """The joints at ``time_s``, or None if no sample is within 150 ms of it."""
        times = self._times
        if not times:
            return None
        after = min(max(bisect.bisect_left(times, time_s), 1), len(times) - 1)
        before = max(after - 1, 0)
        gap_s = min(abs(time_s - times[before]), abs(time_s - times[after]))
        if gap_s > MAX_EXTRAPOLATION_S + 1e-6:
            return None
        # Samples that arrive in a burst give no usable slope, so it spans 10 ms or more.
        while before > 0 and times[after] - times[before] < 0.01:
            before -= 1
        interval_s = max(times[after] - times[before], 0.01)
        velocities = (self._angles[after] - self._angles[before]) / interval_s
        angles = self._angles[after] + velocities * (time_s - times[after])
        return JointSample(angles, velocities, gap_s)
