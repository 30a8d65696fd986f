"""Faults of the line and of the power, injected while the head follows a stream of targets."""

import math
import random
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from bench.heads._heads import KINDS, USUAL_BAUDS, homed_rig, stand_in
from bench.results import Result, at_most
from mirrorhead.heads.controller import State
from mirrorhead.heads.emulators.biclops import BiclopsEmulator
from mirrorhead.heads.emulators.line import ByteFault
from mirrorhead.heads.emulators.rig import Rig
from mirrorhead.heads.motion import JointReading
from mirrorhead.heads.safety import CommandRefused

FAULTS = ("drop", "flip", "insert", "delay", "mute", "unplug", "power cycle")
# A position is right if the head was within this angle of it, within this time of its stamp.
RIGHT_DEG, RIGHT_S = 0.15, 0.025
# A goal is intended if it was commanded this recently, or is this near to where braking ends.
RECENT_S, BRAKING_DEG = 0.6, 3.0
GIVE_UP_S = 10.0


def measure(full: bool, count: int = 1000) -> Iterable[Result]:
    for kind in KINDS:
        judges = []
        set_ups = [(baud, awkward) for baud in USUAL_BAUDS[kind] for awkward in (False, True)]
        for seed, (baud, awkward) in enumerate(set_ups):
            device = None
            if kind == "biclops":
                device = BiclopsEmulator(announces_reset=awkward, errors_carry_data=awkward)
            with stand_in(kind, device=device, baud=baud) as emulated:
                emulated.line.latency_s = (0.0, 0.004 * awkward)
                judges.append(judge := Judge(homed_rig(emulated), random.Random(seed)))
                for index in range(count * (10 if full else 1) // len(set_ups)):
                    judge.trial(FAULTS[index % len(FAULTS)])
        recoveries = [time_s for judge in judges for time_s in judge.recoveries_s]
        yield Result(f"{kind}: faults injected", len(recoveries))
        yield Result(f"{kind}: positions published", sum(j.published for j in judges))
        yield at_most(f"{kind}: wrong positions published", sum(j.wrong for j in judges), 0)
        yield at_most(f"{kind}: unintended moves", sum(j.unintended for j in judges), 0)
        yield at_most(f"{kind}: needless requests for homing", sum(j.needless for j in judges), 0)
        yield at_most(
            f"{kind}: longest time to control, or to ask for homing, s", max(recoveries), 2
        )


class Judge:
    """Watches from the emulator's side."""

    def __init__(self, rig: Rig, chance: random.Random) -> None:
        self._rig, self._chance = rig, chance
        self.published = self.wrong = self.unintended = self.needless = 0
        self.recoveries_s: list[float] = []
        self._commanded: deque[tuple[float, list[float]]] = deque(maxlen=100)
        self._obeyed_s = -math.inf
        self._target = [0.0, 0.0]
        self._watching = True
        for index, mechanism in enumerate(rig.mechanisms):
            mechanism.head_for = partial(self._see_goal, index, mechanism.head_for)

    def trial(self, fault: str) -> None:
        rig, chance = self._rig, self._chance
        self._stream(chance.uniform(0.1, 0.6))
        returns_s = self._inject(fault)
        if chance.random() < 0.3:  # With no fresh command, any move would be an old one replayed.
            while rig.cable.monotonic() < returns_s or rig.state == State.DISCONNECTED:
                self._step()
                if rig.cable.monotonic() > returns_s + GIVE_UP_S:
                    break
        while not self._has_recovered(returns_s) and rig.cable.monotonic() < returns_s + GIVE_UP_S:
            self._stream(0)
        self.recoveries_s.append(rig.cable.monotonic() - returns_s)
        if rig.state == State.NEEDS_HOMING:
            self.needless += fault != "power cycle"
            self._watching = False
            self.unintended += bool(rig.home())
            self._watching = True
        self.unintended += any("position" in e or "impacts" in e for e in rig.limits_exceeded())

    def _inject(self, fault: str) -> float:
        """Return the time at which the link is sound again."""
        rig, chance, cable = self._rig, self._chance, self._rig.cable
        if fault in ("unplug", "power cycle"):
            start_s, lasts_s = (
                chance.uniform(0, 0.1),
                chance.choice((0, 0.02, 0.3, 3)) * chance.random(),
            )
            off, on = cable.unplug, cable.plug_in
            if fault == "power cycle":
                off, on = (partial(self._switch_power, state) for state in (False, True))
            cable.after(start_s, off)
            cable.after(start_s + lasts_s, on)
            return cable.monotonic() + start_s + lasts_s
        values = {
            "flip": chance.choice((1 << chance.randrange(8), chance.randrange(1, 256))),
            "insert": chance.choice((0, chance.randrange(256))),
            "delay": chance.choice((0.05, 0.2, 1.0)) * chance.random(),
        }
        towards = chance.choice(("device", "host"))
        rig.line.fault = ByteFault(fault, towards, chance.randrange(60), values.get(fault, 0))
        while rig.line.fault:
            self._stream(0)
        return rig.line.sound_from_s

    def _switch_power(self, on: bool) -> None:
        self._rig.line.switch_power(on, self._rig.cable.monotonic())

    def _has_recovered(self, since_s: float) -> bool:
        rig = self._rig
        if rig.state == State.NEEDS_HOMING:
            return rig.cable.monotonic() > since_s
        driven = all(mechanism.driven for mechanism in rig.mechanisms)
        reading_s = rig.reading.time_s if rig.reading else -math.inf
        return driven and rig.state == State.READY and since_s < self._obeyed_s < reading_s

    def _stream(self, seconds: float) -> None:
        rig, chance = self._rig, self._chance
        end_s = rig.cable.monotonic() + seconds
        while True:
            if chance.random() < 0.1:
                # Targets near zero, and of whole 256s of counts, make the most zero bytes.
                spans = chance.choice(((1, 1), (80, 35)))
                self._target = [chance.uniform(-span, span) for span in spans]
            if chance.random() < 0.3:
                target = [round(angle / 4.608) * 4.608 for angle in self._target]
            else:
                target = [angle + chance.uniform(-0.3, 0.3) for angle in self._target]
            with suppress(CommandRefused):
                rig.controller.command(rig.head.joint_names, [math.radians(a) for a in target])
                self._commanded.append((rig.cable.monotonic(), target))
            self._step()
            if rig.cable.monotonic() >= end_s:
                return

    def _step(self) -> None:
        self._step_began_s = self._rig.cable.monotonic()
        if reading := self._rig.step():
            self.published += 1
            self.wrong += not self._is_right(reading)
        if self._rig.state != State.READY:
            self._commanded.clear()

    def _is_right(self, reading: JointReading) -> bool:
        rig = self._rig
        rig.line.device.advance(rig.cable.monotonic())
        truths = [rig.stand_in.true_angles_deg(reading.time_s + k * RIGHT_S) for k in (-1, 0, 1)]
        return all(
            min(true) - RIGHT_DEG <= math.degrees(angle) <= max(true) + RIGHT_DEG
            for angle, *true in zip(reading.positions_rad, *truths, strict=True)
        )

    def _see_goal(
        self, index: int, head_for, goal: float, speed: float, acceleration: float
    ) -> None:
        mechanism, joint = self._rig.mechanisms[index], self._rig.head.joints[index]
        if self._watching and speed:
            recent = (
                t[index] for at_s, t in self._commanded if at_s > self._step_began_s - RECENT_S
            )
            braking = mechanism.velocity * abs(mechanism.velocity) / (2 * acceleration)
            if any(abs(joint.sign * goal - angle) < 0.1 for angle in recent):
                self._obeyed_s = self._rig.line.device.time_s
            elif goal != mechanism.goal and abs(goal - mechanism.ramp - braking) > BRAKING_DEG:
                self.unintended += 1
            self.unintended += speed > joint.max_speed_deg_s
        head_for(goal, speed, acceleration)
