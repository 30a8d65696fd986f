"""The events of a study, and the trials that they delimit."""

from collections.abc import Iterable
from dataclasses import dataclass, field

STUDY_START, STUDY_END = "study_start", "study_end"
TRIAL_START, TRIAL_END = "trial_start", "trial_end"
RECOGNIZED, LOOK, OVERRIDE, REFUSED = "recognized", "look", "override", "refused"
PAUSE, RESUME, NOTE = "pause", "resume", "note"

COMPLETED, UNFINISHED = "completed", "unfinished"

Point = tuple[float, float, float]
NOWHERE: Point = (0.0, 0.0, 0.0)


@dataclass(frozen=True, kw_only=True)
class Marker:
    """The fields of `StudyMarker.msg`."""

    time_s: float
    event: str
    participant: str = ""
    condition: str = ""
    trial: int = 0
    target: str = ""
    point: Point = NOWHERE
    dwell_s: float = 0.0
    detail: str = ""


@dataclass
class TrialRun:
    """One attempt at a trial: one that was paused is run again under the same number."""

    start: Marker
    end_s: float
    outcome: str = UNFINISHED
    markers: list[Marker] = field(default_factory=list)

    @property
    def start_s(self) -> float:
        return self.start.time_s


def trial_runs(markers: Iterable[Marker], end_s: float) -> list[TrialRun]:
    """A trial that a crash left open lasts until ``end_s``."""
    runs: list[TrialRun] = []
    for marker in markers:
        running = runs[-1] if runs and runs[-1].outcome == UNFINISHED else None
        if marker.event == TRIAL_START:
            if running:
                running.end_s = marker.time_s
            runs.append(TrialRun(marker, max(end_s, marker.time_s)))
        elif running and marker.event == TRIAL_END:
            running.end_s, running.outcome = marker.time_s, marker.detail
        elif running:
            running.markers.append(marker)
    return runs
