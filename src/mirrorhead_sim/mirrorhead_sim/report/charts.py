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
PLOT_LEFT, PLOT_RIGHT = 0.05, 0.88
LEGEND_ENTRIES = 10
PLAIN_TEXT = {"text.parse_math": False}


@mpl.rc_context(PLAIN_TEXT)
def probability_chart(stage: Stage, trials: list[Trial], start_s: float, end_s: float) -> str:
    intents = [m for m in stage.intents if start_s <= seconds_from_stamp(m.header.stamp) <= end_s]
    times_s = [seconds_from_stamp(message.header.stamp) for message in intents]
    rows = [dict(zip(message.names, message.probabilities, strict=True)) for message in intents]
    colours = {name: target_colour(name, index) for index, name in enumerate(stage.scene.targets)}
    colours |= {ROBOT: (0.7, 0.7, 0.7), ELSEWHERE: (0.1, 0.1, 0.1)}
    curves = {name: np.array([row.get(name, 0.0) for row in rows]) for name in colours}
    likeliest = sorted(curves, key=lambda name: -curves[name].max(initial=0))[:LEGEND_ENTRIES]
    shown = [name for name in curves if name in likeliest]

    figure = Figure(figsize=(12, 2.5))
    axes = figure.add_axes((PLOT_LEFT, 0.18, PLOT_RIGHT - PLOT_LEFT, 0.7))
    lines = [axes.plot(times_s, curves[name], color=colours[name], lw=1.5)[0] for name in shown]
    for trial in trials:
        if trial.start_s < end_s:
            axes.axvspan(
                trial.start_s, trial.turn_end_s, color=colours[trial.target], alpha=0.18, lw=0
            )
            axes.text(trial.start_s, 1.06, trial.target[:16], fontsize=9)
    axes.set(
        xlim=(start_s, end_s), ylim=(0, 1.03), xlabel="simulated time (s)", ylabel="probability"
    )
    axes.spines[["top", "right"]].set_visible(False)
    labels = [name[:16] for name in shown]
    axes.legend(
        lines, labels, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=9
    )
    return _data_url(figure)


def _data_url(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
