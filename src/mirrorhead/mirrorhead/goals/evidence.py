"""Turns the networks' scores, and the approach to each goal's end point, into a posterior."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from mirrorhead.arrays import Floats, Ints

# Scores within about this of a goal's best add to its evidence.
SOFTNESS = 0.5
# In usual distances: the path over which a detour is remembered, and the least that matters.
DETOUR_MEMORY, LEAST_DETOUR, LEAST_DISTANCE = 0.5, 0.02, 0.2
# From logistic regression on the 309 forum walks that the benchmark never scores.
DETOUR_WEIGHT, DISTANCE_WEIGHT = 1.9, 0.9
AIMLESS_DETOUR, AIMLESS_DISTANCE = 0.3, 2.0


@njit(cache=True, error_model="numpy")
def goal_scores(scores: Floats, bounds: Ints) -> Floats:
    """A soft maximum over each goal's templates, which lie between its ``bounds``."""
    out = np.empty(len(bounds) - 1)
    for goal in range(len(out)):
        best, total = -np.inf, 0.0
        for m in range(bounds[goal], bounds[goal + 1]):
            best = max(best, scores[m])
        for m in range(bounds[goal], bounds[goal + 1]):
            if scores[m] > best - 10 * SOFTNESS:
                total += np.exp((scores[m] - best) / SOFTNESS)
        out[goal] = best + SOFTNESS * np.log(total)
    return out


@njit(cache=True, error_model="numpy")
def posterior(
    scores: Floats, bounds: Ints, sharpness: float, approach: Floats, weight: float, out: Floats
) -> float:
    """Write the posterior given a known goal to ``out``; return the log odds of a known goal."""
    logits, best, total = goal_scores(scores, bounds), -np.inf, 0.0
    for goal in range(len(out)):
        logits[goal] = sharpness * logits[goal] + weight * approach[goal]
        best = max(best, logits[goal])
    for goal in range(len(out)):
        out[goal] = np.exp(logits[goal] - best)
        total += out[goal]
    for goal in range(len(out)):
        out[goal] /= total
    return best + np.log(total / len(out))


def end_point(demonstrations: Sequence[Floats]) -> Floats:
    return np.median([states[-1] for states in demonstrations], axis=0)


class Approach:
    """Log evidence that a movement heads for each end point: little recent detour, and nearness.

    It is about 0 for a movement that aims at none of them.
    """

    def __init__(self, ends: Floats) -> None:
        self._ends = ends
        self.evidence = np.zeros(len(ends))
        self.distances = np.full(len(ends), np.nan)
        self._detours = np.zeros(len(ends))
        self._last = np.zeros(ends.shape[1])

    def advance(self, signatures: Floats) -> None:
        _approach(signatures, self._ends, self._last, self.distances, self._detours, self.evidence)


@njit(cache=True, error_model="numpy")
def _approach(
    seen: Floats, ends: Floats, last: Floats, distances: Floats, detours: Floats, evidence: Floats
) -> None:
    features = len(last)
    unit = np.sqrt(2 / features)
    for t in range(len(seen)):
        step = 0.0
        for f in range(features):
            step += (seen[t, features + f] - last[f]) ** 2
            last[f] = seen[t, features + f]
        step = unit * np.sqrt(step)
        kept = np.exp(-step / DETOUR_MEMORY)
        for g in range(len(ends)):
            distance = 0.0
            for f in range(features):
                distance += (last[f] - ends[g, f]) ** 2
            distance = unit * np.sqrt(distance)
            if not np.isnan(distances[g]):
                detours[g] = kept * detours[g] + max(step - (distances[g] - distance), 0.0)
            distances[g] = distance
    for g in range(len(ends)):
        directness = -np.log((detours[g] + LEAST_DETOUR) / AIMLESS_DETOUR)
        nearness = -np.log((distances[g] + LEAST_DISTANCE) / AIMLESS_DISTANCE)
        evidence[g] = DETOUR_WEIGHT * directness + DISTANCE_WEIGHT * nearness
