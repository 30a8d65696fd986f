"""Turns the networks' scores, and the approach to each goal's end point, into a posterior."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Self

import numpy as np
from numba import njit
from pydantic import Field

from mirrorhead.arrays import Floats, Ints
from mirrorhead.goals.matching import Alignments, Cells, Template
from mirrorhead.goals.metric import Metric
from mirrorhead.goals.track import Record
from mirrorhead.goals.ways import MAX_TICKS, spread_over

# Scores within this of a goal's best add to its evidence.
SOFTNESS = 0.5
# In usual distances: the path over which a detour is remembered, and the least that matters.
DETOUR_MEMORY, LEAST_DETOUR, LEAST_DISTANCE = 0.5, 0.02, 0.2
MAX_HELD_OUT = 100
POSITION_WEIGHTS = (0.0, 0.05, 0.2, 0.8)


class Calibration(Record):
    """How much each kind of evidence counts. The defaults serve when nothing can be held out."""

    sharpness: float = Field(default=4.0, ge=0)
    position_weight: float = Field(default=0.05, ge=0)
    end_point_weight: float = Field(default=0.0, ge=0)
    unexplained: float = Field(default=0.4, ge=0, le=1)
    allowance: float = Field(default=0.02, ge=0)
    strokes_are_looks: bool = False

    @classmethod
    def fit(cls, demonstrations: Mapping[str, Sequence[Floats]], metric: Metric) -> Self:
        """Recognise each demonstration (ticks, features) from the others, early and late.

        Three demonstrations say little, so the result is a posterior mean under mild priors.
        """
        trials = _HeldOut(demonstrations, metric)
        if not len(trials.held_out):
            return cls()
        convergence = trials.convergence()
        sharpnesses = 2.0 * 2 ** np.arange(-5, 3.1, 0.5)
        end_weights = np.linspace(0, 1, 5)
        approach = trials.approach_evidence()
        candidates, log_posterior = [], []
        evidence = [trials.shape_evidence(weight) for weight in POSITION_WEIGHTS]
        velocity_costs = evidence[0][1]
        unexplained = np.clip(2 * np.median(velocity_costs / trials.energies()), 0.25, 0.9)
        for position_weight, (shape, costs) in zip(POSITION_WEIGHTS, evidence, strict=True):
            allowance = 2 * max(
                np.median(costs - np.minimum(velocity_costs, unexplained * trials.energies())), 0
            )
            for sharpness, end_weight in product(sharpnesses, end_weights):
                logits = sharpness * shape + end_weight * approach
                right = np.take_along_axis(logits, trials.truth[:, None, None], axis=2)[..., 0]
                fit = (
                    np.logaddexp(right - np.logaddexp.reduce(logits, axis=2), -5).mean(axis=1).sum()
                )
                prior = (
                    np.log(sharpness / (4 - 3.8 * convergence)) ** 2
                    + 6 * (end_weight - convergence) ** 2
                )
                candidates.append(
                    (np.log(sharpness), np.sqrt(position_weight), end_weight, allowance)
                )
                log_posterior.append(fit - prior)
        mean = np.average(candidates, axis=0, weights=np.exp(log_posterior - np.max(log_posterior)))
        return cls(
            sharpness=np.exp(mean[0]), position_weight=mean[1] ** 2,
            end_point_weight=mean[2], unexplained=unexplained, allowance=mean[3],
        )  # fmt: skip


def goal_scores(scores: Floats, bounds: Ints) -> Floats:
    """A soft maximum of the last axis over each goal's templates, which begin at ``bounds``."""
    return SOFTNESS * np.logaddexp.reduceat(scores / SOFTNESS, bounds, axis=-1)


def end_points(demonstrations: Sequence[Floats]) -> Floats:
    return np.median([states[-1] for states in demonstrations], axis=0)


class Approach:
    """Evidence that a movement heads for each end point: little recent detour, and nearness."""

    def __init__(self, ends: Floats) -> None:
        self._ends = ends
        self.detours = np.zeros(len(ends))
        self.distances = np.full(len(ends), np.nan)
        self._last = np.zeros(ends.shape[1])

    def advance(self, signatures: Floats) -> Floats:
        """The log evidence (ticks, goals); about 0 for a movement that aims at none of them."""
        return _approach(signatures, self._ends, self._last, self.distances, self.detours)


