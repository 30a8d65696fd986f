"""Ordinary looking around in Gazebo, with five gestures known and gaze following on."""

from functools import partial

from bench.goals._instructor import Session, look_around
from bench.results import Result, at_most
from mirrorhead_bringup.running import run_simulation

SEED = 200
SESSION_S = 100


def measure(full):
    seeds = range(SEED, SEED + (12 if full else 1))
    script = partial(false_recognitions, duration_s=SESSION_S)
    count = sum(len(run_simulation(script, seed=seed)) for seed in seeds)
    name = f"false recognitions in {len(seeds) * SESSION_S / 60:.1f} minutes of looking around"
    yield at_most(name, count, 3) if full else Result(name, count)


def false_recognitions(stage, duration_s):
    session = yield from Session.with_gestures_taught(stage)
    start_s = stage.time_s
    yield from look_around(stage, duration_s)
    return session.named_since(start_s)
