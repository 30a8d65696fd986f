"""Finding one axis's zero. Every wait yields, so that a stop gets through."""

import math
from collections.abc import Generator
from typing import TypeAlias, TypeVar

from mirrorhead.heads.backend import Clock, HeadFault, LinkError
from mirrorhead.heads.biclops import protocol
from mirrorhead.heads.biclops.axis import HOMING_MARK, Axis
from mirrorhead.heads.biclops.protocol import Event, Op

T = TypeVar("T")
Steps: TypeAlias = Generator[None, None, T]

TRAVEL_TOLERANCE = 0.1
SENSOR_TRIES = 3
STOP_ON_CAPTURE = 0x0830
ON_CAPTURE_EVENT = Event.CAPTURE.value << 16 | Event.CAPTURE.value


class AxisHoming:
    """``limits`` are the joint's own, in counts from the zero."""

    def __init__(self, axis: Axis, limits: tuple[int, int], clock: Clock) -> None:
        self._axis, self._settings, self._limits, self._clock = axis, axis.settings, limits, clock
        self._range = self._settings.hard_limits[1] - self._settings.hard_limits[0]

    def run(self, *, measure_travel: bool) -> Steps[None]:
        """Leave the axis at rest inside its limits, and marked as homed."""
        axis, settings = self._axis, self._settings
        axis.disarm()
        axis.load(settings.homing)
        start = axis.hold()
        stops = None
        if measure_travel or self._mode == "bothLimits":
            stops = yield from self._measure_travel()
        zero = yield from self._find_zero(start, stops)
        if stops:
            self._check_limits(stops[0] - zero, stops[1] - zero)
        yield from self._go(zero + min(max(0, self._limits[0]), self._limits[1]), must_arrive=True)
        axis.call(Op.ADJUST_ACTUAL_POSITION, -round(zero))
        axis.call(Op.SET_CAPTURE_SOURCE, protocol.CAPTURE_HOME)
        if axis.get(Op.GET_JERK) != HOMING_MARK:
            raise LinkError("the Biclops was reset while homing")
        axis.call(Op.SET_JERK, axis.homed_mark)

    @property
    def _mode(self) -> str:
        mode = self._settings.homing_mode
        return "bothLimits" if mode == "bestWay" and not self._settings.sensor_width else mode

    def _find_zero(self, start: int, stops: tuple[int, int] | None) -> Steps[float]:
        mode, settings = self._mode, self._settings
        if mode == "noHoming":
            return start
        if mode in ("reverseLimit", "forwardLimit"):
            forward = mode == "forwardLimit"
            mark: float = (
                stops[forward] if stops else (yield from self._press(1 if forward else -1))
            )
        elif mode == "bothLimits" and stops:
            mark = sum(stops) / 2
        else:
            mark = yield from self._sensor_centre()
            if mode == "homeAndIndex" or settings.has_index:
                mark = yield from self._index_near(mark)
        return mark + settings.home_offset

    def _measure_travel(self) -> Steps[tuple[int, int]]:
        lower = yield from self._press(-1)
        upper = yield from self._press(1)
        ratio = (upper - lower) / self._range
        if abs(ratio - 1) > TRAVEL_TOLERANCE:
            per_turn = self._settings.counts_per_turn
            measured = round(ratio * per_turn, -2)
            raise self._fault(
                f"has {ratio:.0%} of the travel that the .cfg file gives it: either something "
                f"blocks it, or it has about {measured:.0f} counts per revolution and not "
                f"{per_turn:.0f}. Clear the path, or correct [encoder] and restart"
            )
        return lower, upper

    def _check_limits(self, lower: float, upper: float) -> None:
        if not lower < self._limits[0] < self._limits[1] < upper:
            scale = 360 / self._settings.counts_per_turn
            raise self._fault(
                f"meets its end stops at {lower * scale:.1f} and {upper * scale:.1f} of its own "
                "degrees, inside its limits. Narrow them in the head's file and restart"
            )

    def _press(self, direction: int) -> Steps[int]:
        events = yield from self._go(self._position + direction * 2 * self._range)
        if not events & Event.BLOCKED:
            raise self._fault("met no end stop in twice its travel: check [encoder] and the belt")
        return self._position

    def _sensor_centre(self) -> Steps[float]:
        width = self._settings.sensor_width
        yield from self._leave_sensor(1)
        direction, previous = -1, None
        for _ in range(2 * SENSOR_TRIES):
            target = self._position + direction * (1 + TRAVEL_TOLERANCE) * self._range
            edge = yield from self._capture(protocol.CAPTURE_HOME, target)
            if edge is None and previous is None and direction > 0:
                raise self._fault("did not find its home sensor: check it and its polarity")
            if edge is not None and previous is not None and abs(edge - previous) > width / 2:
                return (edge + previous) / 2
            yield from self._leave_sensor(direction)
            direction, previous = -direction, edge
        raise self._fault("found its home sensor under half as wide as homeSensorWidth")

    def _leave_sensor(self, direction: int) -> Steps[None]:
        for _ in range(SENSOR_TRIES + 1):
            if not self._axis.get(Op.GET_SIGNAL_STATUS) & protocol.SIGNAL_HOME:
                return
            yield from self._go(self._position + direction * self._settings.sensor_width)
        raise self._fault("cannot get off its home sensor: check homeSignalPolarity")

    def _index_near(self, centre: float) -> Steps[int]:
        half = self._settings.counts_per_index / 2
        yield from self._go(centre - half)
        index = yield from self._capture(protocol.CAPTURE_INDEX, centre + half)
        if index is None:
            raise self._fault("found no index pulse of its encoder")
        return index

    def _capture(self, source: int, target: float) -> Steps[int | None]:
        axis = self._axis
        axis.call(Op.SET_CAPTURE_SOURCE, source)
        axis.call(Op.GET_CAPTURE_VALUE)
        axis.call(Op.RESET_EVENT_STATUS, 0)
        axis.call(Op.SET_BREAKPOINT_VALUE, ON_CAPTURE_EVENT)
        axis.call(Op.SET_BREAKPOINT, STOP_ON_CAPTURE | self._settings.number)
        events = yield from self._go(target)
        axis.disarm()
        return axis.get(Op.GET_CAPTURE_VALUE) if events & Event.CAPTURE else None

    def _go(self, target: float, *, must_arrive: bool = False) -> Steps[int]:
        """Move until at rest, recover from an end stop, and return the events on the way."""
        axis, tuning = self._axis, self._settings.homing
        expected_s = (
            abs(target - self._position) / tuning.speed + tuning.speed / tuning.acceleration
        )
        deadline_s = self._clock.monotonic() + 2 * expected_s + 5
        axis.call(Op.SET_VELOCITY, axis.velocity_register(tuning.speed))
        axis.call(Op.SET_POSITION, math.floor(target + 0.5))
        axis.call(Op.UPDATE)
        yield
        while axis.in_motion:
            if self._clock.monotonic() > deadline_s:
                raise self._fault("did not finish a sweep in time")
            yield
        if axis.get(Op.GET_JERK) != HOMING_MARK:
            raise LinkError("the Biclops was reset while homing")
        events = axis.get(Op.GET_EVENT_STATUS)
        if events & Event.BLOCKED and must_arrive:
            raise self._fault("was blocked on its way to zero: clear its path")
        axis.hold()
        return events

    @property
    def _position(self) -> int:
        return self._axis.get(Op.GET_ACTUAL_POSITION)

    def _fault(self, what: str) -> HeadFault:
        return HeadFault(f"homing failed: {self._settings.role} {what}")
