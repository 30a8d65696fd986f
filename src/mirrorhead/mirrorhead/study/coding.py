"""Everything that is coded from one session."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.study.episodes import JOINT_ATTENTION, MUTUAL_GAZE, Episode, bridged, find_episodes
from mirrorhead.study.gaps import Gap, find_gaps
from mirrorhead.study.looks import PERSON, Look
from mirrorhead.study.markers import OVERRIDE, TrialRun, trial_runs
from mirrorhead.study.person_looks import person_looks
from mirrorhead.study.robot_looks import robot_looks
from mirrorhead.study.session import Session

SpanT = TypeVar("SpanT", Look, Episode, Gap)


@dataclass(frozen=True, kw_only=True)
class TrialSummary:
    """The targets are those of each side's first look at an object that began in the trial."""

    run: TrialRun
    overridden: bool
    person_target: str
    robot_target: str
    joint: Episode | None  # the first episode of joint attention that began in the trial
    mutual_gaze_s: float
    joint_attention_s: float
    untracked_s: float


@dataclass(frozen=True)
class Coding:
    session: Session
    person: list[Look]
    robot: list[Look]
    gaps: list[Gap]
    episodes: list[Episode]
    trials: list[TrialSummary]

    @classmethod
    def of(cls, session: Session) -> Self:
        robot = robot_looks(session)
        gaps = find_gaps(session, robot)
        person = bridged(person_looks(session), gaps)
        episodes = find_episodes(person, robot, gaps)
        at_objects = [
            _Spans([look for look in looks if look.target not in (PERSON, ROBOT, ELSEWHERE)])
            for looks in (person, robot)
        ]
        mutual, joint = (
            _Spans([e for e in episodes if e.kind == kind])
            for kind in (MUTUAL_GAZE, JOINT_ATTENTION)
        )
        untracked, trials = _Spans(gaps), []
        for run in trial_runs(session.markers, session.span_s[1]):
            theirs, its = (looks.first_in(run) for looks in at_objects)
            summary = TrialSummary(
                run=run,
                overridden=any(marker.event == OVERRIDE for marker in run.markers),
                person_target=theirs.target if theirs else "",
                robot_target=its.target if its else "",
                joint=joint.first_in(run),
                mutual_gaze_s=mutual.time_in(run),
                joint_attention_s=joint.time_in(run),
                untracked_s=untracked.time_in(run),
            )
            trials.append(summary)
        return cls(session, person, robot, gaps, episodes, trials)


class _Spans(Generic[SpanT]):
    """In order of time, and without overlap."""

    def __init__(self, spans: Sequence[SpanT]) -> None:
        self._spans: Sequence[SpanT] = spans
        self._onsets_s: list[float] = [span.onset_s for span in spans]

    def first_in(self, run: TrialRun) -> SpanT | None:
        first, end = self._range(run)
        return self._spans[first] if first < end else None

    def time_in(self, run: TrialRun) -> float:
        first, end = self._range(run)
        spans = self._spans[max(first - 1, 0) : end]
        return sum(
            (max(min(s.offset_s, run.end_s) - max(s.onset_s, run.start_s), 0.0) for s in spans), 0.0
        )

    def _range(self, run: TrialRun) -> tuple[int, int]:
        return bisect.bisect_left(self._onsets_s, run.start_s), bisect.bisect_left(
            self._onsets_s, run.end_s
        )
