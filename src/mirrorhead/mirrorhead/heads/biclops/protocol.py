"""The motion processor's commands and frames."""

from enum import Enum, IntFlag


class Op(Enum):
    """Opcode, bytes of data sent, and bytes of data returned."""

    NO_OPERATION = 0x00, 0, 0
    UPDATE = 0x1A, 0, 0
    MULTI_UPDATE = 0x5B, 2, 0
    CLEAR_POSITION_ERROR = 0x47, 0, 0
    RESET_EVENT_STATUS = 0x34, 2, 0
    ADJUST_ACTUAL_POSITION = 0xF5, 4, 0
    SET_ACTUAL_POSITION = 0x4D, 4, 0
    SET_PROFILE_MODE = 0xA0, 2, 0
    SET_POSITION = 0x10, 4, 0
    SET_VELOCITY = 0x11, 4, 0
    SET_ACCELERATION = 0x90, 4, 0
    SET_DECELERATION = 0x91, 4, 0
    SET_JERK = 0x13, 4, 0
    SET_STOP_MODE = 0xD0, 2, 0
    SET_KP = 0x25, 2, 0
    SET_KI = 0x26, 2, 0
    SET_KD = 0x27, 2, 0
    SET_KVFF = 0x2B, 2, 0
    SET_KAFF = 0x93, 2, 0
    SET_KOUT = 0x9E, 2, 0
    SET_INTEGRATION_LIMIT = 0x95, 4, 0
    SET_MOTOR_LIMIT = 0x06, 2, 0
    SET_MOTOR_BIAS = 0x0F, 2, 0
    SET_POSITION_ERROR_LIMIT = 0x97, 4, 0
    SET_MOTOR_MODE = 0xDC, 2, 0
    SET_AXIS_MODE = 0x87, 2, 0
    SET_OUTPUT_MODE = 0xE0, 2, 0
    SET_AUTO_STOP_MODE = 0xD2, 2, 0
    SET_LIMIT_SWITCH_MODE = 0x80, 2, 0
    SET_SIGNAL_SENSE = 0xA2, 2, 0
    SET_AXIS_OUT_SOURCE = 0xED, 2, 0
    SET_CAPTURE_SOURCE = 0xD8, 2, 0
    SET_BREAKPOINT_VALUE = 0xD6, 6, 0
    SET_BREAKPOINT = 0xD4, 4, 0
    SET_SERIAL_PORT_MODE = 0x8B, 2, 0
    GET_ACTUAL_POSITION = 0x37, 0, 4
    GET_JERK = 0x58, 0, 4
    GET_SIGNAL_SENSE = 0xA3, 0, 2
    GET_CAPTURE_SOURCE = 0xD9, 0, 2
    GET_CAPTURE_VALUE = 0x36, 0, 4
    GET_EVENT_STATUS = 0x31, 0, 2
    GET_ACTIVITY_STATUS = 0xA6, 0, 2
    GET_SIGNAL_STATUS = 0xA4, 0, 2
    GET_HOST_IO_ERROR = 0xA5, 0, 2
    GET_SAMPLE_TIME = 0x61, 0, 2
    GET_VERSION = 0x8F, 0, 4

    def __init__(self, code: int, bytes_out: int, bytes_back: int) -> None:
        self.code, self.bytes_out, self.bytes_back = code, bytes_out, bytes_back


class Event(IntFlag):
    MOTION_COMPLETE = 0x01
    CAPTURE = 0x08
    MOTION_ERROR = 0x10
    POSITIVE_LIMIT = 0x20
    NEGATIVE_LIMIT = 0x40
    BLOCKED = MOTION_ERROR | POSITIVE_LIMIT | NEGATIVE_LIMIT


ACTIVITY_MOTOR_ON, ACTIVITY_IN_MOTION = 0x0100, 0x0400
SIGNAL_HOME, SIGNAL_LIMITS, SIGNAL_AMPLIFIER, SIGNAL_INVERT_MOTOR = 0x0008, 0x0030, 0x0400, 0x1000
STOP_ABRUPT, STOP_SMOOTH = 1, 2
CAPTURE_INDEX, CAPTURE_HOME = 0, 1

STATUS_RESET = 0x01
# The values in a request were refused, so sending it again would not help.
REFUSALS = {
    0x04: "a bad parameter",
    0x0B: "a negative value",
    0x0C: "a parameter that may not change now",
    0x0D: "a move while a limit event is pending",
    0x0E: "a move into an active limit switch",
}

BAUD_CODES = {9600: 2, 19200: 3, 57600: 4, 115200: 5, 250000: 6, 416667: 7, 2400: 1, 1200: 0}


def encode_request(op: Op, axis: int, value: int = 0) -> bytes:
    body = bytes((axis, op.code)) + (value % 256**op.bytes_out).to_bytes(op.bytes_out)
    return bytes((0, -sum(body) % 256)) + body


def decode_value(reply: bytes) -> int:
    """A double word is signed, and a single word is not."""
    return int.from_bytes(reply[2:], signed=len(reply) == 6)
