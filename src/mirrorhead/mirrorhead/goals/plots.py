"""Pictures of what was learned and of how it is recognised."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from mirrorhead.files.atomic import replacing
from mirrorhead.goals.network import logistic
from mirrorhead.goals.recognition import Recognizer
from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.stream import replay
from mirrorhead.goals.track import Track

MAX_PANELS = 24
MAX_LINES = 6
# Users' names are text, never formulas.
STYLE: Any = {"text.parse_math": False, "font.size": 9}


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)


@rc_context(STYLE)
def plot_goals(model: Repertoire, goals: Sequence[str], path: Path) -> None:
    """Each goal's demonstrations and generated movement, and the first goal's PB plane."""
    shown = goals[: MAX_PANELS - 1]
    figure, panels = _grid(len(shown) + 1)
    unit = math.degrees(1) if model.preset else 1
    for goal, axes in zip(shown, panels, strict=False):
        lines: list[tuple[Track, Any]] = [
            (d.track, {"lw": 0.7, "alpha": 0.5}) for d in model.taught[goal].kept
        ]
        for track, style in [*lines, (model.generate(goal), {"lw": 2})]:
            axes.set_prop_cycle(None)
            drawn = axes.plot(track.times_s, unit * track.states[:, :MAX_LINES], **style)
        axes.set(title=goal, xlabel="t")
    panels[0].legend(drawn, model.features[:MAX_LINES], fontsize=7)
    draw_pb_plane(panels[-1], model, model.usual_way(goals[0])[0])
    figure.suptitle(f"Demonstrations (thin) and the network's output (bold){_part(shown, goals)}")
    save(figure, path)


def draw_pb_plane(axes: Any, model: Repertoire, network: int) -> None:
    ways = model.networks[network].ways
    for index, goal in enumerate(dict.fromkeys(way.goal for way in ways)):
        points = np.array([logistic(way.u) for way in ways if way.goal == goal])
        axes.scatter(*points.T, color=f"C{index}", s=18)
        axes.annotate(goal, points[0], xytext=(3, 3), textcoords="offset points", color=f"C{index}")
    axes.set(title=f"PB plane of network {network}", xlim=(0, 1), ylim=(0, 1))


@rc_context(STYLE)
def plot_recognition(
    model: Repertoire, tracks: Mapping[str, Track], path: Path, *, stream: bool, end_points: bool
) -> None:
    """The posterior over time: the goals that were ever likely, and "unknown"."""
    names = list(tracks)[:MAX_PANELS]
    figure, panels = _grid(len(names))
    recognizer = Recognizer(model.expectations, end_points=end_points)
    for name, axes in zip(names, panels, strict=True):
        track = tracks[name]
        recognizer.reset()
        if stream:
            beliefs = [r.belief for _, r in replay(model.expectations, track)][: len(track)]
        else:
            beliefs = list(map(recognizer.update, track.times_s, track.states))
        posterior = np.array([belief.probabilities for belief in beliefs])
        likeliest = np.argsort(-posterior.sum(axis=0))[:4]
        lines = [axes.plot(track.times_s, posterior[:, g], color=f"C{g}")[0] for g in likeliest]
        lines += axes.plot(track.times_s, [belief.unknown for belief in beliefs], "k:")
        axes.legend(lines, [*(model.goals[g] for g in likeliest), "unknown"], fontsize=7)
        axes.set(title=name, xlabel="t", ylim=(-0.03, 1.03))
    figure.suptitle(f"Probability of each goal{_part(names, list(tracks))}")
    save(figure, path)


def _grid(count: int) -> tuple[Figure, list[Any]]:
    columns = min(math.ceil(math.sqrt(1.5 * count)), count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(max(2.8 * columns, 7), max(2.3 * rows, 3.2)), layout="tight")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def _part(shown: Sequence[str], every: Sequence[str]) -> str:
    return f": the first {len(shown)} of {len(every)}" if len(shown) < len(every) else ""
