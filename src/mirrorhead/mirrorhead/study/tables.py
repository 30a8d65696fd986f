"""The tidy tables of an export. docs/recordings.md defines each column."""

import bisect
import csv
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from mirrorhead.files.atomic import replacing
from mirrorhead.files.spreadsheet import as_text_cell
from mirrorhead.study.coding import Coding, TrialSummary
from mirrorhead.study.markers import TrialRun

PLACE = ("participant", "condition", "trial")
SPAN = ("onset_s", "offset_s", "duration_s", "onset_utc", "offset_utc")
LOOK = ("agent", "target", "confidence", "onset_seen", "offset_seen")
EPISODE = ("kind", "target", "leader", "latency_s", "latency_seen", "seen")
FIRST_JOINT = ("leader", "latency_s", "latency_seen")
TRIAL = (
    "overridden",
    "person_target",
    "robot_target",
    "mutual_gaze_s",
    "joint_attention_s",
    "untracked_s",
)
COLUMNS = {
    "looks.csv": (*PLACE, *SPAN, *LOOK),
    "episodes.csv": (*PLACE, *SPAN, *EPISODE),
    "gaps.csv": (*PLACE, *SPAN, "cause"),
    "trials.csv": (*PLACE, *SPAN, "policy", "target", "outcome", *TRIAL, "joined", *FIRST_JOINT),
    "events.csv": (*PLACE, "time_s", "time_utc", "event", "target", "detail"),
}


class Tables:
    def __init__(self, coding: Coding) -> None:
        self._coding, self._participant = coding, coding.session.participant
        self._runs = [trial.run for trial in coding.trials]
        self._starts_s = [run.start_s for run in self._runs]
        ros_s, unix_s = coding.session.utc.T
        self._ros_s, self._utc_ahead_s = np.ascontiguousarray(ros_s), unix_s - ros_s

    def write(self, folder: Path) -> None:
        coding = self._coding
        looks = sorted(coding.person + coding.robot, key=lambda look: look.onset_s)
        tables = {
            "looks.csv": self._spans(looks, LOOK),
            "episodes.csv": self._spans(coding.episodes, EPISODE),
            "gaps.csv": self._spans(coding.gaps, ("cause",)),
            "trials.csv": map(self._trial, coding.trials),
            "events.csv": self._events(),
        }
        for name, rows in tables.items():
            with (
                replacing(folder / name) as scratch,
                scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
            ):
                writer = csv.writer(file, lineterminator="\n")
                writer.writerow(COLUMNS[name])
                writer.writerows([_cell(value) for value in row] for row in rows)

    def _spans(self, spans: Iterable[Any], fields: Iterable[str]) -> Iterator[list[Any]]:
        for span in spans:
            place = self._place(self._run_at(span.onset_s))
            yield [
                *place,
                *self._times(span.onset_s, span.offset_s),
                *(getattr(span, name) for name in fields),
            ]

    def _trial(self, trial: TrialSummary) -> list[Any]:
        run = trial.run
        return [
            *self._place(run),
            *self._times(run.start_s, run.end_s),
            *(run.start.detail, run.start.target, run.outcome),
            *(getattr(trial, name) for name in TRIAL),
            trial.joint is not None,
            *(getattr(trial.joint, name, None) for name in FIRST_JOINT),
        ]

    def _events(self) -> Iterator[list[Any]]:
        for m in sorted(self._coding.session.markers, key=lambda marker: marker.time_s):
            place = self._participant or m.participant, m.condition, m.trial or None
            yield [*place, m.time_s, self._utc(m.time_s), m.event, m.target, m.detail]

    def _run_at(self, time_s: float) -> TrialRun | None:
        index = bisect.bisect_right(self._starts_s, time_s) - 1
        return self._runs[index] if index >= 0 and time_s < self._runs[index].end_s else None

    def _place(self, run: TrialRun | None) -> tuple[Any, ...]:
        if run is None:
            return self._participant, None, None
        return self._participant or run.start.participant, run.start.condition, run.start.trial

    def _times(self, onset_s: float, offset_s: float) -> tuple[Any, ...]:
        return (
            onset_s,
            offset_s,
            round(offset_s, 3) - round(onset_s, 3),
            self._utc(onset_s),
            self._utc(offset_s),
        )

    def _utc(self, time_s: float) -> str:
        if not len(self._ros_s):
            return ""
        near = slice(max((index := int(self._ros_s.searchsorted(time_s))) - 1, 0), index + 1)
        unix_s = time_s + float(np.interp(time_s, self._ros_s[near], self._utc_ahead_s[near]))
        moment = datetime.fromtimestamp(round(unix_s, 3), UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text_cell(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return f"{value:.3f}" if isinstance(value, float) else value
