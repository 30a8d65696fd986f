"""The controller, a real back end and an emulated head, run together on virtual time."""

import math
from collections.abc import Callable, Sequence

from mirrorhead.heads.backend import load_backend
from mirrorhead.heads.controller import HeadController, State
from mirrorhead.heads.emulators.mechanism import Record
from mirrorhead.heads.emulators.stand_in import StandIn
from mirrorhead.heads.emulators.virtual import VirtualCable
from mirrorhead.heads.motion import JointReading

PERIOD_S = 0.02


class Rig:
    """Paces the controller as the driver node does. ``reading`` is the last one published."""

    def __init__(self, stand_in: StandIn) -> None:
        self.stand_in, self.head, self.line = stand_in, stand_in.head, stand_in.line
        self.mechanisms = self.line.device.mechanisms
        self.cable = VirtualCable(self.line)
        self.reading: JointReading | None = None
        self.start_driver()

    @property
    def state(self) -> State:
        return self.controller.status.state

    @property
    def true_deg(self) -> list[float]:
        self.line.device.advance(self.cable.monotonic())
        return list(self.stand_in.true_angles_deg(self.cable.monotonic()))

    def start_driver(self) -> None:
        self.controller = HeadController(load_backend(self.stand_in.context(self.cable)))

    def step(self) -> JointReading | None:
        due_s = self.cable.monotonic() + PERIOD_S
        reading = self.controller.step()
        self.cable.sleep(due_s - self.cable.monotonic())
        self.reading = reading or self.reading
        return reading

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Step for a time; return whether ``until`` ended it early."""
        end_s = self.cable.monotonic() + seconds
        while not until():
            if self.cable.monotonic() >= end_s:
                return False
            self.step()
        return True

    def stream(self, targets_deg: Sequence[float], seconds: float) -> None:
        names = [joint.name for joint in self.head.joints[: len(targets_deg)]]
        targets_rad = [math.radians(target) for target in targets_deg]
        self.run(seconds, lambda: self.controller.command(names, targets_rad))

    def home(self) -> str:
        """Connect, home and start a new record; return why that failed, if it did."""
        self.run(10, lambda: self.state != State.DISCONNECTED)
        homing = self.controller.home()
        self.run(600, lambda: homing.done)
        self.run(0.2)
        self.clear_records()
        return homing.failure

    def clear_records(self) -> None:
        for mechanism in self.mechanisms:
            mechanism.record = Record(mechanism.angle, mechanism.angle)

    def limits_exceeded(self) -> list[str]:
        """What the emulator saw go beyond the head's file since the records were cleared."""
        found = []
        for joint, mechanism in zip(self.head.joints, self.mechanisms, strict=False):
            seen = mechanism.record
            low, high = sorted(
                joint.sign * a + joint.offset_deg for a in (seen.lowest, seen.highest)
            )
            excesses = {
                # Homing finds the zero to a count, which is up to 0.03 degrees.
                "position": max(joint.min_deg - low, high - joint.max_deg) - 0.03,
                "speed": seen.top_speed - joint.max_speed_deg_s,
                "acceleration": seen.top_acceleration - joint.max_acceleration_deg_s2,
                "impacts": seen.impacts,
                "jolts": seen.jolts,
            }
            found += [
                f"{joint.name} {what} by {by:g}" for what, by in excesses.items() if by > 1e-3
            ]
        return found
