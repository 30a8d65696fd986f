"""A motor, its ramp generator and its end stops, in degrees of the device's own direction."""

import bisect
import math
from collections import deque
from dataclasses import dataclass

LAG_S = 0.004
TINY = 1e-9


@dataclass
class Record:
    """What an observer beside the axis saw. A jolt is a stop with no ramp."""

    lowest: float
    highest: float
    top_speed: float = 0.0
    top_acceleration: float = 0.0
    impacts: int = 0
    jolts: int = 0


class Mechanism:
    """The ramp leads and the shaft follows, if it is ``driven`` and not ``jammed``."""

    def __init__(self, angle: float, stops: tuple[float, float], sag_speed: float = 0.0) -> None:
        self.angle = self.ramp = self.goal = angle
        self.stops, self.sag_speed = stops, sag_speed
        self.velocity = self.speed_limit = self.acceleration = 0.0
        self.driven = self.jammed = self._pressing = False
        self.record = Record(angle, angle)
        self._track = deque([(0.0, angle)], maxlen=4000)

    @property
    def ramping(self) -> bool:
        can_start = self.speed_limit and self.acceleration and self.goal != self.ramp
        return bool(self.velocity or can_start)

    @property
    def still(self) -> bool:
        if self.ramping:
            return False
        if self.driven:
            return abs(self.ramp - self.angle) < 1e-6 or self._pressing or self.jammed
        return not self.sag_speed or self._pressing

    def head_for(self, goal: float, speed_limit: float, acceleration: float) -> None:
        self.goal, self.speed_limit, self.acceleration = goal, speed_limit, acceleration

    def halt(self) -> None:
        self.record.jolts += abs(self.velocity) > 1
        self.velocity = self.speed_limit = 0.0

    def let_go(self) -> None:
        self.halt()
        self.ramp = self.angle

    def angle_at(self, time_s: float) -> float:
        """The true angle at a moment in the recent past."""
        index = bisect.bisect(self._track, (time_s, 0.0))
        if index in (0, len(self._track)):
            return self._track[index and -1][1]
        (start_s, start), (end_s, end) = self._track[index - 1], self._track[index]
        return start + (end - start) * (time_s - start_s) / (end_s - start_s)

    def run(self, seconds: float, until_s: float) -> None:
        before, ramp_before = self.angle, self.ramp
        self._run_ramp(seconds)
        if self.driven:
            decay = math.exp(-seconds / LAG_S)
            trail = (self.ramp - ramp_before) / seconds * LAG_S
            free = self.ramp - (ramp_before - before) * decay - trail * (1 - decay)
        else:
            free = before + self.sag_speed * seconds
        if not self.jammed:
            self.angle = min(max(free, self.stops[0]), self.stops[1])
        record, pressing = self.record, self.angle in self.stops
        record.impacts += pressing and not self._pressing
        self._pressing = pressing
        record.lowest = min(record.lowest, self.angle)
        record.highest = max(record.highest, self.angle)
        record.top_speed = max(record.top_speed, abs(self.angle - before) / seconds)
        self._track.append((until_s, self.angle))

    def _run_ramp(self, seconds: float) -> None:
        while seconds > 0 and self.ramping:
            if not self.acceleration:  # Nothing can change the speed.
                self.ramp += self.velocity * seconds
                return
            rate, lasts = self._next_phase()
            step = min(lasts, seconds)
            self.ramp += self.velocity * step + rate * step * step / 2
            self.velocity += rate * step
            seconds -= step
            if step > TINY:
                self.record.top_acceleration = max(self.record.top_acceleration, abs(rate))
            if abs(self.velocity) < 1e-6:
                self.velocity = 0.0
                if abs(self.goal - self.ramp) < 1e-5:
                    self.ramp = self.goal

    def _next_phase(self) -> tuple[float, float]:
        """The acceleration to apply, and for how long."""
        rate, limit = self.acceleration, self.speed_limit
        way = math.copysign(1, self.velocity or self.goal - self.ramp)
        speed, room = abs(self.velocity), (self.goal - self.ramp) * way
        spare = room - speed * speed / (2 * rate)
        if speed and spare < 1e-6:
            return -way * rate, speed / rate
        if speed > limit + TINY:
            return -way * rate, (speed - limit) / rate
        if speed < limit - TINY:
            return way * rate, (min(limit, math.sqrt(speed * speed + spare * rate)) - speed) / rate
        return 0.0, spare / speed
