"""The control table of an emulated XM430-W350, in position mode."""

from mirrorhead.heads.emulators.mechanism import Mechanism

OUT_OF_RANGE, WRONG_LENGTH, OVER_LIMIT, NO_ACCESS = 4, 5, 6, 7
DEGREES_PER_COUNT = 360 / 4096
SPEED_UNIT, ACCELERATION_UNIT = 0.229 * 360 / 60, 214.577 * 360 / 3600
# What a profile of zero, which means no limit, comes to.
FULL_SPEED, FULL_ACCELERATION = 276.0, 20_000.0
OVERLOAD_DEG, OVERLOAD_S = 5.0, 0.5

# Name: address, bytes, the highest value that may be written, and the first value.
TABLE = {
    "model": (0, 2, None, 1020),
    "firmware": (6, 1, None, 45),
    "return_delay": (9, 1, 254, 250),
    "drive_mode": (10, 1, 13, 0),
    "mode": (11, 1, 16, 3),
    "max_position": (48, 4, 4095, 4095),
    "min_position": (52, 4, 4095, 0),
    "torque": (64, 1, 1, 0),
    "hardware_error": (70, 1, None, 0),
    "watchdog": (98, 1, 127, 0),
    "acceleration": (108, 4, 32767, 0),
    "speed": (112, 4, 32767, 0),
    "goal": (116, 4, 4095, 0),
    "moving": (122, 1, None, 0),
    "velocity": (128, 4, None, 0),
    "position": (132, 4, None, 0),
}
NAME_AT = {row[0]: name for name, row in TABLE.items()}
FIRST_VOLATILE, TABLE_BYTES = 64, 147


class ServoError(Exception):
    def __init__(self, number: int) -> None:
        self.number = number


class Xm430:
    """``start`` and ``stops``, which its bracket makes, are degrees from the middle of a turn."""

    def __init__(
        self,
        servo_id: int,
        start: float = 0.0,
        stops: tuple[float, float] = (-180.0, 179.9),
        sag_speed: float = 0.0,
    ) -> None:
        self.id = servo_id
        self.mechanism = Mechanism(start, stops, sag_speed)
        self.values = {name: row[3] for name, row in TABLE.items()}
        self.heard_s = self._strained_s = 0.0
        self.reset()

    @property
    def alert(self) -> bool:
        return bool(self.values["hardware_error"])

    @property
    def return_delay_s(self) -> float:
        return self.values["return_delay"] * 2e-6

    def reset(self) -> None:
        self.values |= {name: row[3] for name, row in TABLE.items() if row[0] >= FIRST_VOLATILE}
        self._switch_torque(0)

    def read(self, address: int, size: int) -> bytes:
        if address + size > TABLE_BYTES:
            raise ServoError(NO_ACCESS)
        motor = self.mechanism
        self.values["position"] = 2048 + round(motor.angle / DEGREES_PER_COUNT)
        self.values["velocity"] = 0 if motor.jammed else round(motor.velocity / SPEED_UNIT)
        self.values["moving"] = motor.ramping
        data = bytearray(size + 4)
        for at in range(address, address + size):
            if name := NAME_AT.get(at):
                width = TABLE[name][1]
                value = self.values[name] % 256**width
                data[at - address : at - address + width] = value.to_bytes(width, "little")
        return bytes(data[:size])

    def write(self, address: int, data: bytes) -> None:
        name = NAME_AT.get(address, "model")
        _, width, highest, _ = TABLE[name]
        values, value = self.values, int.from_bytes(data, "little")
        if highest is None or (address < FIRST_VOLATILE and values["torque"]):
            raise ServoError(NO_ACCESS)
        if len(data) != width:
            raise ServoError(WRONG_LENGTH)
        if value > highest or (name == "goal" and values["watchdog"] < 0):
            raise ServoError(OUT_OF_RANGE)
        if name == "goal" and not values["min_position"] <= value <= values["max_position"]:
            raise ServoError(OVER_LIMIT)
        if name == "mode":
            values["speed"] = values["acceleration"] = 0
        if name == "torque" and value != values["torque"]:
            self._switch_torque(value and not self.alert)
        else:
            values[name] = value
        if name in ("goal", "torque") and values["torque"]:
            self._set_off()

    def run(self, seconds: float, until_s: float) -> None:
        motor, values = self.mechanism, self.values
        motor.run(seconds, until_s)
        if not values["torque"]:
            motor.ramp = motor.angle
            return
        if 0 < values["watchdog"] * 0.02 < until_s - self.heard_s:
            values["watchdog"] = -1
            motor.halt()
        strained = abs(motor.ramp - motor.angle) > OVERLOAD_DEG
        self._strained_s = self._strained_s + seconds if strained else 0.0
        if self._strained_s > OVERLOAD_S:
            values["hardware_error"] = 1 << 5
            self._switch_torque(0)

    def _switch_torque(self, on: int) -> None:
        self.values["torque"], self.mechanism.driven = int(on), bool(on)
        self.mechanism.let_go()
        self._strained_s = 0.0

    def _set_off(self) -> None:
        values = self.values
        # Any other mode, or a profile in milliseconds, shows as a move at full speed.
        profiled = values["mode"] == 3 and not values["drive_mode"] & 4
        self.mechanism.head_for(
            (values["goal"] - 2048) * DEGREES_PER_COUNT,
            min(profiled * values["speed"] * SPEED_UNIT or FULL_SPEED, FULL_SPEED),
            profiled * values["acceleration"] * ACCELERATION_UNIT or FULL_ACCELERATION,
        )