@njit(cache=True, error_model="numpy")
def _approach(
    seen: Floats, ends: Floats, last: Floats, distances: Floats, detours: Floats
) -> Floats:
    features = len(last)
    unit = np.sqrt(2 / features)
    out = np.empty((len(seen), len(ends)))
    for t in range(len(seen)):
        positions = seen[t, features:]
        step = 0.0
        for f in range(features):
            step += (positions[f] - last[f]) ** 2
            last[f] = positions[f]
        step = unit * np.sqrt(step)
        kept = np.exp(-step / DETOUR_MEMORY)
        for g in range(len(ends)):
            distance = 0.0
            for f in range(features):
                distance += (positions[f] - ends[g, f]) ** 2
            distance = unit * np.sqrt(distance)
            if not np.isnan(distances[g]):
                detours[g] = kept * detours[g] + max(step - (distances[g] - distance), 0.0)
            distances[g] = distance
            out[t, g] = -1.8 * np.log((detours[g] + LEAST_DETOUR) / 0.3) - 1.5 * np.log(
                (distance + LEAST_DISTANCE) / 2
            )
    return out


class _HeldOut:
    """Each demonstration against all the others, at a quarter, a half and the whole of it."""

    def __init__(self, demonstrations: Mapping[str, Sequence[Floats]], metric: Metric) -> None:
        groups = list(demonstrations.values())
        counts = [len(group) for group in groups]
        self._signatures = [metric.signatures(x[:MAX_TICKS]) for group in groups for x in group]
        self._positions = [metric.positions(x) for group in groups for x in group]
        self._goals = np.repeat(np.arange(len(groups)), counts)
        self._bounds = np.cumsum([0, *counts[:-1]])
        possible = np.flatnonzero(np.array(counts)[self._goals] > 1)
        self.held_out = possible[spread_over(len(possible), MAX_HELD_OUT)]
        self.truth = self._goals[self.held_out]
        self._cells = Cells(
            [
                Template(signatures=s, slopes=np.zeros((len(s), s.shape[1] // 2, 2)))
                for s in self._signatures
            ]
        )

    def convergence(self) -> float:
        """Near 1 if a goal's demonstrations start anywhere and end together; else 0."""
        ends = np.array([positions[[0, -1]] for positions in self._positions])
        means = np.array([ends[self._goals == goal].mean(axis=0) for goal in self._goals])
        at_start, at_end = ((ends - means) ** 2).sum(axis=(0, 2)) + 1e-9
        between = ((means[:, 1] - means[:, 1].mean(axis=0)) ** 2).sum() + 1e-9
        return float(np.clip(1 - 2 * at_end / min(at_start, between), 0, 1))

    def shape_evidence(self, position_weight: float) -> tuple[Floats, Floats]:
        """(trials, cuts, goals), and each trial's cost a tick under its own goal."""
        alignments = Alignments(self._cells, position_weight=position_weight, unexplained=0.0)
        evidence, costs = [], []
        for index in self.held_out:
            alignments.reset()
            signatures, cuts = self._signatures[index], self._cuts(index)
            scores = alignments.advance(signatures)[0][cuts]
            scores[:, index] = -np.inf
            by_goal = goal_scores(scores, self._bounds)
            evidence.append(by_goal / np.sqrt(cuts + 1)[:, None])
            costs.append(-by_goal[-1, self._goals[index]] / len(signatures))
        return np.array(evidence), np.array(costs)

    def energies(self) -> Floats:
        """Each trial's mean squared signature."""
        velocities = (np.hsplit(self._signatures[index], 2)[0] for index in self.held_out)
        return np.array([(v**2).sum(axis=1).mean() + 1e-9 for v in velocities])

    def approach_evidence(self) -> Floats:
        def end(goal: int, without: int = -1) -> Floats:
            members = np.flatnonzero(self._goals == goal)
            return end_points([self._positions[i] for i in members if i != without])

        every = np.array([end(goal) for goal in range(len(self._bounds))])
        evidence = []
        for index, goal in zip(self.held_out, self.truth, strict=True):
            ends = every.copy()
            ends[goal] = end(goal, index)
            evidence.append(Approach(ends).advance(self._signatures[index])[self._cuts(index)])
        return np.array(evidence)

    def _cuts(self, index: int) -> Ints:
        return np.ceil(np.array([0.25, 0.5, 1]) * len(self._signatures[index])).astype(int) - 1
