"""The recursive posterior over goals, whatever the evidence is."""

import math
from collections.abc import Hashable, Mapping
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError

Goal = TypeVar("Goal", bound=Hashable)

# No evidence rules a goal out for good.
FLOOR = 1e-100


class IntentFilter(Generic[Goal]):
    """P(goal | all that was seen), at a cost that does not grow with the history.

    Args:
        weights: P(g), in any scale, for goals of any hashable kind.
        switch_rate: How often the instructor picks a goal afresh from P(g), per unit of the time
            that ``predict`` is given.

    Attributes:
        goals: The order of ``prior``, ``posterior`` and every likelihood.
    """

    def __init__(self, weights: Mapping[Goal, float], *, switch_rate: float = 0.0) -> None:
        if not 0 <= switch_rate < math.inf:
            raise MirrorheadError(f"the switch rate must be zero or more, got {switch_rate}")
        self.switch_rate = switch_rate
        self.goals: tuple[Goal, ...] = ()
        self.prior = self.posterior = np.empty(0)
        self.set_goals(weights)

    def set_goals(self, weights: Mapping[Goal, float]) -> None:
        """Add, remove or reweigh goals. Those that stay keep their evidence; new ones have none."""
        prior = np.array(list(weights.values()), dtype=float)
        if not (np.isfinite(prior).all() and (prior >= 0).all() and prior.any()):
            raise MirrorheadError(f"goals need weights from 0 up, not all 0, got {dict(weights)}")
        evidence = dict(zip(self.goals, self.posterior / self.prior, strict=True))
        self.goals = tuple(weights)
        self.prior = _normalised(prior)
        self.posterior = _normalised(self.prior * [evidence.get(goal, 1.0) for goal in weights])

    def reset(self) -> None:
        """Forget the evidence, as when a new trajectory begins."""
        self.posterior = self.prior

    def predict(self, elapsed: float = 1.0) -> None:
        """Allow for a change of mind during ``elapsed`` steps or seconds."""
        kept = math.exp(-self.switch_rate * max(elapsed, 0.0))
        self.posterior = kept * self.posterior + (1 - kept) * self.prior

    def update(self, log_likelihood: ArrayLike) -> Floats:
        """Take in log P(observation | goal) for each of ``goals``, and return the posterior.

        An observation that no goal explains, or one with a NaN, changes nothing.
        """
        evidence = np.asarray(log_likelihood, dtype=float)
        if evidence.shape != self.prior.shape:
            raise MirrorheadError(f"need {len(self.goals)} likelihoods, got shape {evidence.shape}")
        if math.isfinite(best := evidence.max()):
            self.posterior = _normalised(self.posterior * np.exp(evidence - best))
        return self.posterior

    @property
    def best(self) -> Goal:
        return self.goals[self.posterior.argmax()]

    @property
    def probabilities(self) -> dict[Goal, float]:
        return dict(zip(self.goals, self.posterior.tolist(), strict=True))


def goal_prior(
    saliency: Mapping[Goal, float], choices: Mapping[Goal, float], *, strength: float = 3.0
) -> dict[Goal, float]:
    """P(g) from how salient each goal is and how often this instructor chose it.

    It is the mean of a Dirichlet, in which saliency is worth ``strength`` choices a goal.
    """
    scale = strength * len(saliency) / (sum(saliency.values()) or 1.0)
    weights = {goal: scale * value + choices.get(goal, 0.0) for goal, value in saliency.items()}
    total = sum(weights.values())
    return {goal: weight / total if total else 1 / len(weights) for goal, weight in weights.items()}


def _normalised(weights: Floats) -> Floats:
    return np.maximum(weights / weights.sum(), FLOOR)
