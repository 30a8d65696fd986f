"""The demo's trials on each scene that comes with Mirrorhead."""

import math
from collections.abc import Iterable
from functools import partial

from bench.imitation._head import FIRST_SEED, SCENES, play_trials
from bench.results import Result, at_least, at_most
from mirrorhead_bringup.running import run_simulation
from mirrorhead_sim.trials import summarize

NAMES = ("default", "workbench", "shelves")


def measure(full: bool) -> Iterable[Result]:
    for name in NAMES:
        yield from measure_scene(name, 30 if full else 5)


def measure_scene(name: str, count: int) -> Iterable[Result]:
    script, seed = partial(play_trials, count=count), FIRST_SEED + NAMES.index(name)
    summary = summarize(run_simulation(script, scene=SCENES / f"{name}.yaml", seed=seed))
    summary = {key: math.inf if value is None else value for key, value in summary.items()}
    label = f"scene {name}, {count} trials"
    yield at_least(f"{label}: right target, %", 100 * summary["right_share"], 90)
    yield at_most(f"{label}: mean pointing error, deg", summary["mean_pointing_error_deg"], 3)
    yield Result(f"{label}: median lag, s", summary["median_lag_s"])
