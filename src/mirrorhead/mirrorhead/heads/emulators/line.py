"""A serial line with a device on its far end: byte timing, latency and faults."""

import random
from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass
from typing import Literal

from mirrorhead.heads.emulators.mechanism import Mechanism

LONGEST_STEP_S = 0.01


class Device(ABC):
    """``mechanisms`` are pan, tilt and any further axes."""

    mechanisms: list[Mechanism]
    baud: int
    bits_per_byte = 10
    reply_delay_s = 0.0
    time_s = 0.0

    @abstractmethod
    def take(self, byte: int, time_s: float) -> bytes:
        """Receive one byte, and return whatever reply it completes."""

    @abstractmethod
    def reset(self) -> None:
        """Lose everything that a power cycle loses."""

    @abstractmethod
    def run(self, seconds: float) -> None:
        """Move the mechanisms over a short step that ends at ``time_s``."""

    def advance(self, time_s: float) -> None:
        while (left := time_s - self.time_s) > 1e-7:
            idle = left > LONGEST_STEP_S and all(m.still for m in self.mechanisms)
            step = left if idle else min(left, LONGEST_STEP_S)
            self.time_s += step
            self.run(step)


@dataclass
class ByteFault:
    """Strikes once, ``skip`` bytes on. ``value`` is a byte, a bit mask or a delay in seconds."""

    kind: Literal["drop", "flip", "insert", "delay", "mute"]
    towards: Literal["device", "host"]
    skip: int = 0
    value: float = 0


class Line:
    def __init__(self, device: Device, *, latency_s: tuple[float, float] = (0.0, 0.0)) -> None:
        self.device = device
        self.latency_s = latency_s
        self.powered = True
        self.fault: ByteFault | None = None
        # When the last fault had run its course.
        self.sound_from_s = 0.0
        self.arrivals: deque[tuple[float, int]] = deque()
        self._free_s = {"device": 0.0, "host": 0.0}
        self._random = random.Random(0)

    def switch_power(self, on: bool, time_s: float) -> None:
        self.device.advance(time_s)
        self.device.reset()
        self.powered = on
        while self.arrivals and self.arrivals[-1][0] > time_s:
            self.arrivals.pop()

    def send(self, data: bytes, time_s: float, baud: int) -> None:
        """Carry the host's bytes over, and queue the replies in ``arrivals``."""
        device = self.device
        for arrived_s, byte in self._carry(data, "device", time_s):
            if not self.powered or baud != device.baud:
                continue
            reply = device.take(byte, arrived_s)
            if reply and baud == device.baud:
                delay_s = device.reply_delay_s + self._random.uniform(*self.latency_s)
                self.arrivals.extend(self._carry(reply, "host", arrived_s + delay_s))

    def collect(self, time_s: float, most: int = 4096) -> bytes:
        """Take the bytes that have reached the host by ``time_s``."""
        arrived = bytearray()
        while self.arrivals and self.arrivals[0][0] <= time_s and len(arrived) < most:
            arrived.append(self.arrivals.popleft()[1])
        return bytes(arrived)

    def _carry(self, data: bytes, towards: str, time_s: float) -> list[tuple[float, int]]:
        byte_s = self.device.bits_per_byte / self.device.baud
        start_s = max(time_s, self._free_s[towards])
        late_from, delay_s = 0, 0.0
        if (fault := self.fault) and fault.towards == towards:
            if fault.skip < len(data):
                self.fault, data = None, _damaged(data, fault)
                late_from, delay_s = fault.skip, fault.value if fault.kind == "delay" else 0.0
                self.sound_from_s = start_s + delay_s
            else:
                fault.skip -= len(data)
        self._free_s[towards] = start_s + len(data) * byte_s + delay_s
        return [
            (start_s + (index + 1) * byte_s + delay_s * (index >= late_from), byte)
            for index, byte in enumerate(data)
        ]


def _damaged(data: bytes, fault: ByteFault) -> bytes:
    before, byte, after = data[: fault.skip], data[fault.skip], data[fault.skip + 1 :]
    match fault.kind:
        case "drop":
            return before + after
        case "flip":
            return before + bytes([byte ^ int(fault.value)]) + after
        case "insert":
            return before + bytes([int(fault.value), byte]) + after
        case "mute":
            return b""
    return data
