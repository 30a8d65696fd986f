"""One axis of an emulated PMD motion processor, with the Biclops's sensors around it."""

import math
import random
from dataclasses import dataclass

from mirrorhead.heads.emulators.mechanism import Mechanism

DONE, BREAKPOINTS, CAPTURED, MOTION_ERROR = 1, (1 << 2, 1 << 14), 1 << 3, 1 << 4
AT_LIMIT = {1: 1 << 5, -1: 1 << 6}
SWITCH_INSET_DEG = 0.5

# Name: the opcodes that set and get it, its words, and its value after a reset.
BUFFERED = {
    "profile_mode": (0xA0, 0xA1, 1, 0),
    "position": (0x10, 0x4A, 2, 0),
    "velocity": (0x11, 0x4B, 2, 0),
    "acceleration": (0x90, 0x4C, 2, 0),
    "deceleration": (0x91, 0x92, 2, 0),
    "jerk": (0x13, 0x58, 2, 0),
    "stop_mode": (0xD0, 0xD1, 1, 0),
    "kp": (0x25, 0x50, 1, 0),
    "ki": (0x26, 0x51, 1, 0),
    "kd": (0x27, 0x52, 1, 0),
    "kvff": (0x2B, 0x54, 1, 0),
    "kaff": (0x93, 0x94, 1, 0),
    "integration_limit": (0x95, 0x96, 2, 0),
}
REGISTERS = BUFFERED | {
    "kout": (0x9E, 0x9F, 1, 65535),
    "motor_limit": (0x06, 0x07, 1, 32767),
    "motor_bias": (0x0F, 0x2D, 1, 0),
    "error_limit": (0x97, 0x98, 2, 2**31 - 1),
    "motor_mode": (0xDC, 0xDD, 1, 1),
    "axis_mode": (0x87, 0x88, 1, 1),
    "output_mode": (0xE0, 0x6E, 1, 1),
    "auto_stop": (0xD2, 0xD3, 1, 1),
    "limit_mode": (0x80, 0x81, 1, 1),
    "sense": (0xA2, 0xA3, 1, 0),
    "axis_out": (0xED, 0xEE, 1, 0),
    "capture_source": (0xD8, 0xD9, 1, 0),
}


@dataclass(frozen=True, kw_only=True)
class AxisBuild:
    """How an axis is made. Angles are degrees from the middle of its travel."""

    travel: float
    sensor_width: float
    sensor_active_low: bool
    start: float
    counts_per_turn: int = 20000
    index_period: float = 72.0
    index_at: float = 0.0
    latches_on_leaving: bool = False
    limit_switches: bool = False
    sag_speed: float = 0.0
    noise_counts: int = 1


