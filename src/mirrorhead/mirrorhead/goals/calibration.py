"""How much each kind of evidence counts, found by recognising each demonstration from the rest."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Self

import numpy as np
from pydantic import Field

from mirrorhead.arrays import Floats
from mirrorhead.goals.evidence import Approach, end_point, goal_scores
from mirrorhead.goals.matching import NEVER, REST_ENERGY, Alignments, Background, Cells, Template
from mirrorhead.goals.metric import Metric
from mirrorhead.goals.track import Record
from mirrorhead.goals.ways import MAX_TICKS, spread_over

MAX_HELD_OUT = 100
CUTS = np.array([0.25, 0.5, 1.0])
# With the log likelihood a trial that each must earn, as it costs tolerance of places and sizes.
POSITION_WEIGHTS = ((0.0, 0.0), (0.05, 0.03), (0.2, 0.1), (0.8, 0.17))
SHARPNESSES = 2 ** np.arange(-4, 4.1, 0.5)
END_POINT_WEIGHTS = np.linspace(0, 1, 5)
# The score at which a movement spotted in a stream is as likely taught as not.
SPOTTING_HANDICAP = 6.0
# A held-out trial meets one demonstration fewer of its own goal than of the others, and no average.
OPTIMISM = 1.5


def tempering(ticks: Any) -> Any:
    """What a score over so many ticks is worth, since they are far from independent."""
    return 2.6 * ticks**-0.75


class Calibration(Record):
    """The defaults serve when no goal has a second demonstration to hold out.

    Attributes:
        unexplained: A whole track is as likely unknown as not if its best way leaves this share
            of its energy unexplained.
        unexplained_in_streams: The same, with room for ``SPOTTING_HANDICAP``.
        strokes_are_looks: A straight movement in a stream is probably no goal.
    """

    sharpness: float = Field(default=4.0, ge=0)
    position_weight: float = Field(default=0.05, ge=0)
    end_point_weight: float = Field(default=0.0, ge=0)
    unexplained: float = Field(default=0.3, ge=0)
    unexplained_in_streams: float = Field(default=0.45, ge=0)
    strokes_are_looks: bool = False

    @classmethod
    def fit(cls, demonstrations: Sequence[Sequence[Floats]], metric: Metric) -> Self:
        """From each goal's demonstrations, as ticks.

        Three demonstrations say little, so the weights are a posterior mean under mild priors.
        """
        trials = _HeldOut(demonstrations, metric)
        if not len(trials.truth):
            return cls()
        convergence, approach = trials.convergence(), trials.approach_evidence()
        candidates = np.array(list(product(np.log(SHARPNESSES), END_POINT_WEIGHTS)))
        # Goals that are places are told by their end points more than by their shapes.
        expected = np.log(4 - 3.8 * convergence), convergence
        prior = -((candidates - expected) ** 2) @ (1, 6)
        log_posterior = np.empty((len(POSITION_WEIGHTS), len(candidates)))
        for row, (position_weight, cost) in enumerate(POSITION_WEIGHTS):
            shape = trials.scores(position_weight) * tempering(trials.cuts)[..., None]
            fits = [trials.log_likelihood(np.exp(a) * shape + b * approach) for a, b in candidates]
            log_posterior[row] = fits + prior - cost * max(len(trials.truth), 20)
        best = int(np.logaddexp.reduce(log_posterior, axis=1).argmax())
        chances = np.exp(log_posterior[best] - log_posterior.max())
        log_sharpness, end_point_weight = np.average(candidates, axis=0, weights=chances)
        sharpness = OPTIMISM * np.exp(log_sharpness)
        end_point_weight *= end_point_weight > END_POINT_WEIGHTS[1]
        in_scores = end_point_weight / sharpness / tempering(trials.cuts[:, -1:])
        whole = trials.scores(POSITION_WEIGHTS[best][0])[:, -1] + in_scores * approach[:, -1]
        unexplained = trials.unexplained(whole)
        return cls(
            sharpness=sharpness,
            position_weight=POSITION_WEIGHTS[best][0],
            end_point_weight=end_point_weight,
            unexplained=unexplained,
            unexplained_in_streams=unexplained + SPOTTING_HANDICAP / np.median(trials.energies),
        )


class _HeldOut:
    """Each demonstration against all the others, at a quarter, a half and the whole of it."""

    def __init__(self, groups: Sequence[Sequence[Floats]], metric: Metric) -> None:
        counts = np.array([len(group) for group in groups])
        self._signatures = [metric.signatures(x[:MAX_TICKS]) for group in groups for x in group]
        self._positions = [metric.positions(x) for group in groups for x in group]
        self._goals = np.repeat(np.arange(len(groups)), counts)
        self._bounds = np.cumsum([0, *counts])
        possible = np.flatnonzero(counts[self._goals] > 1)
        self._held_out = possible[spread_over(len(possible), MAX_HELD_OUT)]
        features = len(metric.centre)
        templates = [
            Template(signatures=seen, slopes=np.zeros((len(seen), features, 2)))
            for seen in self._signatures
        ]
        self._cells = Cells(templates)
        self.truth = self._goals[self._held_out]
        above_rest = [np.maximum(templates[i].energies - REST_ENERGY, 0) for i in self._held_out]
        self.energies = np.array([energy.sum() + 1 for energy in above_rest])
        self.cuts = np.ceil(np.outer(list(map(len, above_rest)), CUTS)).astype(int)

    def convergence(self) -> float:
        """Near 1 if a goal's demonstrations start anywhere and end together; else 0."""
        ends = np.array([positions[[0, -1]] for positions in self._positions])
        means = np.add.reduceat(ends, self._bounds[:-1]) / np.diff(self._bounds)[:, None, None]
        at_start, at_end = ((ends - means[self._goals]) ** 2).sum(axis=(0, 2)) + 1e-9
        between = means[self._goals, 1].var(axis=0).sum() * len(ends) + 1e-9
        return float(np.clip(1 - 2 * at_end / min(at_start, between), 0, 1))

    def log_likelihood(self, logits: Floats) -> float:
        """Each trial counts once, and an odd one only so much."""
        right = logits[np.arange(len(logits)), :, self.truth] - np.logaddexp.reduce(logits, axis=2)
        return float(np.logaddexp(right, -5).mean(axis=1).sum())

    def scores(self, position_weight: float) -> Floats:
        """(trials, cuts, goals), against a background that explains everything."""
        alignments = Alignments(self._cells, position_weight, Background(unexplained=0.0))
        scores = []
        for trial, index in enumerate(self._held_out):
            alignments.reset()
            for part in self._parts(trial):
                alignments.advance(part)
                alignments.scores[index] = -NEVER
                scores.append(goal_scores(alignments.scores, self._bounds))
        return np.reshape(scores, (*self.cuts.shape, -1))

    def unexplained(self, scores: Floats) -> float:
        """Between what a trial's own goal leaves, and what is left if that was never taught."""
        shares = -scores / self.energies[:, None]
        is_own = self.truth[:, None] == np.arange(shares.shape[1])
        own, other = shares[is_own], np.where(is_own, 1.0, shares).min(axis=1)
        halfway = (np.median(own) + min(np.median(other), 0.5)) / 2
        return float(max(halfway, np.quantile(own, 0.85), 0.02))

    def approach_evidence(self) -> Floats:
        def end(goal: int, without: int = -1) -> Floats:
            members = range(self._bounds[goal], self._bounds[goal + 1])
            return end_point([self._positions[i] for i in members if i != without])

        every = np.array([end(goal) for goal in range(len(self._bounds) - 1)])
        evidence = []
        for trial, (index, goal) in enumerate(zip(self._held_out, self.truth, strict=True)):
            ends = every.copy()
            ends[goal] = end(goal, index)
            approach = Approach(ends)
            for part in self._parts(trial):
                approach.advance(part)
                evidence.append(approach.evidence.copy())
        return np.reshape(evidence, (*self.cuts.shape, -1))

    def _parts(self, trial: int) -> Iterator[Floats]:
        yield from np.split(self._signatures[self._held_out[trial]], self.cuts[trial, :-1])
