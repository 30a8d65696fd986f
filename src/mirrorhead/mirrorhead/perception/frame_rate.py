"""Counts the frames that never arrived, from the gaps in the stamps of those that did."""

from collections import deque

PAUSE_S = 2.0  # A longer gap is a camera that stopped, or a clock that jumped.


class FrameCounter:
    def __init__(self) -> None:
        self.frames = 0
        self.dropped = 0
        self._time_s = 0.0
        self._steps_s: deque[float] = deque(maxlen=32)

    def add(self, time_s: float) -> None:
        step_s, self._time_s = time_s - self._time_s, time_s
        if self.frames and 0 < step_s < PAUSE_S:
            self._steps_s.append(step_s)
            period_s = sorted(self._steps_s)[len(self._steps_s) // 4]
            self.dropped += max(int(step_s / period_s + 0.3) - 1, 0)
        self.frames += 1
