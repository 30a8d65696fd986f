"""The report's charts, as SVG images in which all text is drawn, not written."""

import base64
import io

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_sim.stage import Stage
from mirrorhead_sim.trials import Trial
from mirrorhead_sim.world import target_colour

# The page puts its time cursor between these shares of the chart's width.
PLOT_LEFT, PLOT_RIGHT = 0.1, 0.99
MAX_ROWS = 12
GAP_S = 0.2
PLAIN_TEXT = {"text.parse_math": False}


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


def _data_url(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
