"""Drawing mazes, trajectories and inferred intent."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mirrorhead.arrays import Floats
from mirrorhead.files.atomic import replacing
from mirrorhead.imitation.maze.experiment import GIVE_UP_RATIO
from mirrorhead.imitation.maze.layout import MOVES, Maze
from mirrorhead.imitation.maze.lesson import Lesson, infer_intent
from mirrorhead.imitation.observer import METHODS

GOAL_COLOURS = ("#0072b2", "#e69f00", "#009e73")
OBSERVER_COLOUR = "#cc3377"
TITLES = {"paper": "The paper's method", "default": "The default method"}


def draw_maze(axes: Axes, maze: Maze, goals: Sequence[int], title: str) -> None:
    axes.imshow(maze.free, cmap="gray", vmin=-1.2, vmax=1)
    if maze.free.all():
        states, moves = np.nonzero(maze.walls)
        middles, along = maze.cells[states, ::-1] + MOVES[moves, ::-1] / 2, MOVES[moves] / 2
        walls = list(np.stack([middles - along, middles + along], axis=1))
        width = min(2.0, 30 / max(maze.free.shape))
        axes.add_collection(LineCollection(walls, colors="k", lw=width, capstyle="projecting"))
    for number, (goal, colour) in enumerate(zip(goals, GOAL_COLOURS, strict=True), 1):
        disc = {"boxstyle": "circle,pad=0.2", "color": colour}
        row, column = maze.cells[goal]
        axes.text(column, row, str(number), color="w", ha="center", va="center", bbox=disc, size=9)
    axes.set(title=title, xticks=[], yticks=[])


def draw_path(
    axes: Axes, maze: Maze, path: Sequence[int], *, aside: float = 0.0, **style: Any
) -> None:
    """A square marks the start. The line drifts a little, so that steps back stay visible."""
    drift = aside + np.linspace(-0.1, 0.1, len(path))[:, None]
    rows, columns = (maze.cells[np.asarray(path)] + drift).T
    axes.plot(columns, rows, marker="s", markevery=[0], lw=1.4, **style)


def draw_imitation(
    axes: Axes, lesson: Lesson, shown: Sequence[int], copied: Sequence[int], title: str
) -> None:
    draw_maze(axes, lesson.maze, lesson.goals, title)
    label = f"observer: {len(copied) - 1} steps" + ("" if copied[-1] == shown[-1] else ", gave up")
    draw_path(axes, lesson.maze, copied, aside=0.14, color=OBSERVER_COLOUR, label=label)
    label = f"instructor: {len(shown) - 1} steps"
    draw_path(axes, lesson.maze, shown, aside=-0.14, color="0.2", label=label)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)


def draw_intent(axes: Axes, posteriors: Floats, true: int, title: str, unit: str = "step") -> None:
    steps = np.arange(1, len(posteriors) + 1)
    marker = "o" if len(steps) < 20 else None
    for index, colour in enumerate(GOAL_COLOURS):
        label = f"goal {index + 1}" + (" (true)" if index == true else "")
        axes.plot(steps, posteriors[:, index], marker=marker, color=colour, label=label)
    axes.set(title=title, xlabel=unit, ylabel="probability", ylim=(-0.03, 1.03))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()


def lesson_picture(lesson: Lesson) -> Figure:
    """The demonstrations, and what each method makes of one new start."""
    figure = Figure(figsize=(13, 8.5), layout="constrained")
    axes = figure.subplot_mosaic(
        [["shown", *METHODS], ["new", *(f"{method} intent" for method in METHODS)]]
    )
    draw_maze(axes["shown"], lesson.maze, lesson.goals, "The four demonstrations")
    for number, path in enumerate(lesson.demonstrations):
        colour = GOAL_COLOURS[lesson.goals.index(path[-1])]
        draw_path(axes["shown"], lesson.maze, path, aside=0.12 * (number - 1.5), color=colour)
    goal = lesson.goals[0]
    optimum = lesson.plans[goal].steps
    start = max((lesson.new_start() for _ in range(5)), key=lambda state: optimum[state])
    path = lesson.demonstrate(start, goal)
    draw_maze(axes["new"], lesson.maze, lesson.goals, "The instructor, from a new start")
    draw_path(axes["new"], lesson.maze, path, color="0.2")
    for method in METHODS:
        observer = lesson.observer(method)
        copied = lesson.imitate(observer, start, goal, GIVE_UP_RATIO * optimum[start])
        draw_imitation(axes[method], lesson, path, copied, f"{TITLES[method]}: imitation")
        title = f"{TITLES[method]}: intent"
        draw_intent(axes[f"{method} intent"], infer_intent(observer, path), 0, title)
    return figure


def save_picture(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)
