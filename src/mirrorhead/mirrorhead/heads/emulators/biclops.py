"""An emulated Biclops: the host port of its motion processor."""

import struct
from collections.abc import Callable, Sequence
from functools import partial

from mirrorhead.heads.emulators.line import Device
from mirrorhead.heads.emulators.pmd_axis import AT_LIMIT, REGISTERS, AxisBuild, PmdAxis

PAN = AxisBuild(travel=180, sensor_width=1.26, sensor_active_low=True, start=23.0)
TILT = AxisBuild(travel=60, sensor_width=15.48, sensor_active_low=False, start=-17.0)
VERGE = AxisBuild(travel=30, sensor_width=4.0, sensor_active_low=False, start=6.0)

RATES = (1200, 2400, 9600, 19200, 57600, 115200, 250000, 416667)
WAS_RESET, UNKNOWN_OPCODE, NO_SUCH_AXIS, BAD_VALUE, BAD_SUM, NEGATIVE = 1, 2, 3, 4, 9, 0x0B
LIMIT_PENDING, INTO_LIMIT = 0x0D, 0x0E
INSTRUCTION_ERROR = 1 << 7
HIGHEST = {
    "profile_mode": 3,
    "stop_mode": 2,
    "output_mode": 2,
    "motor_limit": 32767,
} | dict.fromkeys(("motor_mode", "axis_mode", "auto_stop", "limit_mode", "capture_source"), 1)
UNSIGNED = ("acceleration", "deceleration", "jerk", "error_limit", "integration_limit")
# The formats of 0 to 3 words of data.
LAYOUTS = ("", ">H", ">i", ">Hi")


