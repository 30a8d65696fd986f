"""The Dynamixel back end. A servo's own angle is zero at the middle of its turn."""

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Annotated

from pydantic import Field, field_validator

from mirrorhead.errors import FileError
from mirrorhead.files.yaml_file import Section
from mirrorhead.heads.backend import BackendContext, HeadBackend, HeadFault, JointSample, LinkError
from mirrorhead.heads.description import HeadDescription, Joint
from mirrorhead.heads.dynamixel import table
from mirrorhead.heads.dynamixel.bus import BROADCAST_BYTES, IDENTITY, STATUS_BYTES, ServoBus
from mirrorhead.heads.serial_port import LatencyWatch, count_limits, require_signs

COUNTS_PER_RAD = table.COUNTS_PER_TURN / math.tau
WATCHDOG_S = 1.0
REBOOT_S = 1.0
# A limp joint may sag past a limit. One that is further out is not mounted as its file says.
SAG_DEG = 30
# A check that the torque is still on costs about 4% of the line at this period, or less.
POLL_S, POLL_BYTES = 0.25, 1000

ServoId = Annotated[int, Field(ge=0, le=252)]


class Options(Section):
    type: str
    port: str
    baud: int = 57600
    pan_id: ServoId
    tilt_id: ServoId
    verge_id: ServoId | None = None

    @field_validator("baud")
    @classmethod
    def _check_baud(cls, baud: int) -> int:
        if baud not in table.BAUD_RATES:
            raise ValueError(f"must be one of {', '.join(map(str, sorted(table.BAUD_RATES)))}")
        return baud

    @property
    def ids(self) -> list[int]:
        return [i for i in (self.pan_id, self.tilt_id, self.verge_id) if i is not None]


class Servo:
    """One joint in its servo's units, rounded so that no limit is exceeded."""

    def __init__(self, servo_id: int, joint: Joint) -> None:
        self.id, self.joint = servo_id, joint
        self.low, self.high = (table.CENTRE + end for end in count_limits(joint, COUNTS_PER_RAD))
        self.velocity = min(int(joint.max_speed_deg_s / table.VELOCITY_UNIT_DEG_S), 32767)
        units = joint.max_acceleration_deg_s2 / table.ACCELERATION_UNIT_DEG_S2
        self.acceleration = min(int(units), 32767)

    def goal(self, angle_rad: float) -> int:
        counts = table.CENTRE + round(self.joint.to_device(angle_rad) * COUNTS_PER_RAD)
        return min(max(counts, self.low), self.high)

    def angle(self, counts: int) -> float:
        # With the torque off, a servo counts on past the ends of its turn.
        counts %= table.COUNTS_PER_TURN
        return self.joint.from_device((counts - table.CENTRE) / COUNTS_PER_RAD)

    def stopping_point(self, position: int, velocity: int, delay_s: float, goal: int) -> int:
        """Where braking ends if it starts after ``delay_s``, unless the old goal comes first."""
        speed = velocity * table.VELOCITY_UNIT_DEG_S
        braking_s = abs(speed) / (self.acceleration * table.ACCELERATION_UNIT_DEG_S2)
        ahead = round(speed * (delay_s + braking_s / 2) * table.COUNTS_PER_TURN / 360)
        if ahead and 0 <= (goal - position) / ahead < 1:
            return goal
        return min(max(position + ahead, min(self.low, position)), max(self.high, position))


