"""A clock and a port with no waiting in them, for hours of traffic in seconds."""

import errno
import heapq
import itertools
from collections.abc import Callable
from typing import Any

from mirrorhead.heads.emulators.line import Line


class VirtualCable:
    """Serves as a back end's clock and its ``open_port``."""

    def __init__(self, line: Line) -> None:
        self.line = line
        self.plugged = True
        self._now_s = line.device.time_s
        self._port: VirtualPort | None = None
        self._events: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()

    def monotonic(self) -> float:
        return self._now_s

    def sleep(self, seconds: float, /) -> None:
        end_s = self._now_s + max(seconds, 0.0)
        while self._events and self._events[0][0] <= end_s:
            self._now_s, _, event = heapq.heappop(self._events)
            event()
        self._now_s = end_s

    def after(self, delay_s: float, event: Callable[[], object]) -> None:
        """Make something happen later, be it in the middle of an exchange."""
        heapq.heappush(self._events, (self._now_s + delay_s, next(self._order), event))

    def unplug(self) -> None:
        self.plugged = False
        if self._port:
            self._port.close()

    def plug_in(self) -> None:
        self.plugged = True

    def open_port(self, name: str, *, baudrate: int, timeout: float, **_: Any) -> Any:
        if not self.plugged:
            raise OSError(errno.ENOENT, name)
        if self._port and self._port.is_open:
            raise OSError(errno.EWOULDBLOCK, name)
        self._port = VirtualPort(self, baudrate, timeout)
        self._port.reset_input_buffer()
        return self._port


class VirtualPort:
    """The part of pyserial's interface that the back ends use."""

    def __init__(self, cable: VirtualCable, baud: int, timeout_s: float) -> None:
        self._cable, self._baud, self._timeout_s = cable, baud, timeout_s
        self.is_open = True

    @property
    def in_waiting(self) -> int:
        now_s = self._cable.monotonic()
        return sum(time_s <= now_s for time_s, _ in self._line.arrivals)

    def write(self, data: bytes) -> int:
        self._line.send(bytes(data), self._cable.monotonic(), self._baud)
        return len(data)

    def read(self, size: int) -> bytes:
        cable, arrivals = self._cable, self._line.arrivals
        wait_s = self._timeout_s
        if len(arrivals) >= size > 0:
            wait_s = min(wait_s, arrivals[size - 1][0] - cable.monotonic() + 1e-9)
        cable.sleep(wait_s if size > 0 else 0.0)
        return self._line.collect(cable.monotonic(), size)

    def reset_input_buffer(self) -> None:
        self._line.collect(self._cable.monotonic())

    def set_low_latency_mode(self, _: bool) -> None:
        pass

    def close(self) -> None:
        self.is_open = False

    @property
    def _line(self) -> Line:
        if not self.is_open:
            raise OSError(errno.EIO, "the port has gone")
        return self._cable.line
