"""Writes report.json and the self-contained report.html."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2

from mirrorhead.files.atomic import write_text
from mirrorhead.heads.description import HeadDescription
from mirrorhead_sim.lesson import Lesson
from mirrorhead_sim.report import charts
from mirrorhead_sim.report.animation import Animation
from mirrorhead_sim.stage import Stage
from mirrorhead_sim.trials import Trial


def write_report(
    folder: Path,
    stage: Stage,
    head: HeadDescription,
    seed: int,
    trials: list[Trial],
    lesson: Lesson,
    summary: Mapping[str, Any],
) -> None:
    run = {"seed": seed, "head_share": stage.instructor.head_share}
    rows = [asdict(trial) | {"right": trial.right} for trial in trials]
    gesture = {
        "taught": lesson.taught,
        "recognized": lesson.recognized,
        "performed": lesson.performed is not None,
    }
    report = {"trials": rows, "gesture": gesture, "summary": summary, **run}
    write_text(folder / "report.json", json.dumps(report, indent=1, allow_nan=False) + "\n")

    charted_s = [t for t in stage.film.frames["left"] if t <= trials[-1].end_s]
    span_s = charted_s[0], charted_s[-1]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("report.html.j2").render(
        **run,
        trials=trials,
        figure=_figure,
        headline=headline(trials, lesson, summary),
        pictures=Animation(stage, head).pictures(),
        chart=charts.probability_chart(stage, trials, *span_s),
        span=span_s,
        lesson=lesson,
        lesson_chart=charts.lesson_chart(lesson) if lesson.readings else None,
        plot=(charts.PLOT_LEFT, charts.PLOT_RIGHT),
    )
    write_text(folder / "report.html", page)


def headline(
    trials: list[Trial], lesson: Lesson, summary: Mapping[str, Any]
) -> list[tuple[str, str]]:
    return [
        ("right target", f"{sum(trial.right for trial in trials)} of {len(trials)}"),
        ("mean pointing error", _figure(summary["mean_pointing_error_deg"], "{:.1f}°")),
        ("mean gaze error", _figure(summary["mean_gaze_error_deg"], "{:.1f}°")),
        ("median lag", _figure(summary["median_lag_s"], "{:.2f} s")),
        ("taught gesture", lesson.outcome),
        ("real-time factor", f"{summary['real_time_factor']:.2f}"),
        ("dropped frames", f"{summary['dropped_frames']} of {summary['frames']}"),
    ]


def _figure(value: float | None, pattern: str) -> str:
    return "none" if value is None else pattern.format(value)