class DynamixelHead(HeadBackend):
    _bus: ServoBus

    def __init__(self, head: HeadDescription, context: BackendContext) -> None:
        super().__init__(head, context)
        self._options = context.options(Options)
        require_signs(head, context)
        self._ids = self._options.ids
        if len(set(self._ids)) != len(self._ids) or len(self._ids) != len(head.joints):
            raise FileError(context.head_file, "backend: each joint needs a servo id of its own")
        self._servos = [Servo(*pair) for pair in zip(self._ids, head.joints, strict=True)]
        for servo in self._servos:
            self._check_joint(servo)
        self._open = self._moved = self._relaxed = False
        self._reported: set[int] = set()
        self._goals: list[int] = []
        self._guarded: list[int] = []

    def probe(self) -> None:
        self._bus = ServoBus(self.context, self._options.port, self._options.baud)
        self._open, self._guarded = True, []
        models = [self._identify(servo.id) for servo in self._servos]
        self.identity = f"{' and '.join(models)} at {self._options.baud} baud"

    def connect(self) -> None:
        self.probe()
        self._goals = [self._hold(servo) for servo in self._servos]
        for servo_id in self._guarded:
            self._bus.write(servo_id, table.BUS_WATCHDOG, round(WATCHDOG_S / table.WATCHDOG_UNIT_S))
        self._latency = LatencyWatch()
        self._slips, self._read_s, self._polled_s = self._bus.slips, self._now(), self._now()

    def read(self) -> JointSample | None:
        bus, count = self._bus, len(self._ids)
        if not self._moved:  # In case the last goals were lost on the way.
            bus.write_all(self._ids, table.GOAL_POSITION, self._goals)
        self._moved = False
        slips = bus.slips
        heard_s = max(self._now(), bus.free_s) + (BROADCAST_BYTES + count) * bus.byte_s
        counts = bus.read_all(self._ids, table.PRESENT_POSITION)
        replies_s = count * (STATUS_BYTES + table.PRESENT_POSITION.size) * bus.byte_s
        timely = self._latency.is_usual(self._now() - heard_s - replies_s)
        angles = tuple(servo.angle(c) for servo, c in zip(self._servos, counts, strict=True))
        sample = JointSample(heard_s, angles) if timely and bus.slips == slips else None
        self._check_health()
        return sample

    def move(self, targets_rad: Sequence[float]) -> None:
        self._goals = [s.goal(target) for s, target in zip(self._servos, targets_rad, strict=True)]
        self._bus.write_all(self._ids, table.GOAL_POSITION, self._goals)
        self._moved = True

    def stop(self) -> None:
        try:
            self._goals = [
                self._brake(s, g) for s, g in zip(self._servos, self._goals, strict=True)
            ]
        except HeadFault:
            self._check_watchdogs()
            raise

    def relax(self) -> None:
        self._relaxed = True
        for servo_id in self._ids:
            self._bus.write(servo_id, table.TORQUE_ENABLE, 0)

    def close(self) -> None:
        if self._open:
            with suppress(LinkError):  # Or the watchdog could cut the braking short.
                self._bus.write_all(self._guarded, table.BUS_WATCHDOG, [0] * len(self._guarded))
            self._bus.close()
        self._open = self._relaxed = False

    def survey(self) -> str:
        for baud in dict.fromkeys((self._options.baud, *table.BAUD_RATES)):
            # Not every adapter offers every rate.
            with (
                suppress(LinkError),
                closing(ServoBus(self.context, self._options.port, baud)) as bus,
            ):
                if found := bus.find_servos():
                    return f"At {baud} baud, these ids answer: {', '.join(map(str, found))}."
        return "No servo answers at any baud rate."

    def _now(self) -> float:
        return self.context.clock.monotonic()

    def _check_joint(self, servo: Servo) -> None:
        path, name = self.context.head_file, servo.joint.name
        if not 0 <= servo.low <= servo.high < table.COUNTS_PER_TURN:
            raise FileError(path, f"{name}: its limits and offset_deg reach past the servo's turn")
        if not servo.velocity or not servo.acceleration:  # To a servo, zero means unlimited.
            raise FileError(
                path,
                f"{name}: a servo needs at least {table.VELOCITY_UNIT_DEG_S:.2f} deg/s "
                f"and {table.ACCELERATION_UNIT_DEG_S2:.2f} deg/s2",
            )

    def _identify(self, servo_id: int) -> str:
        if not self._bus.ping(servo_id):
            raise LinkError(
                f"servo {servo_id} does not answer on {self._options.port} at "
                f"{self._options.baud} baud: check its power, its id and the baud rate"
            )
        identity = self._bus.read(servo_id, IDENTITY)
        number, firmware = identity & 0xFFFF, identity >> 48
        model = next((name for name, numbers in table.MODELS.items() if number in numbers), None)
        if model is None:
            raise HeadFault(
                f"servo {servo_id} is model {number}, whose counts per revolution are not known: "
                "use an X-series servo"
            )
        if firmware >= table.WATCHDOG_FIRMWARE:
            self._guarded.append(servo_id)
            self._bus.write(servo_id, table.BUS_WATCHDOG, 0)
        if servo_id in self._bus.alerts and servo_id in self._reported:
            self._reported.remove(servo_id)
            self._bus.reboot(servo_id)
            self.context.clock.sleep(REBOOT_S)
            self._bus.alerts.clear()
        self._check_alerts()
        return f"{model} (id {servo_id})"

    def _hold(self, servo: Servo) -> int:
        """Switch the torque on without a jump. If it is on already, it stays on."""
        bus = self._bus
        low, high = (bus.read(servo.id, end) for end in (table.MIN_POSITION, table.MAX_POSITION))
        if not low <= servo.low <= servo.high <= high:
            raise HeadFault(
                f"{servo.joint.name} needs counts {servo.low} to {servo.high}, and its servo "
                f"allows {low} to {high}: change the limits of either, and restart"
            )
        self._check_mounting(servo)
        was_on = self._set_modes(servo.id)
        bus.write(servo.id, table.PROFILE_ACCELERATION, servo.acceleration)
        bus.write(servo.id, table.PROFILE_VELOCITY, servo.velocity)
        if was_on:
            return self._brake(servo, bus.read(servo.id, table.GOAL_POSITION))
        goal = bus.read(servo.id, table.PRESENT_POSITION) % table.COUNTS_PER_TURN
        if not low <= goal <= high:
            raise HeadFault(f"servo {servo.id} is outside its position limits: turn it by hand")
        bus.write(servo.id, table.GOAL_POSITION, goal)
        bus.write(servo.id, table.TORQUE_ENABLE, 1)
        # After a brown-out in between, the profile would be unlimited.
        if bus.read(servo.id, table.PROFILE_ACCELERATION) != servo.acceleration:
            raise LinkError(f"servo {servo.id} has restarted: check its power supply")
        return goal

    def _check_mounting(self, servo: Servo) -> None:
        joint = servo.joint
        angle_deg = math.degrees(servo.angle(self._bus.read(servo.id, table.PRESENT_POSITION)))
        if not joint.min_deg - SAG_DEG <= angle_deg <= joint.max_deg + SAG_DEG:
            raise HeadFault(
                f"{joint.name} reads {angle_deg:.0f} degrees, far outside its limits of "
                f"{joint.min_deg:g} to {joint.max_deg:g}: correct offset_deg, or turn it by hand"
            )

    def _set_modes(self, servo_id: int) -> bool:
        """Select position control with a profile by speed; return whether the torque is on."""
        bus = self._bus
        is_on = bool(bus.read(servo_id, table.TORQUE_ENABLE))
        drive_mode = bus.read(servo_id, table.DRIVE_MODE)
        if drive_mode & ~table.DRIVE_REVERSED or (
            bus.read(servo_id, table.OPERATING_MODE) != table.POSITION_MODE
        ):
            is_on = False
            bus.write(servo_id, table.TORQUE_ENABLE, 0)
            bus.write(servo_id, table.DRIVE_MODE, drive_mode & table.DRIVE_REVERSED)
            bus.write(servo_id, table.OPERATING_MODE, table.POSITION_MODE)
        if not is_on and bus.read(servo_id, table.RETURN_DELAY):
            bus.write(servo_id, table.RETURN_DELAY, 0)
        return is_on

    def _brake(self, servo: Servo, goal: int) -> int:
        asked_s = self._now()
        velocity = self._bus.read(servo.id, table.PRESENT_VELOCITY)
        exchange_s = self._now() - asked_s
        position = self._bus.read(servo.id, table.PRESENT_POSITION) % table.COUNTS_PER_TURN
        goal = servo.stopping_point(position, velocity, min(exchange_s, 0.05), goal)
        self._bus.write(servo.id, table.GOAL_POSITION, goal)
        return goal

    def _check_health(self) -> None:
        self._check_alerts()
        now_s = self._now()
        disturbed = self._bus.slips != self._slips or now_s - self._read_s > WATCHDOG_S / 2
        self._slips, self._read_s = self._bus.slips, now_s
        if disturbed:
            self._check_watchdogs()
        if disturbed or now_s - self._polled_s > max(POLL_S, POLL_BYTES * self._bus.byte_s):
            self._polled_s = now_s
            if not self._relaxed and not all(self._bus.read_all(self._ids, table.TORQUE_ENABLE)):
                self._check_alerts()
                raise LinkError("a servo has restarted: check its power supply")

    def _check_watchdogs(self) -> None:
        for servo_id in self._guarded:
            if self._bus.read(servo_id, table.BUS_WATCHDOG) == table.WATCHDOG_TRIPPED:
                raise LinkError(f"servo {servo_id} heard nothing for {WATCHDOG_S:g} s, and stopped")

    def _check_alerts(self) -> None:
        if self._bus.alerts:
            servo_id = min(self._bus.alerts)
            self._reported.add(servo_id)
            bits = self._bus.read(servo_id, table.HARDWARE_ERROR)
            causes = ", ".join(
                name for bit, name in table.HARDWARE_ERRORS.items() if bits >> bit & 1
            )
            raise HeadFault(f"servo {servo_id} reports an error ({causes}): remove the cause")
