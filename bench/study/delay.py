"""From the image in which a look was recognised until Gazebo's joints move."""

import math
from collections.abc import Iterator

import numpy as np

from bench.results import Result, at_most
from bench.study._runs import DELAYS_S, Run, simulated
from mirrorhead.study.markers import LOOK, RECOGNIZED, trial_runs
from mirrorhead.study.recorded import read_markers

FRAME_MS = 1000 / 30
MOVED_RAD = 1e-4
STILL_FOR_S = 0.1


def measure(full: bool) -> Iterator[Result]:
    runs = [simulated("head", index, brief=True) for index in range(6 if full else 1)]
    rows = [row for run in runs for row in errors_s(run)]
    from_image_ms, from_truth_ms = 1e3 * np.array(rows).T
    trials = sum(len(trial_runs(read_markers(run.recording), 0.0)) for run in runs)
    yield Result(f"trials of {trials} that began with the head at rest", len(rows))
    yield Result("median error of the delay (ms)", np.median(from_image_ms))
    yield at_most(
        "largest error of the delay (ms)", np.abs(from_image_ms).max(), round(FRAME_MS, 1)
    )
    yield Result("delays within one frame (%)", 100 * np.mean(np.abs(from_image_ms) <= FRAME_MS))
    for percent in (5, 50, 95):
        name = f"error if counted from the look's true onset, percentile {percent} (ms)"
        yield Result(name, np.percentile(from_truth_ms, percent))


def errors_s(run: Run) -> Iterator[tuple[float, float]]:
    """Of each trial's first response, unless the head was still tracking the face just before.

    A missing response is infinitely late.
    """
    for trial in trial_runs(read_markers(run.recording), 0.0):
        look = next((m for m in trial.markers if m.event == LOOK), None)
        true = next(
            (t for t in run.person if t.onset_s > trial.start_s and t.target != "robot"), None
        )
        if not (look and true):
            yield math.inf, math.inf
            continue
        seen = next(m for m in trial.markers if m.event == RECOGNIZED and m.target != "robot")
        delay_s = DELAYS_S[trial.start.condition]
        before, sent = np.searchsorted(
            run.joint_times_s, [look.time_s - STILL_FOR_S, look.time_s - 0.005]
        )
        moved = np.abs(run.joint_angles[before:] - run.joint_angles[before]).max(axis=1) > MOVED_RAD
        if not moved.any():
            yield math.inf, math.inf
        elif (first := before + moved.argmax()) >= sent:
            start_s = run.joint_times_s[first] - delay_s
            yield start_s - seen.time_s, start_s - true.onset_s
