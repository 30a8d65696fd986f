"""Working memory: the recent states, kept so that they can be learned once a goal is reached."""

import math
from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.track import Track
from mirrorhead.imitation.segmentation import find_rests

MAX_SAMPLES = 3000
PAUSE_S = 0.6
# A rest is noticed only once the state has left it, so a movement begins a little before that.
LEAD_S = 0.12


class WorkingMemory:
    """Holds the last ``span_s`` seconds. States that come very fast are thinned out.

    Args:
        rest_radius: The state rests while it stays within this. None takes it from the states'
            own noise and range.
    """

    def __init__(self, span_s: float = 30.0, *, rest_radius: float | None = None) -> None:
        self._span_s, self._rest_radius = span_s, rest_radius
        self._samples: deque[tuple[float, Floats]] = deque()

    def add(self, time_s: float, state: ArrayLike) -> None:
        values, samples = np.array(state, dtype=float, ndmin=1), self._samples
        if not math.isfinite(values.sum() + time_s):
            return
        if samples and (time_s < samples[-1][0] or values.shape != samples[-1][1].shape):
            samples.clear()
        if not samples or time_s - samples[-1][0] >= self._span_s / MAX_SAMPLES:
            samples.append((time_s, values))
        self.forget_before(time_s - self._span_s)

    def forget_before(self, time_s: float) -> None:
        while self._samples and self._samples[0][0] < time_s:
            self._samples.popleft()

    def recall(self) -> Track:
        if not self._samples:
            raise MirrorheadError("working memory is empty")
        return Track(*zip(*self._samples, strict=True))

    def goal_reached(self, goal: str, repertoire: Repertoire) -> Repertoire:
        """Return ``repertoire`` with the latest movement learned as another way to ``goal``."""
        movements = self._movements()[0]
        known = repertoire.taught[goal].kept if goal in repertoire.taught else ()
        if not movements:
            raise MirrorheadError(f"nothing has moved in the last {self._span_s:g} s")
        self._samples.clear()
        return repertoire.teach(goal, [*(shown.track for shown in known), movements[-1][0]])

    def take_movement(self) -> Track | None:
        """The oldest movement from one rest to another, which is then forgotten."""
        for movement, between_rests in self._movements()[0]:
            if between_rests:
                self.forget_before(movement.times_s[-1] - 2 * LEAD_S)
                return movement
        return None

    @property
    def moving(self) -> bool:
        return not self._movements()[1]

    def _movements(self) -> tuple[list[tuple[Track, bool]], bool]:
        """Each movement, with whether rests enclose it; and whether the state rests now."""
        if len(self._samples) < 3:
            return [], True
        past = self.recall()
        times = past.times_s
        radius = self._rest_radius or _natural_radius(past.states)
        rests = find_rests(times, past.states, radius=radius, min_duration_s=PAUSE_S)
        starts = [times[0], *(rest.end_s for rest in rests)]
        ends = [*(rest.start_s for rest in rests), times[-1]]
        movements = []
        for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
            inside = (times >= start - LEAD_S) & (times <= end + LEAD_S)
            if end > start and inside.sum() >= 3:
                movements.append(
                    (Track(times[inside], past.states[inside]), 0 < index < len(rests))
                )
        return movements, bool(rests) and rests[-1].end_s == times[-1]


def _natural_radius(states: Floats) -> float:
    noise = np.median(np.abs(np.diff(states, 2, axis=0)), axis=0) / 1.65
    extent = float(np.linalg.norm(np.ptp(states, axis=0)))
    # A state that never rests has no noise to measure, only curvature.
    return max(min(5 * float(np.linalg.norm(noise)), extent), 0.04 * extent, 1e-12)
