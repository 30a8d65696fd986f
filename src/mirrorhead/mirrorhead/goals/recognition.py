"""Recognition of one movement as it unfolds, sample by sample."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.goals.calibration import SPOTTING_HANDICAP, tempering
from mirrorhead.goals.evidence import Approach, posterior
from mirrorhead.goals.expectations import Expectations
from mirrorhead.goals.matching import Alignments, Background
from mirrorhead.goals.metric import Ticker
from mirrorhead.goals.track import Track

# Evidence is tempered by the number of ticks, up to this many.
MOST_TICKS = 60
COMPLETE = 0.87


@dataclass(slots=True, kw_only=True)
class Belief:
    """What the samples so far say.

    Attributes:
        given_known: The posterior over the goals, given that it is one of them.
        unknown: The probability that it is none of them.
        best: The goal of the way that matches best, to which the remaining fields belong.
        score: That way's log likelihood ratio against an unknown movement.
        progress: The share of it that has been seen.
        pb: Its PB vector, refined towards what was seen, in the PB plane of ``network``.
    """

    given_known: Floats
    unknown: float
    best: int
    score: float
    progress: float
    pb: tuple[float, float]
    network: int

    @property
    def probabilities(self) -> Floats:
        """With ``unknown``, these sum to 1."""
        return self.given_known * (1 - self.unknown)


class Recognizer:
    """Takes the samples of one movement from its start. ``GoalStream`` finds the starts itself."""

    def __init__(
        self, expected: Expectations, *, end_points: bool = True, spotting: bool = False
    ) -> None:
        self._expected, calibration = expected, expected.calibration
        self._end_weight = calibration.end_point_weight * end_points
        self._handicap = SPOTTING_HANDICAP * spotting
        share = calibration.unexplained_in_streams if spotting else calibration.unexplained
        background = Background(unexplained=share, spotting=spotting)
        self._alignments = Alignments(expected.cells, calibration.position_weight, background)
        self.reset()

    def reset(self) -> None:
        expected = self._expected
        self._alignments.reset()
        self.approach = Approach(expected.ends)
        self._ticker = Ticker(expected.metric.tick_s, expected.ends.shape[1])
        self._trailing: Floats | None = None
        self._time_s = -math.inf
        count = len(expected.goals)
        self.belief = Belief(
            given_known=np.full(count, 1 / count), unknown=1.0,
            best=0, score=0.0, progress=0.0, pb=(0.5, 0.5), network=0,
        )  # fmt: skip

    def update(self, time_s: float, state: ArrayLike) -> Belief:
        """Take one sample. One that is not finite, or not newer than the last, is passed over."""
        states = self.checked(state)
        if self._time_s < time_s < math.inf and math.isfinite(sum(states[0].tolist())):
            self._advance(np.array([time_s], dtype=float), states)
        return self.belief

    def read(self, track: Track) -> Belief:
        """Start afresh and take a whole track: the same as ``update`` for each of its samples."""
        self.checked(track.states[0])
        self.reset()
        self._advance(track.times_s, track.states)
        return self.belief

    def finished(self) -> tuple[int, float]:
        """Of the ways that have been seen to their end: the best one's goal, and its score."""
        complete = self._expected.cells.progress[self._alignments.ends] >= COMPLETE
        scores = np.where(complete, self._alignments.scores, -np.inf)
        best = scores.argmax()
        return self._expected.sources[best].goal, float(scores[best])

    def checked(self, state: ArrayLike) -> Floats:
        """One state as a row, or MirrorheadError if it has other features than the goals."""
        states = np.array(state, dtype=float, ndmin=2)
        if states.shape != (1, count := self._expected.ends.shape[1]):
            raise MirrorheadError(f"the goals have {count} features, and this state {states.size}")
        return states

    def _advance(self, times_s: Floats, states: Floats) -> None:
        self._time_s = times_s[-1]
        ticks = self._ticker.feed(times_s, states)
        if not len(ticks):
            return
        expected = self._expected
        if self._trailing is None:
            self._trailing = expected.metric.start(ticks[0])
        signatures = expected.metric.signatures(ticks, self._trailing)
        alignments, approach = self._alignments, self.approach
        best = alignments.advance(signatures)
        if self._end_weight:
            approach.advance(signatures)

        seen = MOST_TICKS if self._handicap else min(alignments.ticks, MOST_TICKS)
        sharpness = expected.calibration.sharpness * tempering(seen)
        given_known = np.empty(len(expected.goals))
        log_odds = posterior(
            alignments.scores, expected.goal_bounds, sharpness,
            approach.evidence, self._end_weight, given_known,
        )  # fmt: skip
        source, change = expected.sources[best], alignments.u_change(best)
        self.belief = Belief(
            given_known=given_known,
            unknown=_logistic(sharpness * self._handicap - log_odds),
            best=source.goal,
            score=alignments.scores.item(best),
            progress=expected.cells.progress.item(alignments.ends.item(best)),
            pb=(_logistic(source.u[0] + change[0]), _logistic(source.u[1] + change[1])),
            network=source.network,
        )


def _logistic(u: float) -> float:
    return 0.5 + 0.5 * math.tanh(0.5 * u)
