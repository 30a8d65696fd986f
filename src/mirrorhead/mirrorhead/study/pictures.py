"""The timeline of a session, and the comparison of its conditions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.files.atomic import replacing
from mirrorhead.study.coding import Coding, TrialSummary
from mirrorhead.study.looks import PERSON
from mirrorhead.study.markers import COMPLETED

ROW_S = 40.0
MAX_ROWS = 8
MAX_LABELS_IN_A_ROW = 12
MAX_CONDITIONS = 30
LANES = ("trial", "person", "robot", "together")
TARGET_COLOURS = (
    "#D55E00",
    "#0072B2",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
    "#882255",
    "#999933",
    "#332288",
)
FIXED_COLOURS = {
    "each other": "#555555",
    ELSEWHERE: "#C9B8A0",
    "other targets": "#000000",
    "not tracked": "#E6E6E6",
}
TRIAL_COLOURS = ("#DCE6F2", "#F2E6DC")
# A dollar sign in a name is no formula.
STYLE: Any = {"text.parse_math": False, "font.size": 9}


@matplotlib.rc_context(STYLE)
def draw_timeline(coding: Coding, path: Path) -> None:
    start_s, end_s = coding.session.span_s
    rows = min(max(math.ceil((end_s - start_s) / ROW_S), 1), MAX_ROWS)
    row_s = max((end_s - start_s) / rows, 1.0)
    colours = _colours(coding)
    bars = [
        *(
            (0, t.run.start_s, t.run.end_s, TRIAL_COLOURS[i % 2])
            for i, t in enumerate(coding.trials)
        ),
        *((1, gap.onset_s, gap.offset_s, colours["not tracked"]) for gap in coding.gaps),
        *(
            (
                lane,
                span.onset_s,
                span.offset_s,
                colours.get(_shown(span.target), colours["other targets"]),
            )
            for lane, spans in enumerate[Any]((coding.person, coding.robot, coding.episodes), 1)
            for span in spans
        ),
    ]
    lanes = np.array([bar[0] for bar in bars])
    times_s = np.array([bar[1:3] for bar in bars]).reshape(-1, 2) - start_s
    fills = np.array([bar[3] for bar in bars])
    height_in = 1.45 * rows + 1.1
    figure = Figure(figsize=(12, height_in))
    figure.subplots_adjust(0.07, 0.5 / height_in, 0.985, 1 - 0.75 / height_in, hspace=0.3)
    for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
        left_s, right_s = row * row_s, (row + 1) * row_s
        inside = (times_s[:, 1] > left_s) & (times_s[:, 0] < right_s)
        x, y = times_s[inside][:, [0, 0, 1, 1]], lanes[inside, None] + [-0.4, 0.4, 0.4, -0.4]
        axes.add_collection(
            PolyCollection(np.stack([x, y], -1), facecolors=fills[inside], linewidths=0)
        )
        axes.set(xlim=(left_s, right_s), ylim=(3.5, -0.5), yticks=range(4), yticklabels=LANES)
        _label_trials(
            axes, [t for t in coding.trials if left_s <= t.run.start_s - start_s < right_s], start_s
        )
    axes.set_xlabel(f"seconds since the start, at {start_s:.3f} s")
    used = {name: colour for name, colour in colours.items() if colour in fills}
    handles = [Patch(color=colour) for colour in used.values()]
    figure.legend(
        handles, [f" {name}" for name in used], loc="upper center", ncols=7, frameon=False
    )
    _save(figure, path)


@matplotlib.rc_context(STYLE)
def draw_conditions(coding: Coding, path: Path) -> None:
    """A dot for each trial that was completed without an override, and a bar at the median."""
    by_condition: dict[str, list[TrialSummary]] = defaultdict(list)
    for trial in coding.trials:
        if trial.run.outcome == COMPLETED and not trial.overridden:
            by_condition[trial.run.start.condition].append(trial)
    names = sorted(by_condition)[:MAX_CONDITIONS]
    measures = {
        "latency of joint attention (s)": lambda t: t.joint.latency_s if t.joint else None,
        "joint attention (s a trial)": lambda t: t.joint_attention_s,
        "mutual gaze (s a trial)": lambda t: t.mutual_gaze_s,
    }
    figure = Figure(figsize=(11, 1.3 + 0.55 * len(names)), layout="constrained")
    for axes, (title, measure) in zip(
        figure.subplots(1, 3, sharey=True), measures.items(), strict=True
    ):
        for place, name in enumerate(names):
            if values := [v for v in map(measure, by_condition[name]) if v is not None]:
                spread = np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]
                axes.plot(
                    values, place + spread, "o", color=TARGET_COLOURS[1], alpha=0.6, clip_on=False
                )
                axes.vlines(float(np.median(values)), place - 0.3, place + 0.3, "black")
        axes.set_yticks(
            range(len(names)), [f"{name} ({len(by_condition[name])})" for name in names]
        )
        axes.set(xlabel=title, xlim=(0, None), ylim=(max(len(names), 1) - 0.5, -0.5))
    _save(figure, path)


def _colours(coding: Coding) -> dict[str, str]:
    counts = Counter(_shown(look.target) for look in coding.person + coding.robot)
    listed = [name for _, scene in coding.session.scenes for name in scene.targets]
    names = list(dict.fromkeys(listed))
    if len(names) > len(TARGET_COLOURS):
        names.sort(key=lambda name: -counts[name])
    return dict(zip(names, TARGET_COLOURS, strict=False)) | FIXED_COLOURS


def _shown(target: str) -> str:
    return "each other" if target in (ROBOT, PERSON, "") else target


def _label_trials(axes: Axes, trials: Iterable[TrialSummary], start_s: float) -> None:
    runs = [trial.run for trial in trials]
    for run in runs if len(runs) <= MAX_LABELS_IN_A_ROW else ():
        label = f" {run.start.trial} {run.start.condition}"
        axes.text(run.start_s - start_s, 0, label, va="center", clip_on=True)


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)
