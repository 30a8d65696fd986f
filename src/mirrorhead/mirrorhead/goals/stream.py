"""Recognition in an endless stream: where a taught movement is under way, and when it has ended."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.arrays import Floats
from mirrorhead.goals.calibration import SPOTTING_HANDICAP
from mirrorhead.goals.expectations import Expectations
from mirrorhead.goals.recognition import Belief, Recognizer
from mirrorhead.goals.track import Track

# In the metric's positions, whose unit is the usual spread of a movement.
REST_RADIUS = 0.2
ARRIVED = 0.3
LONGEST_FIRST_STROKE = 1.8
# How long a completed movement waits for a longer one to overtake it.
CONFIRM_TICKS = 5
STIRRING_SCORE = 1.0
STRAIGHT = 0.9
# Most straight strokes of a head are looks. These scale a gesture's odds, early and late in one.
EARLY_STROKE_ODDS, LATE_STROKE_ODDS = 0.2, 0.002


@dataclass(frozen=True, slots=True)
class Reading:
    """``recognized`` names a goal in the one reading that completes its movement."""

    belief: Belief
    under_way: bool = False
    recognized: str | None = None


class _Course:
    """A movement since the last rest, as the places where it left the rest radius of the last."""

    def __init__(self, time_s: float, place: Floats) -> None:
        self.origin = self.place = place
        self.since_s = time_s
        self.length = 0.0

    @property
    def reach(self) -> float:
        return math.dist(self.place, self.origin)

    def add(self, time_s: float, place: Floats) -> None:
        if (step := math.dist(place, self.place)) > REST_RADIUS:
            self.place, self.since_s, self.length = place, time_s, self.length + step


class GoalStream:
    """A pause ends a movement, so two turns with a rest between them never make a gesture."""

    def __init__(self, expected: Expectations) -> None:
        self._expected = expected
        self._confirm_s = CONFIRM_TICKS * expected.metric.tick_s
        self._recognizer = Recognizer(expected, spotting=True)
        self._course = _Course(0.0, np.zeros(expected.ends.shape[1]))
        self.reset()

    def reset(self) -> None:
        """Forget the movement so far, as when it is another person's from now on."""
        self._time_s = -math.inf
        self._begin_anew(self._course.place)

    def _begin_anew(self, place: Floats) -> None:
        self._recognizer.reset()
        self._course = _Course(self._time_s, place)
        self._last = Reading(self._recognizer.belief)
        self._candidate: Belief | None = None
        self._announced: int | None = None
        self._peak, self._peak_s = 0.0, self._time_s

    def update(self, time_s: float, state: ArrayLike | None) -> Reading:
        """Take one sample. None or NaN is a dropped frame; a jump in time starts afresh."""
        expected, course = self._expected, self._course
        values = np.array(math.nan if state is None else state, float, ndmin=1)
        unseen_s = abs(time_s - self._time_s)
        if not math.isfinite(values.sum() + time_s):
            if unseen_s > expected.pause_s:
                return self._end_movement(course.place)
            return Reading(self._last.belief, self._last.under_way and unseen_s < self._confirm_s)
        if unseen_s > expected.pause_s:
            self._time_s = time_s
            return self._end_movement(
                expected.metric.positions(self._recognizer.checked(values)[0])
            )
        belief = self._recognizer.update(time_s, values)
        self._time_s, place = time_s, expected.metric.positions(values)
        course.add(time_s, place)
        if course.length and time_s - course.since_s >= expected.pause_s:
            return self._end_movement(place)
        self._last = self._judged(belief) if course.length else Reading(belief)
        return self._completed(belief) or self._last

    def _judged(self, belief: Belief) -> Reading:
        """A straight stroke may be a gesture's first, but not once it is long or has stopped."""
        course, stirring = self._course, belief.score > STIRRING_SCORE
        if (
            not self._expected.calibration.strokes_are_looks
            or course.reach < STRAIGHT * course.length
        ):
            return Reading(belief, stirring)
        early = (
            course.reach < LONGEST_FIRST_STROKE and self._time_s - course.since_s < self._confirm_s
        )
        known = (1 - belief.unknown) * (EARLY_STROKE_ODDS if early else LATE_STROKE_ODDS)
        return Reading(
            replace(belief, unknown=belief.unknown / (belief.unknown + known)), stirring and early
        )

    def _completed(self, belief: Belief) -> Reading | None:
        """A completed movement is announced once nothing longer is gaining on it."""
        # An old peak is let go of, or a movement that never rests could not be recognised again.
        faded = belief.score < self._peak / 2 and not self._candidate
        if belief.score > self._peak + 0.5 or faded:
            self._peak, self._peak_s = max(belief.score, 0.0), self._time_s
        waited_s = self._time_s - self._peak_s
        if belief.score > SPOTTING_HANDICAP:
            goal, score = self._recognizer.finished()
            least = self._candidate.score if self._candidate else SPOTTING_HANDICAP
            if score > max(least, (0.5 if goal == belief.best else 0.8) * self._peak):
                self._candidate = replace(belief, best=goal, score=score, progress=1.0)
        if (held := self._candidate) is None:
            self._announced = None if waited_s > 2 * self._confirm_s else self._announced
        elif belief.best != held.best and belief.score > 1.5 * held.score:
            self._candidate = None
        elif waited_s >= self._confirm_s:
            self._candidate, self._peak, self._peak_s = None, 0.0, self._time_s
            self._recognizer.reset()
            return Reading(held, True, self._announce(held.best))
        return None

    def _end_movement(self, place: Floats) -> Reading:
        belief = self._candidate or self._last.belief
        goal = belief.best if self._candidate else self._arrival(belief)
        reading = Reading(belief, recognized=None if goal is None else self._announce(goal))
        self._begin_anew(place)
        return reading

    def _arrival(self, belief: Belief) -> int | None:
        """Goals that are places are reached by coming to rest there, by whatever way."""
        goal = int(belief.given_known.argmax())
        is_place = self._expected.calibration.end_point_weight > 0.5
        there = self._recognizer.approach.distances[goal] < ARRIVED
        return goal if is_place and there and self._course.reach > 3 * ARRIVED else None

    def _announce(self, goal: int) -> str | None:
        """A nod that goes on for longer than was taught is still one nod."""
        repeated, self._announced = goal == self._announced, goal
        return None if repeated else self._expected.goals[goal]


def replay(expected: Expectations, recording: Track) -> Iterator[tuple[float, Reading]]:
    """A reading for each sample, and one for the recording's end."""
    stream = GoalStream(expected)
    for time_s, state in zip(recording.times_s.tolist(), recording.states, strict=True):
        yield time_s, stream.update(time_s, state)
    yield time_s, stream.update(time_s + 2 * expected.pause_s, None)
