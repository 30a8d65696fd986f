"""A 60-degree move, timed from the command until the emulated shaft stays on the target."""

import math
from collections.abc import Iterable

import numpy as np

from bench.heads._heads import KINDS, USUAL_BAUDS, homed_rig, stand_in
from bench.results import Result, at_most
from mirrorhead.heads.description import Joint
from mirrorhead.heads.emulators.rig import Rig

DISTANCE_DEG, BAND_DEG = 60.0, 0.1


def measure(full: bool) -> Iterable[Result]:
    for kind in KINDS:
        for baud in USUAL_BAUDS[kind]:
            with stand_in(kind, baud=baud) as emulated:
                rig = homed_rig(emulated)
                moves = [_move(rig, index, way) for index in (0, 1) for way in (1, -1)]
            slowest, overshoot = np.max(moves, axis=0)
            yield at_most(
                f"{kind} at {baud} baud: settling time over the least possible", slowest, 1.1
            )
            yield at_most(f"{kind} at {baud} baud: overshoot, degrees", overshoot, 0.5)


def _move(rig: Rig, index: int, way: int) -> tuple[float, float]:
    start, end = [5.0, 5.0], [5.0, 5.0]
    start[index], end[index] = -way * DISTANCE_DEG / 2, way * DISTANCE_DEG / 2
    rig.stream(start, 2)
    rig.run(1)
    # The worst case: the command has just missed an exchange.
    commanded_s = rig.cable.monotonic()
    rig.step()
    rig.stream(end, 2)
    times_s = np.arange(0, 2, 0.001)
    angles = [rig.stand_in.true_angles_deg(commanded_s + time_s)[index] for time_s in times_s]
    beyond = way * (np.array(angles) - end[index])
    settled_s = times_s[np.abs(beyond) > BAND_DEG][-1]
    return settled_s / _least_time_s(rig.head.joints[index]), max(beyond.max(), 0.0)


def _least_time_s(joint: Joint) -> float:
    rate = joint.max_acceleration_deg_s2
    peak = min(joint.max_speed_deg_s, math.sqrt(DISTANCE_DEG * rate))
    return DISTANCE_DEG / peak + peak / rate
