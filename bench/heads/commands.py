"""Random and malformed commands, with the limits watched from the emulator's side."""

import math
import random
from collections import Counter
from collections.abc import Iterable

from bench.heads._heads import KINDS, homed_rig, stand_in
from bench.results import Result, at_most
from mirrorhead.heads.emulators.rig import Rig
from mirrorhead.heads.safety import CommandRefused

ODD_NUMBERS = (math.nan, math.inf, -math.inf, 1e308, -1e18, 90.0, -45.0, 6.29, 5e-324, -0.0)
NAME_LISTS = (["tilt", "pan"], ["pan"], ["tilt"], [], ["pan", "pan"], ["pan", "Tilt"], ["", "tilt"])


def measure(full: bool, count: int = 100_000) -> Iterable[Result]:
    for kind in KINDS:
        with stand_in(kind) as emulated:
            rig = homed_rig(emulated)
            outcomes = _bombard(rig, count * (5 if full else 1))
            seen, joint = rig.mechanisms[0].record, rig.head.pan
            yield Result(f"{kind}: commands sent", outcomes.total())
            yield Result(f"{kind}: commands refused", outcomes["refused"])
            yield Result(
                f"{kind}: farthest pan, of {joint.max_deg:g} degrees",
                max(seen.highest, -seen.lowest),
            )
            yield Result(
                f"{kind}: top pan speed, of {joint.max_speed_deg_s:g} deg/s", seen.top_speed
            )
            yield at_most(f"{kind}: limits exceeded", len(rig.limits_exceeded()), 0)


def _bombard(rig: Rig, count: int) -> Counter[str]:
    chance, outcomes = random.Random(0), Counter()
    controller, bias = rig.controller, 0.0
    for _ in range(count):
        if chance.random() < 0.02:  # Spells that push one way reach full speed and the limits.
            bias = chance.choice((-3.0, 0.0, 3.0))
        names = chance.choice(NAME_LISTS) if chance.random() < 0.3 else ["pan", "tilt"]
        size = chance.randrange(4) if chance.random() < 0.1 else len(names)
        angles = [
            chance.choice(ODD_NUMBERS)
            if chance.random() < 0.1
            else bias + chance.uniform(-1.5, 1.5)
            for _ in range(size)
        ]
        age_s = chance.choice((*ODD_NUMBERS, 0.4)) if chance.random() < 0.1 else 0.0
        try:
            _disturb(rig, chance, angles)
            controller.command(names, angles, age_s)
            outcomes["accepted"] += 1
        except CommandRefused:
            outcomes["refused"] += 1
        if chance.random() < 0.5:  # Commands also come in bursts between two exchanges.
            rig.step()
    return outcomes


def _disturb(rig: Rig, chance: random.Random, angles: list[float]) -> None:
    draw = chance.random()
    if draw < 0.002:
        rig.controller.stop()
        rig.run(chance.random())
        rig.controller.resume()
    elif draw < 0.004:
        rig.run(2 * chance.random())
    elif draw < 0.01:
        rig.controller.move_to(angles[:2], chance.choice((0.0, 0.1, -1.0, math.nan)))
