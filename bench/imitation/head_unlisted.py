"""Looks at points of the table that the scene does not list, after looks that calibrate."""

import math
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from mirrorhead_msgs.srv import Calibrate, SetMode

from bench.imitation._head import FIRST_SEED, play_trials
from bench.results import Result, at_least, at_most
from mirrorhead_bringup.running import run_simulation
from mirrorhead_nodes.messages.attention import point_message
from mirrorhead_sim.stage import Script, Stage, Steps
from mirrorhead_sim.trials import Trial

CALIBRATING_TRIALS = UNLISTED_TRIALS = 12


def measure(full: bool) -> Iterable[Result]:
    seeds = range(FIRST_SEED + 40, FIRST_SEED + (43 if full else 41))
    for label, calibrate in (("`calibrate`", _on_request), ("following", _by_following)):
        runs = [run_simulation(partial(script, calibrate), seed=seed) for seed in seeds]
        yield from score(f"calibrated by {label}", [trial for run in runs for trial in run])


def _by_following(stage: Stage) -> Steps[None]:
    yield from play_trials(stage, CALIBRATING_TRIALS)


def _on_request(stage: Stage) -> Steps[None]:
    """What `mirrorhead calibrate` asks for: a look at the camera, and at each target."""
    yield from stage.mutual_gaze()
    yield from stage.call(SetMode, "planner/set_mode", SetMode.Request(mode="directed"))
    targets = [np.array(target.position) for target in stage.scene.targets.values()]
    for position in (stage.instructor.robot_eye, *targets):
        stage.instructor.look_at(position, stage.time_s)
        yield from stage.wait(2.2)
        request = Calibrate.Request(point=point_message(position), duration_s=1.0)
        yield from stage.call(Calibrate, "head_pose_estimator/calibrate", request)
    yield from stage.call(SetMode, "planner/set_mode", SetMode.Request(mode="follow"))


def script(calibrate: Script, stage: Stage) -> Steps[list[Trial]]:
    yield from calibrate(stage)
    habits = stage.scene.instructor.model_copy(update={"unlisted_looks": 1.0})
    stage.scene = stage.scene.model_copy(update={"instructor": habits})
    return (yield from play_trials(stage, UNLISTED_TRIALS))


def score(label: str, trials: Sequence[Trial]) -> Iterable[Result]:
    """A look that was taken for one at a listed target counts with its whole error."""
    label = f"{label}, {len(trials)} unlisted points"
    errors = [t.pointing_error_deg for t in trials if t.pointing_error_deg is not None]
    yield at_least(f"{label}: followed, %", 100 * len(errors) / len(trials), 90)
    yield Result(f"{label}: known to be unlisted", sum(trial.right for trial in trials))
    yield at_most(f"{label}: mean pointing error, deg", np.mean(errors or math.inf), 5)
    yield Result(f"{label}: median pointing error, deg", np.median(errors or math.inf))
