"""Accuracy and lag on the default scene, beside two baselines on the same seeded trials.

Each seed is a new, uncalibrated instructor.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bench.imitation._head import FIRST_SEED, play_trials
from bench.results import Result, at_least, at_most
from mirrorhead.geometry.facing import direction_from_facing
from mirrorhead.geometry.rotations import angle_between
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_bringup.running import run_simulation
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_sim.stage import Stage, Steps
from mirrorhead_sim.trials import Trial

TRIALS_EACH = 15
RESTING_S = 0.2


@dataclass(frozen=True)
class Outcome:
    right: bool
    lag_s: float
    nearest_is_right: bool


def measure(full: bool) -> Iterable[Result]:
    seeds = range(FIRST_SEED + 10, FIRST_SEED + (30 if full else 12))
    early = [outcome for seed in seeds for outcome in session(seed, wait_for_rest=False)]
    waiting = [outcome for seed in seeds for outcome in session(seed, wait_for_rest=True)]
    return compare(early, waiting)


def session(seed: int, *, wait_for_rest: bool) -> list[Outcome]:
    def script(stage: Stage) -> Steps[list[Outcome]]:
        trials = yield from play_trials(stage, TRIALS_EACH)
        heads = [e for m in stage.head_poses for e in estimates_from_message(m) if e.instructor]
        return [
            Outcome(
                trial.right,
                math.inf if trial.lag_s is None else trial.lag_s,
                _nearest_target(stage, trial, heads) == trial.target,
            )
            for trial in trials
        ]

    planner = {"imitation_planner": {"wait_for_rest": wait_for_rest}}
    return run_simulation(script, seed=seed, parameters=planner)


def compare(early: Sequence[Outcome], waiting: Sequence[Outcome]) -> Iterable[Result]:
    label = f"{len(early)} paired trials"
    errors = sum(not outcome.right for outcome in early)
    # The baseline gets the still, sharp frames of the run in which the robot waits.
    nearest_errors = sum(not outcome.nearest_is_right for outcome in waiting)
    yield at_least(f"{label}: right target of 6, %", 100 - 100 * errors / len(early), 95)
    yield Result(f"{label}: errors of the nearest target to the uncalibrated pose", nearest_errors)
    yield at_most(f"{label}: errors", errors, nearest_errors / 2)
    yield Result(f"{label}: errors when waiting for rest", sum(not o.right for o in waiting))
    lag_s, waiting_lag_s = (np.median([o.lag_s for o in run]) for run in (early, waiting))
    yield Result(f"{label}: median lag, s", lag_s)
    yield Result(f"{label}: median lag when waiting for rest, s", waiting_lag_s)
    ratio = lag_s / waiting_lag_s if 0 < waiting_lag_s < math.inf else math.nan
    yield at_most(f"{label}: lag over the lag when waiting", ratio, 0.5)


def _nearest_target(stage: Stage, trial: Trial, heads: Sequence[HeadEstimate]) -> str | None:
    resting = [head for head in heads if 0 <= head.time_s - trial.turn_end_s <= RESTING_S]
    if not resting:
        return None
    eyes = np.median([head.position for head in resting], axis=0)
    ray = direction_from_facing(np.median([head.angles for head in resting], axis=0))
    targets = stage.scene.targets
    return min(targets, key=lambda name: angle_between(ray, targets[name].position - eyes))
