"""The robot's looks in another participant's trials, to be made again."""

from dataclasses import dataclass
from pathlib import Path

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.study.design import Study
from mirrorhead.study.markers import COMPLETED, LOOK, OVERRIDE, TrialRun, trial_runs
from mirrorhead.study.policies import Order
from mirrorhead.study.recorded import read_markers


@dataclass(frozen=True)
class Yoke:
    """The orders' times count from the trial's start."""

    duration_s: float
    orders: tuple[Order, ...]


def load_yokes(
    study: Study, participant: str, folder: Path, recording: Path | None = None
) -> dict[int, Yoke]:
    """By trial number: a condition's k-th trial repeats the k-th completed trial of its source.

    The study's own paths start at ``folder``, and ``recording`` takes their place.
    """
    trials = study.trials_for(participant)
    yokes: dict[int, Yoke] = {}
    for name, condition in study.conditions.items():
        numbers = [trial.number for trial in trials if trial.condition == name]
        if condition.policy != "yoked" or not numbers:
            continue
        path = recording or (condition.recording and folder / condition.recording)
        if not path:
            raise MirrorheadError(f"the condition {name!r} needs `recording`, or --yoke-to")
        source = condition.from_condition
        runs = [
            run
            for run in trial_runs(read_markers(path), 0.0)
            if run.outcome == COMPLETED
            and (run.start.condition == source if source else run.start.detail == "follow")
        ]
        if len(runs) < len(numbers):
            raise FileError(
                path,
                f"has {len(runs)} completed trials of {source or 'the policy follow'}, "
                f"and the condition {name!r} needs {len(numbers)}",
            )
        yokes |= dict(zip(numbers, map(_yoke, runs), strict=False))
    if recording and not yokes:
        raise MirrorheadError("--yoke-to is given, and the study has no yoked trial")
    return yokes


def _yoke(run: TrialRun) -> Yoke:
    orders = [
        Order(marker.time_s - run.start_s, marker.target, marker.dwell_s, marker.point)
        for marker in run.markers
        if marker.event in (LOOK, OVERRIDE)
    ]
    return Yoke(run.end_s - run.start_s, tuple(orders))
