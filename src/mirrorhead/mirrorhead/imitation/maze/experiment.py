"""Scoring observers on imitation and intent, from starts that were not demonstrated."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from mirrorhead.imitation.maze.lesson import Lesson, infer_intent
from mirrorhead.imitation.observer import METHODS, Observer

STARTS_PER_GOAL = 4
PERCENTS_SEEN = (25, 50, 75)
# Both are multiples of the optimal expected steps.
SUCCESS_RATIO = 2.0
GIVE_UP_RATIO = 5.0

Learner = Callable[[Lesson], Observer]
LEARNERS: dict[str, Learner] = {name: partial(Lesson.observer, method=name) for name in METHODS}


@dataclass(frozen=True)
class Score:
    """Means over all runs; shares are from 0 to 1.

    The path ratio includes the runs that failed, up to where they were given up. The log loss is
    taken at half of the trajectory.
    """

    imitation_success: float
    path_ratio: float
    intent_accuracy: dict[str, float]
    intent_log_loss: float


def run_experiment(
    lessons: Iterable[Lesson], learners: Mapping[str, Learner] = LEARNERS
) -> dict[str, Score]:
    """Score every learner on the same lessons, starts and instructors' trajectories."""
    runs: dict[str, list[list[float]]] = {name: [] for name in learners}
    for lesson in lessons:
        goals = lesson.goals * STARTS_PER_GOAL
        paths = [lesson.demonstrate(lesson.new_start(), goal) for goal in goals]
        for name, learn in learners.items():
            observer = learn(lesson)
            runs[name] += [_score_run(lesson, observer, path) for path in paths]
    return {name: _summarise(rows) for name, rows in runs.items()}


def _score_run(lesson: Lesson, observer: Observer, path: list[int]) -> list[float]:
    """Imitate from the start of an instructor's path, and infer its goal from its first parts."""
    start, goal = path[0], path[-1]
    optimum = lesson.plans[goal].steps[start]
    steps = len(lesson.imitate(observer, start, goal, math.ceil(GIVE_UP_RATIO * optimum))) - 1
    cuts = [math.ceil(percent / 100 * (len(path) - 1)) for percent in PERCENTS_SEEN]
    posteriors = infer_intent(observer, path[: cuts[-1] + 1])[np.subtract(cuts, 1)]
    true = lesson.goals.index(goal)
    # Goals that tie share the credit, so that their order does not count.
    best = np.isclose(posteriors, posteriors.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
    return [
        steps <= SUCCESS_RATIO * optimum,
        steps / optimum,
        -math.log(posteriors[PERCENTS_SEEN.index(50), true]),
        *(best[:, true] / best.sum(axis=1)),
    ]


def _summarise(runs: list[list[float]]) -> Score:
    success, ratio, log_loss, *accuracy = np.mean(runs, axis=0).tolist()
    return Score(
        success, ratio, dict(zip(map(str, PERCENTS_SEEN), accuracy, strict=True)), log_loss
    )
