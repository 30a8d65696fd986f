"""Looks at points of the table that the scene does not list, after looks that calibrate."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from bench.imitation._head import FIRST_SEED, play_trials
from bench.results import Result, at_least, at_most
from mirrorhead_bringup.running import run_simulation
from mirrorhead_sim.stage import Stage, Steps
from mirrorhead_sim.trials import Trial

CALIBRATING_TRIALS = UNLISTED_TRIALS = 12


def measure(full: bool) -> Iterable[Result]:
    seeds = range(FIRST_SEED + 40, FIRST_SEED + (45 if full else 41))
    return score([trial for seed in seeds for trial in run_simulation(script, seed=seed)])


def script(stage: Stage) -> Steps[list[Trial]]:
    yield from play_trials(stage, CALIBRATING_TRIALS)
    habits = stage.scene.instructor.model_copy(update={"unlisted_looks": 1.0})
    stage.scene = stage.scene.model_copy(update={"instructor": habits})
    return (yield from play_trials(stage, UNLISTED_TRIALS))


def score(trials: Sequence[Trial]) -> Iterable[Result]:
    """A look that was taken for one at a listed target counts with its whole error."""
    label = f"{len(trials)} looks at unlisted points"
    errors = [t.pointing_error_deg for t in trials if t.pointing_error_deg is not None]
    yield at_least(f"{label}: followed, %", 100 * len(errors) / len(trials), 90)
    yield Result(f"{label}: known to be unlisted", sum(trial.right for trial in trials))
    yield at_most(f"{label}: mean pointing error, deg", np.mean(errors or math.inf), 5)
    yield Result(f"{label}: median pointing error, deg", np.median(errors or math.inf))
