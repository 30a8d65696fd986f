"""Fig. 3 of Shon et al., and how often what it shows holds in other mazes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from mirrorhead.arrays import Floats
from mirrorhead.cli.comparison import Comparison
from mirrorhead.imitation.maze import pictures
from mirrorhead.imitation.maze.experiment import GIVE_UP_RATIO, run_experiment
from mirrorhead.imitation.maze.layout import Maze
from mirrorhead.imitation.maze.lesson import Lesson, infer_intent
from mirrorhead.imitation.observer import METHODS, Method, Observer

SMALL_SIZE = 4
EPOCH_STEPS = 8
PUBLISHED_STEPS = (47, 23)  # The demonstrations to goals 1 and 2.


def reproduce_figure_3(folder: Path, *, size: int, mazes: int, seed: int) -> list[Comparison]:
    rng = np.random.default_rng(seed)
    lessons = [Lesson(Maze.generate(size, rng), rng) for _ in range(mazes)]
    # The example is chosen by the lengths of its demonstrations alone, never by its outcome.
    example = min(lessons, key=_distance_from_published_lengths)
    pictures.save_picture(_draw(example), folder / "fig3.png")
    small = [Lesson(Maze.generate(SMALL_SIZE, rng), rng) for _ in range(mazes)]
    task = Comparison(
        "Fig. 3a",
        "the task",
        "one maze, 3 goals, 500 steps of babbling, 4 demonstrations",
        f"{mazes} generated {size}x{size} mazes, and otherwise the same",
        note="The paper's text gives no size or noise levels. Here 80% of moves succeed, and the "
        "instructor acts at random 10% of the time. Verdicts are on the paper's method.",
    )
    imitation = [_imitation_row(small), _imitation_row(lessons)]
    return [task, *imitation, *_intent_rows(lessons), *_new_start_rows(lessons)]


def _distance_from_published_lengths(lesson: Lesson) -> int:
    pairs = zip(lesson.demonstrations, PUBLISHED_STEPS, strict=False)
    return sum(abs(len(path) - 1 - steps) for path, steps in pairs)


def _copy(lesson: Lesson, observer: Observer, path: list[int]) -> list[int]:
    return lesson.imitate(observer, path[0], path[-1], GIVE_UP_RATIO * len(path))


def _epochs(observer: Observer, path: Sequence[int]) -> Floats:
    posteriors = infer_intent(observer, path)
    parts = np.split(posteriors, range(EPOCH_STEPS, len(posteriors), EPOCH_STEPS))
    return np.array([part.mean(axis=0) for part in parts])


def _draw(lesson: Lesson) -> Figure:
    figure = Figure(figsize=(13, 8.5), layout="constrained")
    figure.suptitle("Shon et al., Fig. 3, from our own run")
    top, bottom = figure.subplots(2, 3)
    to_first, to_second = lesson.demonstrations[:2]
    pictures.draw_maze(top[0], lesson.maze, lesson.goals, "(a) The maze and its goals")
    title = f"(c) The demonstration to goal 1: {len(to_first) - 1} steps"
    pictures.draw_maze(bottom[0], lesson.maze, lesson.goals, title)
    pictures.draw_path(bottom[0], lesson.maze, to_first, color="0.2")
    for column, method in enumerate(METHODS, 1):
        observer, name = lesson.observer(method), pictures.TITLES[method]
        copied = _copy(lesson, observer, to_second)
        pictures.draw_imitation(top[column], lesson, to_second, copied, f"(b) {name}: imitation")
        epochs, unit = _epochs(observer, to_first), f"epoch of {EPOCH_STEPS} steps"
        pictures.draw_intent(bottom[column], epochs, 0, f"(d) {name}: intent during (c)", unit)
    return figure


def _imitation_row(lessons: list[Lesson]) -> Comparison:
    def steps_ratio(lesson: Lesson, method: Method) -> float:
        shown = lesson.demonstrations[1]
        return (len(_copy(lesson, lesson.observer(method), shown)) - 1) / (len(shown) - 1)

    def in_words(ratio: float) -> str:
        return f"{ratio:.2f}" if ratio < GIVE_UP_RATIO else f"{GIVE_UP_RATIO:g} or more"

    paper, default = (
        float(np.median([steps_ratio(lesson, method) for lesson in lessons])) for method in METHODS
    )
    size = len(lessons[0].maze.free)
    return Comparison(
        "Fig. 3b",
        f"the observer's steps over the instructor's, from a demonstrated start, {size}x{size}",
        "slightly more than the instructor's 23 steps",
        f"median {in_words(paper)} (default method {in_words(default)})",
        agrees=1 <= paper <= 1.5,
        note="'Slightly more' is read as 1 to 1.5 times. The paper's observer acts at random where "
        "it has not babbled or seen a demonstration, so the maze's size matters.",
    )


def _intent_rows(lessons: list[Lesson]) -> list[Comparison]:
    """The paper infers intent on one of its training trajectories, and so do these rows."""
    always_right, first, last = {}, {}, {}
    for method in METHODS:
        runs = [_epochs(lesson.observer(method), lesson.demonstrations[0]) for lesson in lessons]
        always_right[method] = float(np.mean([not run.argmax(axis=1).any() for run in runs]))
        first[method], last[method] = np.mean([run[[0, -1], 0] for run in runs], axis=0).tolist()
    return [
        Comparison(
            "Fig. 3c, d",
            "the true goal leads in every epoch of a training trajectory",
            "yes, in one trajectory of 47 steps",
            f"in {always_right['paper']:.0%} of mazes "
            f"(default method {always_right['default']:.0%})",
            agrees=always_right["paper"] > 0.5,
        ),
        Comparison(
            "Fig. 3d",
            "the true goal's probability, in the first epoch and the last",
            "higher once the ambiguous section is passed",
            f"{first['paper']:.2f} and {last['paper']:.2f} "
            f"(default method {first['default']:.2f} and {last['default']:.2f})",
            agrees=last["paper"] > first["paper"],
        ),
    ]


def _new_start_rows(lessons: list[Lesson]) -> list[Comparison]:
    scores = run_experiment(lessons)
    paper, default = scores["paper"], scores["default"]
    return [
        Comparison(
            "Beyond Fig. 3b",
            "imitation from new starts, within twice the optimal steps",
            "not tested",
            f"{paper.imitation_success:.0%} (default method {default.imitation_success:.0%})",
        ),
        Comparison(
            "Beyond Fig. 3d",
            "the right goal at half of a new trajectory; chance is 33%",
            "not tested",
            f"{paper.intent_accuracy['50']:.0%} "
            f"(default method {default.intent_accuracy['50']:.0%})",
        ),
    ]