class PmdAxis:
    def __init__(self, build: AxisBuild, cycle_s: float) -> None:
        self.build = build
        self.mechanism = Mechanism(build.start, (-build.travel, build.travel), build.sag_speed)
        self._cycle_s = cycle_s
        self._count_deg = 360 / build.counts_per_turn
        self._noise = random.Random(1).random
        self.reset()

    def reset(self) -> None:
        self.written = {name: row[3] for name, row in REGISTERS.items()}
        self.applied = dict(self.written)
        self.origin = self.mechanism.angle
        self.events = self.capture = 0
        self.capture_held = self.clear_error = self._under_way = False
        self.breakpoint_values, self.breakpoint_modes = [0, 0], [0, 0]
        self.mechanism.let_go()
        self.wire_up()

    def counts(self, angle: float) -> int:
        return round((angle - self.origin) / self._count_deg)

    def encoder(self) -> int:
        flicker = round((2 * self._noise() - 1) * self.build.noise_counts)
        return self.counts(self.mechanism.angle) + flicker

    def shift(self, counts: int) -> None:
        self.origin -= counts * self._count_deg

    def velocity_register(self) -> int:
        return round(self.mechanism.velocity / self._count_deg * self._cycle_s * 2**16)

    def activity(self) -> int:
        ramping = self.mechanism.ramping
        bits = {7: not ramping, 8: self.written["motor_mode"], 9: self.capture_held, 10: ramping}
        return self.applied["profile_mode"] << 3 | sum(1 << bit for bit, on in bits.items() if on)

    def signals(self) -> int:
        on_sensor = abs(self.mechanism.angle) < self.build.sensor_width / 2
        switch = self.switch_pressed()
        raw = (on_sensor != self.build.sensor_active_low) << 3
        raw |= (switch != 1) << 4 | (switch != -1) << 5
        return (raw ^ self.written["sense"]) & 0x07FF

    def switch_pressed(self) -> int:
        angle = self.mechanism.angle
        pressed = self.build.limit_switches and abs(angle) > self.build.travel - SWITCH_INSET_DEG
        return int(math.copysign(1, angle)) if pressed else 0

    def wire_up(self) -> None:
        """The amplifier is active low: it is on while the inverted output bit is set."""
        needed = ("motor_mode", "axis_mode", "kout", "motor_limit")
        loop_closed = self.applied["kp"] and all(self.written[name] for name in needed)
        self.mechanism.driven = bool(loop_closed and self.written["sense"] >> 10 & 1)
        if not self.written["motor_mode"]:
            self.mechanism.let_go()

    def update(self) -> None:
        motor, new = self.mechanism, self.written
        stop_mode, new["stop_mode"] = new["stop_mode"], 0
        self.applied = dict(new)
        if self.clear_error:
            motor.ramp, self.clear_error = motor.angle, False
        self.wire_up()
        per_second = self._count_deg / 2**16 / self._cycle_s
        goal = self.origin + new["position"] * self._count_deg
        if new["profile_mode"] == 1:
            goal = math.copysign(1e9, new["velocity"])
        if stop_mode:
            self.stop(smoothly=stop_mode == 2)
        elif new["motor_mode"]:
            speed = abs(new["velocity"]) * per_second
            motor.head_for(goal, speed, new["acceleration"] * per_second / self._cycle_s)
        self._under_way |= motor.ramping

    def stop(self, *, smoothly: bool) -> None:
        self.written["velocity"] = 0
        self.mechanism.speed_limit = 0.0
        if not smoothly:
            self.mechanism.halt()

    def run(self, seconds: float, until_s: float, cycles: int) -> None:
        motor = self.mechanism
        before = motor.angle
        motor.run(seconds, until_s)
        if not self.written["motor_mode"]:
            motor.ramp = motor.angle
        if not self.capture_held and motor.angle != before:
            self._latch(before, motor.angle)
        if abs(motor.ramp - motor.angle) > self.written["error_limit"] * self._count_deg:
            self.events |= MOTION_ERROR
            if self.written["auto_stop"]:
                self._switch_off()
        if self.written["limit_mode"] and (way := self.switch_pressed()) * motor.velocity > 0:
            self.events |= AT_LIMIT[way]
            self.stop(smoothly=False)
        if self._under_way and not motor.ramping:
            self.events, self._under_way = self.events | DONE, False
        if any(self.breakpoint_modes):
            self._check_breakpoints(cycles)

    def _switch_off(self) -> None:
        self.written["motor_mode"] = self.written["velocity"] = 0
        self.wire_up()

    def _latch(self, before: float, after: float) -> None:
        build, way = self.build, math.copysign(1, after - before)
        if self.written["capture_source"]:
            if not build.sensor_width:
                return
            edge = way * build.sensor_width / 2 * (1 if build.latches_on_leaving else -1)
        else:
            turns = math.floor(way * (after - build.index_at) / build.index_period)
            edge = build.index_at + way * turns * build.index_period
        if way * before < way * edge <= way * after:
            self.capture, self.capture_held = self.counts(edge), True
            self.events |= CAPTURED

    def _check_breakpoints(self, cycles: int) -> None:
        for which, mode in enumerate(self.breakpoint_modes):
            trigger, action, value = mode >> 8, mode >> 4 & 15, self.breakpoint_values[which]
            on_time = trigger == 7 and cycles >= value
            on_event = trigger == 8 and (value >> 16) & ~(self.events ^ value) & 0xFFFF
            if not (on_time or on_event):
                continue
            self.breakpoint_modes[which] = 0
            self.events |= BREAKPOINTS[which]
            if action == 1:
                self.update()
            elif action in (2, 3):
                self.stop(smoothly=action == 3)
            elif action == 4:
                self._switch_off()
