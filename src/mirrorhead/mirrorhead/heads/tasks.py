"""Requests that take a while, and override the command stream until they end."""

import math
from dataclasses import dataclass

from mirrorhead.heads.motion import REST_S, JointReading, MotionWatch, largest_gap

ON_TARGET_RAD = math.radians(0.3)
# A hobby servo under load settles short of its goal.
NEAR_ENOUGH_RAD = math.radians(2.0)
STALL_S = 1.0


@dataclass(eq=False, kw_only=True)
class Task:
    """Once ``done``, an empty ``failure`` means success."""

    done: bool = False
    failure: str = ""
    error_rad: float = math.nan

    def finish(self, failure: str = "") -> None:
        if not self.done:
            self.failure = failure
            self.done = True


class Homing(Task):
    pass


@dataclass(eq=False, kw_only=True)
class Move(Task):
    targets_rad: tuple[float, ...]
    hold_s: float = 0.0
    then_relax: bool = False
    _started_s: float = math.inf
    _arrived_s: float = math.inf

    def has_ended(self, reading: JointReading, motion: MotionWatch) -> bool:
        """Follow the move, setting ``failure`` if the head comes to rest somewhere else."""
        self._started_s = min(self._started_s, reading.time_s)
        self.error_rad = largest_gap(reading.positions_rad, self.targets_rad)
        rest_s = min(motion.rest_s, reading.time_s - self._started_s)
        stalled = rest_s >= STALL_S
        if rest_s >= REST_S and self.error_rad <= (NEAR_ENOUGH_RAD if stalled else ON_TARGET_RAD):
            self._arrived_s = min(self._arrived_s, reading.time_s)
        elif stalled:
            self.failure = f"the head stalled {math.degrees(self.error_rad):.1f} degrees short"
            return True
        return reading.time_s - self._arrived_s >= self.hold_s
