"""Imitation and intent in generated mazes: the paper's method, the default, and the limit."""

from collections.abc import Iterable

import numpy as np

from bench.results import Result, at_least, at_most
from mirrorhead.imitation.maze import experiment
from mirrorhead.imitation.maze.layout import Maze
from mirrorhead.imitation.maze.lesson import INSTRUCTOR_LAPSE, Lesson
from mirrorhead.imitation.observer import Observer
from mirrorhead.imitation.prior import PriorModel


def measure(full: bool) -> Iterable[Result]:
    for size, mazes, success, ratio in ((7, 300, 97, 1.1), (12, 200, 92, 1.25)):
        rng = np.random.default_rng(size)
        lessons = [Lesson(Maze.generate(size, rng), rng) for _ in range(mazes * (5 if full else 1))]
        scores = experiment.run_experiment(
            lessons, experiment.LEARNERS | {"true model": _told_the_truth}
        )
        for method, score in scores.items():
            name = f"maze {size}x{size}, {method}"
            rows = [
                ("imitation from new starts, %", 100 * score.imitation_success, at_least, success),
                ("path ratio", score.path_ratio, at_most, ratio),
                ("intent at 25%, %", 100 * score.intent_accuracy["25"], None, None),
                ("intent at 50%, %", 100 * score.intent_accuracy["50"], size == 7 and at_least, 62),
                ("intent at 75%, %", 100 * score.intent_accuracy["75"], None, None),
                ("intent log loss at 50%", score.intent_log_loss, size == 7 and at_most, 0.7),
            ]
            for what, value, judge, limit in rows:
                label = f"{name}: {what}"
                judged = judge and method == "default"
                yield judge(label, value, limit) if judged else Result(label, value)


def _told_the_truth(lesson: Lesson) -> Observer:
    """No observer can do better, but by chance, than one with the true models."""
    best = np.eye(4)[np.column_stack([lesson.plans[goal].actions for goal in lesson.goals])]
    prior = PriorModel(tuple(lesson.goals), (1 - INSTRUCTOR_LAPSE) * best + INSTRUCTOR_LAPSE / 4)
    return Observer(lesson.maze.dynamics, prior, dict.fromkeys(lesson.goals, 1.0))
