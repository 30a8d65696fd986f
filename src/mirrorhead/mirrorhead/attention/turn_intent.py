"""The posterior over goals while a head turns: the turn model as evidence for the intent filter."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.attention.turns import DURATION_SHARES, Turns
from mirrorhead.imitation.intent import IntentFilter

TURNS_PER_S = 0.3
MAX_GUESSES = 96


@dataclass(frozen=True)
class Expectations:
    """Where a turn ends, for every goal but the last, which may end anywhere."""

    means: Floats  # (goals - 1, 2)
    covariances: Floats  # (goals - 1, 2, 2)

    def log_overlap(self, turns: Turns) -> Floats:
        """How well the end of each guess fits each goal: (guesses, goals)."""
        yaw, pitch = (turns.ends[:, None] - self.means).transpose(2, 0, 1)
        spread = turns.end_variances[:, None]
        a, b = self.covariances[:, 0, 0] + spread, self.covariances[:, 0, 1]
        c = self.covariances[:, 1, 1] + spread
        determinant: Floats = a * c - b * b
        distance = (c * yaw * yaw - 2 * b * yaw * pitch + a * pitch * pitch) / determinant
        return np.hstack([-(distance + np.log(determinant)) / 2, np.zeros_like(spread)])


class TurnIntent:
    """Starts from no evidence at ``time_s``.

    Attributes:
        shares: P(guess at the turn | goal), a column for each goal.
    """

    def __init__(self, prior: Mapping[str, float], time_s: float) -> None:
        self.filter = IntentFilter(prior, switch_rate=TURNS_PER_S)
        self.turns, shares = Turns.at_first_sight(time_s)
        self.shares = np.tile(shares[:, None], len(prior))

    def set_goals(self, prior: Mapping[str, float]) -> None:
        known = dict(zip(self.filter.goals, self.shares.T, strict=True))
        self.filter.set_goals(prior)
        self.shares = np.stack([known.get(goal, self.shares[:, -1]) for goal in prior], 1)

    def update(self, time_s: float, angles: Floats, variance: float, ends: Expectations) -> None:
        self._allow_new_turn(time_s - self.turns.time_s)
        # The filters know no goal. A goal's part in the evidence is the change in its overlap.
        before = ends.log_overlap(self.turns)
        fit = self.turns.update(time_s, angles, variance)
        joint = np.log(self.shares + 1e-300) + fit[:, None] + ends.log_overlap(self.turns) - before
        peaks = joint.max(0)
        self.shares = np.exp(joint - peaks)
        self.filter.update(peaks + np.log(self.shares.sum(0)))
        self.shares /= self.shares.sum(0)
        self._prune()

    def _allow_new_turn(self, elapsed_s: float) -> None:
        old = self.shares * self.filter.posterior
        self.turns.branch(old.sum(1))
        self.filter.predict(elapsed_s)
        kept = math.exp(-TURNS_PER_S * elapsed_s)
        new = np.outer(DURATION_SHARES, self.filter.prior)
        self.shares = np.vstack([kept * old, (1 - kept) * new]) / self.filter.posterior

    def _prune(self) -> None:
        likeliest = np.argsort(self.shares @ self.filter.posterior)[-MAX_GUESSES:]
        self.turns.keep(likeliest)
        self.shares = self.shares[likeliest] + 1e-300
        self.shares /= self.shares.sum(0)
