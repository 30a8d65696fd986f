"""Reading the encoders, and vouching for each reading with as few extra bytes as possible."""

import itertools
from collections.abc import Sequence

from mirrorhead.heads.backend import Clock, HeadFault, LinkError
from mirrorhead.heads.biclops import protocol
from mirrorhead.heads.biclops.axis import Axis
from mirrorhead.heads.biclops.protocol import Event, Op
from mirrorhead.heads.serial_port import LatencyWatch

FAULT_POLL_S = 0.25
LONGEST_GAP_S = 0.15
REQUEST_BYTES, EXCHANGE_BYTES = 4, 10


class PositionReader:
    def __init__(self, axes: Sequence[Axis], clock: Clock) -> None:
        self._axes, self._link, self._clock = axes, axes[0].link, clock
        self._latency = LatencyWatch()
        self._previous: list[tuple[float, int]] = []
        self._slips = self._link.slips
        self._polled = itertools.cycle(axes)
        self._poll_due_s = 0.0

    def read(self) -> tuple[float, list[float]] | None:
        """Return a time and each axis's counts at that time, or None if either is in doubt."""
        slips, byte_s = self._link.slips, self._link.line.byte_s
        readings, timely = [], True
        for axis in self._axes:
            asked_s = self._clock.monotonic()
            readings.append((asked_s + REQUEST_BYTES * byte_s, axis.call(Op.GET_ACTUAL_POSITION)))
            latency_s = self._clock.monotonic() - asked_s - EXCHANGE_BYTES * byte_s
            timely &= self._latency.is_usual(latency_s)
        previous, self._previous = self._previous, []
        if previous and readings[0][0] - previous[0][0] > LONGEST_GAP_S:
            previous = []
        if not previous or self._link.slips != self._slips or self._is_odd(readings, previous):
            self._check_not_reset()
        self._poll_faults()
        self._slips = self._link.slips
        if self._slips != slips or not timely:
            return None
        self._previous = readings
        return _at_first_time(readings, previous or readings)

    def _is_odd(self, readings: list[tuple[float, int]], previous: list[tuple[float, int]]) -> bool:
        """A reset zeroes the counts, and a surplus zero byte divides them by 256 or scrambles them.

        One more exchange exposes both, and is spared where neither can have happened.
        """
        for axis, (time_s, counts), (then_s, then) in zip(
            self._axes, readings, previous, strict=True
        ):
            near = axis.settings.counts_per_turn / 256
            reach = axis.settings.run.speed * (time_s - then_s) + near
            if abs(counts) <= near or abs(counts - then) > reach:
                return True
        return False

    def _check_not_reset(self) -> None:
        if self._axes[0].call(Op.GET_CAPTURE_SOURCE) != protocol.CAPTURE_HOME:
            raise LinkError("the Biclops was reset, and has lost its position")

    def _poll_faults(self) -> None:
        if self._clock.monotonic() < self._poll_due_s:
            return
        self._poll_due_s = self._clock.monotonic() + FAULT_POLL_S
        axis = next(self._polled)
        blocked = Event.BLOCKED.value
        if axis.call(Op.GET_EVENT_STATUS) & blocked and axis.get(Op.GET_EVENT_STATUS) & blocked:
            raise HeadFault(f"{axis.settings.role} was blocked and has stopped: clear its path")


def _at_first_time(
    readings: list[tuple[float, int]], previous: list[tuple[float, int]]
) -> tuple[float, list[float]]:
    """At 9600 baud the axes are read 10 ms apart, which is 1.5 degrees at full speed."""
    first_s = readings[0][0]
    return first_s, [
        counts - (counts - then) * (time_s - first_s) / (time_s - then_s or 1.0)
        for (time_s, counts), (then_s, then) in zip(readings, previous, strict=True)
    ]
