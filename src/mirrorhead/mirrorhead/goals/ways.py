"""From a goal's demonstrations to its ways: the few distinct movements that reach it."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from mirrorhead.arrays import Floats, Ints
from mirrorhead.goals.metric import Metric
from mirrorhead.goals.track import Track

MAX_EXTRA_WAYS = 6
MAX_COMPARED = 40
MAX_TICKS = 400
# The average is a way only if it is this close to most demonstrations.
TYPICAL = 0.15
WARP_COST = 0.1
POSITION_WEIGHT = 0.05


def find_ways(demonstrations: Sequence[Track], metric: Metric, distinct: float) -> list[Track]:
    """The average, and the demonstrations or groups of them that it misses. The usual way is first.

    It misses those that differ from it by more than the share ``distinct`` of their energy.
    """
    chosen = [demonstrations[i] for i in spread_over(len(demonstrations), MAX_COMPARED)]
    movements = [_Movement(_ticked(track, metric), track.duration_s, metric) for track in chosen]
    gaps = np.array([[a.gap_to(b) for b in movements] for a in movements])
    centre = int(gaps.sum(axis=1).argmin())
    average = _average(movements[centre], movements, metric)

    to_average = np.array([average.gap_to(movement) for movement in movements])
    left = to_average
    seeds: list[int] = []
    while len(seeds) < MAX_EXTRA_WAYS and left.max() > distinct:
        seeds.append(int((np.maximum(left - gaps, 0) * (left > distinct)).sum(axis=1).argmax()))
        left = np.minimum(left, gaps[seeds[-1]])
    nearest = np.vstack([to_average, gaps[seeds]]).argmin(axis=0)
    groups = [[movements[i] for i in np.flatnonzero(nearest == k + 1)] for k in range(len(seeds))]
    ways = [_average(movements[s], g, metric) for s, g in zip(seeds, groups, strict=True) if g]
    # The average of unlike movements is nothing that was shown, and so no way at all.
    if np.median(to_average) < TYPICAL or not ways or (nearest == 0).any():
        ways.insert(0 if np.median(to_average) < TYPICAL else len(ways), average)
    return [Track.evenly(way.states, way.duration_s) for way in ways]


def spread_over(count: int, most: int) -> Ints:
    """Up to ``most`` indices, evenly spread over ``count``."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _ticked(track: Track, metric: Metric) -> Floats:
    ticks = round(track.duration_s / metric.tick_s)
    return metric.model_copy(
        update={"tick_s": track.duration_s / np.clip(ticks, 3, MAX_TICKS)}
    ).ticks(track)


class _Movement:
    def __init__(self, states: Floats, duration_s: float, metric: Metric) -> None:
        self.states, self.duration_s = states, duration_s
        self.signatures = metric.signatures(states)
        velocities, positions = np.hsplit(self.signatures, 2)
        self.energy = float((velocities**2).sum()) + 1e-6
        # Size counts for nothing here, as recognition allows for it.
        velocities *= np.sqrt(len(states) / self.energy)
        positions *= np.sqrt(POSITION_WEIGHT / states.shape[1])

    def gap_to(self, other: "_Movement") -> float:
        cost = _align(self.signatures, other.signatures)[0]
        return 2 * cost / (len(self.states) + len(other.states))


def _average(centre: _Movement, members: list[_Movement], metric: Metric) -> _Movement:
    """Average like moments with like, so that differences in timing blur nothing."""
    if len(members) == 1:
        return members[0]
    smoothing = np.array([1, 2, 3, 2, 1]) / 9
    warps = []
    for member in members:
        matched = _align(centre.signatures, member.signatures)[1]
        matched[0], matched[-1] = 0, len(member.states) - 1
        padded = np.pad(matched, 2, "reflect", reflect_type="odd")
        warps.append(np.convolve(padded, smoothing, "valid"))
    mean = np.mean(warps, axis=0)
    moments = np.linspace(0, mean[-1], round(mean[-1]) + 1)
    aligned = [
        Track.evenly(member.states, len(member.states) - 1).at(np.interp(moments, mean, warp))
        for member, warp in zip(members, warps, strict=True)
    ]
    duration_s = float(np.mean([member.duration_s for member in members]))
    return _Movement(np.mean(aligned, axis=0), duration_s, metric)


@njit(cache=True, error_model="numpy")
def _align(a: Floats, b: Floats) -> tuple[float, Floats]:
    """Dynamic time warping: the cost, and for each tick of ``a`` the mean tick of ``b``."""
    cost = np.full((len(a) + 1, len(b) + 1), np.inf)
    cost[0, 0] = 0.0
    for i in range(len(a)):
        for j in range(len(b)):
            gap = 0.0
            for f in range(a.shape[1]):
                gap += (a[i, f] - b[j, f]) ** 2
            cost[i + 1, j + 1] = gap + min(
                cost[i, j], min(cost[i, j + 1], cost[i + 1, j]) + WARP_COST
            )
    matched = np.empty(len(a))
    j = len(b)
    for i in range(len(a), 0, -1):
        last = j
        while j > 1 and cost[i, j - 1] + WARP_COST < min(
            cost[i - 1, j - 1], cost[i - 1, j] + WARP_COST
        ):
            j -= 1
        matched[i - 1] = (last + j) / 2 - 1
        if j > 1 and cost[i - 1, j - 1] <= cost[i - 1, j] + WARP_COST:
            j -= 1
    return cost[-1, -1], matched
