"""The report's charts, as SVG images in which all text is drawn, not written."""

import base64
import io
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_sim.lesson import Lesson
from mirrorhead_sim.stage import Stage
from mirrorhead_sim.trials import Trial
from mirrorhead_sim.world import target_colour

# The page puts its time cursor between these shares of the chart's width.
PLOT_LEFT, PLOT_RIGHT = 0.1, 0.99
MAX_ROWS = 12
GAP_S = 0.2
PLAIN_TEXT: Any = {"text.parse_math": False}


@mpl.rc_context(PLAIN_TEXT)
def probability_chart(stage: Stage, trials: list[Trial], start_s: float, end_s: float) -> str:
    intents = [m for m in stage.intents if start_s <= seconds_from_stamp(m.header.stamp) <= end_s]
    times_s = [seconds_from_stamp(message.header.stamp) for message in intents]
    rows = [dict(zip(message.names, message.probabilities, strict=True)) for message in intents]
    colours = {name: target_colour(name, index) for index, name in enumerate(stage.scene.targets)}
    colours |= {ROBOT: (0.55, 0.55, 0.55), ELSEWHERE: (0.1, 0.1, 0.1)}
    curves = {name: np.array([row.get(name, 0.0) for row in rows]) for name in colours}
    likeliest = sorted(curves, key=lambda name: -curves[name].max(initial=0))[:MAX_ROWS]
    shown = [name for name in curves if name in likeliest]

    figure = Figure(figsize=(12, 0.9 + 0.27 * len(shown)))
    axes = figure.add_axes((PLOT_LEFT, 0.15, PLOT_RIGHT - PLOT_LEFT, 0.77))
    # Nothing is drawn across the gaps in which the robot does not see the face.
    seen = np.diff(times_s, prepend=-np.inf) < GAP_S
    for row, name in enumerate(shown):
        axes.axhline(-row, color="0.85", lw=0.6)
        axes.fill_between(times_s, -row, 0.9 * curves[name] - row, seen, color=colours[name], lw=0)
    for trial in trials:
        if trial.start_s < end_s:
            axes.axvspan(trial.start_s, trial.turn_end_s, color="0.5", alpha=0.15, lw=0)
            axes.text(trial.start_s, 1.1, trial.target[:16], fontsize=9)
    axes.set(xlim=(start_s, end_s), ylim=(0.9 - len(shown), 1), xlabel="simulated time (s)")
    axes.set_yticks(0.4 - np.arange(len(shown)), [name[:16] for name in shown])
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    return _data_url(figure)


@mpl.rc_context(PLAIN_TEXT)
def lesson_chart(lesson: Lesson) -> str:
    figure = Figure(figsize=(12, 3.4), layout="constrained")
    paths, posterior, plane = figure.subplots(1, 3)
    for number, path in enumerate(lesson.demonstrations):
        paths.plot(*np.degrees(path).T, color="0.7", label=None if number else "demonstrations")
    for drawn, label in ((lesson.repeat, "done again"), (lesson.performed, "the robot's head")):
        if drawn is not None:
            paths.plot(*np.degrees(drawn).T, lw=2, label=label)
    paths.set(title="The movements", xlabel="yaw (°)", ylabel="pitch (°)")
    paths.set_aspect("equal", "datalim")
    paths.invert_yaxis()

    readings = lesson.readings
    times_s = [seconds_from_stamp(reading.header.stamp) for reading in readings]
    for column, name in enumerate(readings[0].names):
        posterior.plot(times_s, [reading.probabilities[column] for reading in readings], label=name)
    posterior.plot(times_s, [reading.unknown for reading in readings], "0.6", label="unknown")
    posterior.set(title="Recognition", xlabel="simulated time (s)", ylabel="probability")

    # PB vectors can be compared only within one network.
    network = next(goal.network for goal in lesson.known if goal.name == lesson.taught)
    seen = np.array([r.pb[:2] for r in readings if r.unknown < 0.5 and r.network == network])
    if seen.size:
        plane.plot(*seen.T, ".-", lw=0.5, label="while it was done again")
    for goal in lesson.known:
        if goal.network == network:
            plane.plot(*goal.pb[:2], "k*", ms=11)
            plane.annotate(goal.name, goal.pb[:2], xytext=(7, 5), textcoords="offset points")
    plane.set(title="The PB plane", xlabel="PB 1", ylabel="PB 2", xlim=(0, 1), ylim=(0, 1))
    for axes in (paths, posterior, plane):
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize=8)
    return _data_url(figure)


def _data_url(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
