"""What the owner's .cfg file says about the line and about each axis. Angles are in counts."""

from dataclasses import dataclass

from mirrorhead.errors import FileError
from mirrorhead.heads.biclops import protocol
from mirrorhead.heads.biclops.cfg_file import Block, CfgFile
from mirrorhead.heads.biclops.link import LineSettings
from mirrorhead.heads.biclops.protocol import Op

HOMING_MODES = ("bestWay", "homeAndIndex", "reverseLimit", "forwardLimit", "bothLimits", "noHoming")
HOMING = "homing parameters"
IS_LOW = {"ActiveLow": True, "ActiveHigh": False}
# Key, opcode and range. The loop cannot hold with a zero in the first three.
GAINS = (
    ("kp", Op.SET_KP, 1, 32767),
    ("kout", Op.SET_KOUT, 1, 65535),
    ("ol", Op.SET_MOTOR_LIMIT, 1, 32767),
    ("kd", Op.SET_KD, 0, 32767),
    ("ki", Op.SET_KI, 0, 32767),
    ("kvff", Op.SET_KVFF, 0, 32767),
    ("kaff", Op.SET_KAFF, 0, 32767),
    ("il", Op.SET_INTEGRATION_LIMIT, 0, 2**31 - 1),
    ("bias", Op.SET_MOTOR_BIAS, -32768, 32767),
)


@dataclass(frozen=True)
class Tuning:
    """A profile and a servo filter: there is one for homing and one for running."""

    speed: float
    acceleration: float
    servo_filter: tuple[tuple[Op, int], ...]


@dataclass(frozen=True, kw_only=True)
class AxisSettings:
    role: str
    number: int
    counts_per_turn: float
    counts_per_index: float
    hard_limits: tuple[float, float]
    soft_limits: tuple[float, float]
    output_mode: int
    amplifier_active_low: bool
    signal_sense: int
    has_limit_switches: bool
    has_index: bool
    homing_mode: str
    home_offset: float
    sensor_width: float
    homing: Tuning
    run: Tuning


def line_settings(cfg: CfgFile, baud: int | None) -> LineSettings:
    network = cfg.network
    for key in ("pmdProtocol", "protocol"):
        network.choice("", key, {"Point2Point": True}, "Point2Point")
    baud = baud or network.choice("", "baud", {str(b): b for b in protocol.BAUD_CODES}, "9600")
    parities = {"noParity": "N", "oddParity": "O", "evenParity": "E"}
    stop_bits = network.choice("", "stopBits", {"1": 1, "2": 2}, "1")
    return usable_line(baud, network.choice("", "parity", parities, "noParity"), stop_bits)


def usable_line(baud: int, parity: str = "N", stop_bits: int = 1) -> LineSettings:
    """The chip needs two stop bits at two of its rates."""
    return LineSettings(baud, parity, 2 if baud in (57600, 115200) else stop_bits)


def axis_settings(cfg: CfgFile, role: str) -> AxisSettings:
    """Read the axis named Pan, Tilt or Verge, or raise FileError."""
    block, number = _find_axis(cfg, role)
    per_index = block.number("encoder", "counts/encodercycle", 1, 1e6)
    per_turn = per_index * block.number("encoder", "encodercycles/axiscycle", 1e-2, 1e4)
    lower, upper = (block.counts("physical", f"{e}HardLimit", per_turn) for e in ("lower", "upper"))
    if not 0 < upper - lower <= 2 * per_turn:
        raise block.error("physical", "upperHardLimit", "must be up to 2 turns above the lower one")
    pad = abs(block.counts(HOMING, "softLimitPad", per_turn, 0)) or (upper - lower) / 100
    block.choice("motor", "motortype", {"brushed": True}, "brushed")
    if block.flag("motor", "hasBrake"):
        raise block.error("motor", "hasBrake", "is true, and brakes are not supported")
    # The wrong polarity would leave the amplifier on when it is meant to be off.
    block.words("motor", "ampPolarity")
    return AxisSettings(
        role=role.lower(),
        number=number,
        counts_per_turn=per_turn,
        counts_per_index=per_index,
        hard_limits=(lower, upper),
        soft_limits=(lower + pad, upper - pad),
        output_mode=block.choice(
            "motor", "amptype", {"PWMSignMag": 1, "PWM50/50": 2}, "PWMSignMag"
        ),
        amplifier_active_low=block.choice("motor", "ampPolarity", IS_LOW, ""),
        signal_sense=_signal_sense(block),
        has_limit_switches=block.flag(HOMING, "hasLimitSensors"),
        has_index=block.flag("encoder", "hasEncoderIndex"),
        homing_mode=_homing_mode(block),
        home_offset=block.counts(HOMING, "homeOffset", per_turn, 0),
        sensor_width=abs(block.counts(HOMING, "homeSensorWidth", per_turn, 0)),
        homing=_tuning(block, "homing" if block.has("homing profile", "vel") else "run", per_turn),
        run=_tuning(block, "run", per_turn),
    )


def _find_axis(cfg: CfgFile, role: str) -> tuple[Block, int]:
    wired = next((e for e in cfg.wiring if e.words[2].lower() == role.lower()), None)
    if wired and wired.words[1] != "0":
        raise FileError(wired.path, "only the controller address 0 is supported", line=wired.line)
    name = wired.words[3] if wired else role
    found = [b for b in cfg.axes if b.words("", "uniqueID")[0].lower() == name.lower()]
    if len(found) != 1:
        raise FileError(cfg.network.path, f"has {len(found)} [axis] with uniqueID {name}, not one")
    default = wired.words[0] if wired else ""
    return found[0], found[0].choice("", "axisNumber", {str(n): n for n in range(4)}, default)


def _signal_sense(block: Block) -> int:
    home_low = block.choice(HOMING, "homeSignalPolarity", IS_LOW, "ActiveLow")
    limits_low = block.choice(HOMING, "limitSignalPolarity", IS_LOW, "ActiveLow")
    return (
        protocol.SIGNAL_HOME * home_low
        | protocol.SIGNAL_LIMITS * (not limits_low)
        | protocol.SIGNAL_INVERT_MOTOR * block.flag("motor", "invertMotorOut")
    )


def _homing_mode(block: Block) -> str:
    # The vendor's default, noHoming, takes any position for zero, so it must be asked for.
    block.words(HOMING, "homingMode")
    mode = block.choice(HOMING, "homingMode", {mode: mode for mode in HOMING_MODES}, "")
    if mode == "homeAndIndex":
        block.words(HOMING, "homeSensorWidth")
    if mode != "noHoming":
        block.words("homing profile", "vel")
    return mode


def _tuning(block: Block, stage: str, per_turn: float) -> Tuning:
    def positive(section: str, key: str) -> float:
        if (counts := block.counts(section, key, per_turn)) < 1:
            raise block.error(section, key, "must be at least one count")
        return counts

    section = f"{stage} servo filter"
    gains = [
        (op, round(block.number(section, key, low, high, None if low > 0 else 0)))
        for key, op, low, high in GAINS
    ]
    gains.append((Op.SET_POSITION_ERROR_LIMIT, round(positive(section, "elim"))))
    profile = f"{stage} profile"
    return Tuning(positive(profile, "vel"), positive(profile, "acc"), tuple(gains))