class Refusal(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class BiclopsEmulator(Device):
    """The last three arguments choose between behaviours that no source settles."""

    def __init__(
        self,
        builds: Sequence[AxisBuild] = (PAN, TILT),
        *,
        cycle_us: float = 204.8,
        family: int = 2,
        announces_reset: bool = False,
        errors_carry_data: bool = False,
    ) -> None:
        self.axes = [PmdAxis(build, cycle_us / 1e6) for build in builds]
        self.mechanisms = [axis.mechanism for axis in self.axes]
        self._cycle_us = cycle_us
        self._announces_reset, self._errors_carry_data = announces_reset, errors_carry_data
        version = family << 28 | 1 << 24 | len(builds) << 20 | 0x23
        # Opcode: words in, words out, and what it does with its axis and its data.
        self._commands: dict[int, tuple[int, int, Callable[..., int | None]]] = {
            0x00: (0, 0, lambda axis: None),
            0x1A: (0, 0, self._update),
            0x1D: (0, 2, lambda axis: axis.counts(axis.mechanism.ramp)),
            0x1E: (0, 2, PmdAxis.velocity_register),
            0x31: (0, 1, lambda axis: axis.events),
            0x34: (1, 0, lambda axis, keep: setattr(axis, "events", axis.events & keep)),
            0x36: (0, 2, self._take_capture),
            0x37: (0, 2, PmdAxis.encoder),
            0x39: (0, 0, lambda axis: self.reset()),
            0x3E: (0, 2, lambda axis: self._cycles),
            0x47: (0, 0, lambda axis: setattr(axis, "clear_error", True)),
            0x4D: (2, 0, lambda axis, to: axis.shift(to - axis.counts(axis.mechanism.angle))),
            0x5B: (1, 0, self._multi_update),
            0x61: (0, 1, lambda axis: round(cycle_us)),
            0x8B: (1, 0, lambda axis, word: self.set_port_mode(word)),
            0x8C: (0, 1, lambda axis: self._port_mode),
            0x8F: (0, 2, lambda axis: version),
            0x99: (0, 2, lambda axis: axis.counts(axis.mechanism.ramp) - axis.encoder()),
            0xA4: (0, 1, PmdAxis.signals),
            0xA5: (0, 1, self._take_host_error),
            0xA6: (0, 1, PmdAxis.activity),
            0xAD: (0, 2, lambda axis: round(axis.velocity_register() / 2**16) << 16),
            0xD4: (2, 0, lambda axis, data: _put(axis.breakpoint_modes, data >> 16, data & 0xFFFF)),
            0xD6: (3, 0, lambda axis, which, value: _put(axis.breakpoint_values, which, value)),
            0xF5: (2, 0, PmdAxis.shift),
        }
        for name, (set_code, get_code, words, _) in REGISTERS.items():
            self._commands[set_code] = (words, 0, partial(_set_register, name))
            self._commands[get_code] = (0, words, partial(_get_register, name))
        self.reset()

    def reset(self) -> None:
        for axis in self.axes:
            axis.reset()
        self._held = bytearray()
        self._host_error, self._unannounced = WAS_RESET, self._announces_reset
        self._reset_s = self.time_s
        self.set_port_mode(RATES.index(9600))

    def set_port_mode(self, word: int) -> None:
        if word & 15 >= len(RATES) or word >> 7:
            raise Refusal(BAD_VALUE)
        self._port_mode, self.baud = word, RATES[word & 15]
        self.bits_per_byte = 10 + bool(word & 0x30) + bool(word & 0x40)

    def run(self, seconds: float) -> None:
        cycles = self._cycles
        for axis in self.axes:
            axis.run(seconds, self.time_s, cycles)

    def take(self, byte: int, time_s: float) -> bytes:
        held = self._held
        held.append(byte)
        if len(held) < 4:
            return b""
        words_in, words_out, _ = self._commands.get(held[3], (0, 0, None))
        if len(held) < 4 + 2 * words_in:
            return b""
        self._held = bytearray()
        self.advance(time_s)
        try:
            status, value = 0, self._execute(held)
        except Refusal as refusal:
            status = self._host_error = refusal.status
            value, words_out = 0, words_out * self._errors_carry_data
            if held[2] < len(self.axes):
                self.axes[held[2]].events |= INSTRUCTION_ERROR
        data = struct.pack(LAYOUTS[words_out], value) if words_out else b""
        return bytes([status, (256 - status - sum(data)) & 255]) + data

    @property
    def _cycles(self) -> int:
        return int((self.time_s - self._reset_s) * 1e6 / self._cycle_us) % 2**31

    def _execute(self, frame: bytearray) -> int | None:
        if sum(frame) & 255:
            raise Refusal(BAD_SUM)
        if frame[3] not in self._commands:
            raise Refusal(UNKNOWN_OPCODE)
        if frame[2] >= len(self.axes):
            raise Refusal(NO_SUCH_AXIS)
        if self._unannounced:
            self._unannounced = False
            raise Refusal(WAS_RESET)
        words_in, _, action = self._commands[frame[3]]
        return action(self.axes[frame[2]], *struct.unpack(LAYOUTS[words_in], frame[4:]))

    def _update(self, axis: PmdAxis) -> None:
        if axis.written["velocity"] and not axis.written["stop_mode"]:
            if axis.events & sum(AT_LIMIT.values()):
                raise Refusal(LIMIT_PENDING)
            ahead = axis.written["position"] - axis.counts(axis.mechanism.angle)
            if axis.written["limit_mode"] and axis.switch_pressed() * ahead > 0:
                raise Refusal(INTO_LIMIT)
        axis.update()

    def _multi_update(self, _: PmdAxis, mask: int) -> None:
        for number, axis in enumerate(self.axes):
            if mask >> number & 1:
                self._update(axis)

    def _take_capture(self, axis: PmdAxis) -> int:
        axis.capture_held = False
        return axis.capture

    def _take_host_error(self, _: PmdAxis) -> int:
        error, self._host_error = self._host_error, 0
        return error


def _put(pair: list[int], which: int, value: int) -> None:
    if which not in (0, 1):
        raise Refusal(BAD_VALUE)
    pair[which] = value


def _get_register(name: str, axis: PmdAxis) -> int:
    return axis.written[name]


def _set_register(name: str, axis: PmdAxis, value: int) -> None:
    if value > HIGHEST.get(name, value):
        raise Refusal(BAD_VALUE)
    if value < 0 and name in UNSIGNED:
        raise Refusal(NEGATIVE)
    axis.written[name] = value
    if name != "position":
        axis.wire_up()
