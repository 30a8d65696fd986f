"""The protocols' test vectors, through the emulators and through the drivers.

The Biclops vectors were computed from the protocol's rules for 20000 counts a turn and a cycle of
204.8 microseconds. They were not captured from a head.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from bench.results import Result, at_least
from mirrorhead.heads.backend import BackendContext
from mirrorhead.heads.biclops.axis import Axis, cycle_time_s
from mirrorhead.heads.biclops.homing import ON_CAPTURE_EVENT, STOP_ON_CAPTURE
from mirrorhead.heads.biclops.link import LineSettings, PmdLink
from mirrorhead.heads.biclops.protocol import Op
from mirrorhead.heads.dynamixel import table
from mirrorhead.heads.dynamixel.bus import ServoBus
from mirrorhead.heads.emulators.biclops import PAN, TILT, BiclopsEmulator
from mirrorhead.heads.emulators.dynamixel import DynamixelEmulator
from mirrorhead.heads.emulators.line import Device
from mirrorhead.heads.emulators.xm430 import Xm430

PER_DEGREE = 20000 / 360
UNITS = Axis(None, None, cycle_time_s(205))

# Request, reply, the driver's call, and the value that it must return.
BICLOPS = [
    ("00 00 00 00", "00 00", (Op.NO_OPERATION, 0), 0),
    ("00 71 00 8F", "00 9C 21 20 00 23", (Op.GET_VERSION, 0), 0x21200023),
    ("00 9F 00 61", "00 33 00 CD", (Op.GET_SAMPLE_TIME, 0), 205),
    ("00 5B 00 A5", "00 FF 00 01", (Op.GET_HOST_IO_ERROR, 0), 1),
    ("00 11 01 ED 00 01", "00 00", (Op.SET_AXIS_OUT_SOURCE, 1, 1), 0),
    ("00 5D 00 A3", "00 F8 00 08", (Op.GET_SIGNAL_SENSE, 0), 8),
    ("00 52 00 A2 04 08", "00 00", (Op.SET_SIGNAL_SENSE, 0, 0x0408), 0),
    ("00 5D 01 A2 00 00", "00 00", (Op.SET_SIGNAL_SENSE, 1, 0), 0),
    ("00 23 00 DC 00 01", "00 00", (Op.SET_MOTOR_MODE, 0, 1), 0),
    ("00 13 00 25 00 C8", "00 00", (Op.SET_KP, 0, 200), 0),
    ("00 3B 00 97 00 00 02 2C", "00 00", (Op.SET_POSITION_ERROR_LIMIT, 0, 556), 0),
    (
        "00 52 00 11 00 01 B4 E8",
        "00 00",
        (Op.SET_VELOCITY, 0, UNITS.velocity_register(150 * PER_DEGREE)),
        0,
    ),
    # 46 is the nearest to 300 deg/s2, but it is 301.1. Under a limit of 300 the driver sends 45.
    (
        "00 42 00 90 00 00 00 2E",
        "00 00",
        (Op.SET_ACCELERATION, 0, UNITS.acceleration_register(301.5 * PER_DEGREE)),
        0,
    ),
    ("00 67 00 10 00 00 06 83", "00 00", (Op.SET_POSITION, 0, 1667), 0),
    ("00 4D 01 10 FF FF FB A9", "00 00", (Op.SET_POSITION, 1, -1111), 0),
    ("00 A2 00 5B 00 03", "00 00", (Op.MULTI_UPDATE, 0, 3), 0),
    ("00 C9 00 37", "00 77 00 00 06 83", (Op.GET_ACTUAL_POSITION, 0), 1667),
    ("00 C8 01 37", "00 5E FF FF FB A9", (Op.GET_ACTUAL_POSITION, 1), -1111),
    ("00 CF 00 31", "00 F0 00 10", (Op.GET_EVENT_STATUS, 0), 0x10),
    ("00 CC 00 34 00 00", "00 00", (Op.RESET_EVENT_STATUS, 0, 0), 0),
    ("00 5E 01 A0 00 01", "00 00", (Op.SET_PROFILE_MODE, 1, 1), 0),
    (
        "00 86 01 11 FF FF 7C EE",
        "00 00",
        (Op.SET_VELOCITY, 1, -UNITS.velocity_register(45 * PER_DEGREE)),
        0,
    ),
    ("00 2D 01 D0 00 02", "00 00", (Op.SET_STOP_MODE, 1, 2), 0),
    ("00 E5 01 1A", "00 00", (Op.UPDATE, 1), 0),
    ("00 19 01 D6 00 00 00 08 00 08", "00 00", (Op.SET_BREAKPOINT_VALUE, 1, ON_CAPTURE_EVENT), 0),
    ("00 F2 01 D4 00 00 08 31", "00 00", (Op.SET_BREAKPOINT, 1, STOP_ON_CAPTURE | 1), 0),
    ("00 C9 01 36", "00 B2 FF FF FE 52", (Op.GET_CAPTURE_VALUE, 1), -430),
    ("00 5B 01 F5 00 00 01 AE", "00 00", (Op.ADJUST_ACTUAL_POSITION, 1, 430), 0),
    ("00 C8 00 37", "09 F7", None, None),
    ("00 C6 03 37", "03 FD", None, None),
    ("00 FF 00 01", "02 FE", None, None),
    ("00 67 00 10 00 06 83 00", "00 00", None, None),
]
DYNAMIXEL = [
    (
        "FF FF FD 00 01 03 00 01 19 4E",
        "FF FF FD 00 01 07 00 55 00 FC 03 2D 17 43",
        lambda bus: bus.ping(1),
        True,
    ),
    (
        "FF FF FD 00 01 09 00 03 74 00 00 08 00 00 42 89",
        "FF FF FD 00 01 04 00 55 00 A1 0C",
        lambda bus: bus.write(1, table.GOAL_POSITION, 2048),
        None,
    ),
    (
        "FF FF FD 00 01 07 00 02 84 00 04 00 1D 15",
        "FF FF FD 00 01 08 00 55 00 55 09 00 00 10 3C",
        lambda bus: bus.read(1, table.PRESENT_POSITION),
        2389,
    ),
]


def measure(full: bool) -> Iterable[Result]:
    emulated = [_answers(_example_chip(), *row[:2]) for row in BICLOPS]
    emulated += [_answers(DynamixelEmulator([Xm430(1, 29.97)]), *row[:2]) for row in DYNAMIXEL]
    yield at_least("test vectors that the emulators reproduce", sum(emulated), len(emulated))

    def pmd(call: tuple) -> Callable[[BackendContext], object]:
        return lambda context: PmdLink(context, "", LineSettings(9600)).call(*call)

    def servo(call: Callable) -> Callable[[BackendContext], object]:
        return lambda context: call(ServoBus(context, "", 57600))

    driven = [_asks(pmd(call), *frames, value) for *frames, call, value in BICLOPS if call]
    driven += [_asks(servo(call), *frames, value) for *frames, call, value in DYNAMIXEL]
    yield at_least("valid test vectors that the drivers reproduce", sum(driven), len(driven))


def _example_chip() -> BiclopsEmulator:
    chip = BiclopsEmulator([replace(build, noise_counts=0) for build in (PAN, TILT)])
    pan, tilt = chip.axes
    pan.shift(1667)
    tilt.shift(-1111)
    pan.written["sense"], pan.events, tilt.capture = 8, 0x10, -430
    return chip


def _answers(device: Device, request: str, reply: str) -> bool:
    return b"".join(device.take(byte, 0.0) for byte in bytes.fromhex(request)) == bytes.fromhex(
        reply
    )


def _asks(
    call: Callable[[BackendContext], object], request: str, reply: str, value: object
) -> bool:
    sent, unread = bytearray(), bytearray.fromhex(reply)

    def read(size: int) -> bytes:
        piece, unread[:size] = bytes(unread[:size]), b""
        return piece

    port = SimpleNamespace(
        in_waiting=0,
        read=read,
        write=lambda data: sent.extend(data) or len(data),
        reset_input_buffer=lambda: None,
        set_low_latency_mode=lambda _: None,
    )
    returned = call(BackendContext(Path(), open_port=lambda *_, **__: port))
    return sent == bytes.fromhex(request) and returned == value
