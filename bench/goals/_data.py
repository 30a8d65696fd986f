"""The protocol for goals from three demonstrations, and the peer: open-end DTW."""

import math
from functools import cache

import numpy as np
from numba import njit

from bench.results import data_folder
from mirrorhead.goals.track_file import read_tracks

TESTS_A_GOAL = {"characters": 20, "forum": 50}
FRACTIONS = (0.25, 0.5, 1.0)


@cache
def _file(name):
    return read_tracks(data_folder() / "goals" / f"{name}.csv")


def split(name, seed):
    """(tracks, goals) to teach, and to test."""
    file, rng = _file(name), np.random.default_rng(seed)
    teach, test = [], []
    for goal in sorted(set(file.goals.values())):
        names = rng.permutation(sorted(s for s, g in file.goals.items() if g == goal))
        teach += list(names[:3])
        test += list(names[3 : 3 + TESTS_A_GOAL[name]])
    return [
        ([file.tracks[s] for s in part], [file.goals[s] for s in part]) for part in (teach, test)
    ]


def cut(tracks, fraction):
    return [track.first(math.ceil(fraction * len(track))) for track in tracks]


class OpenEndDtw:
    """Nearest neighbour, where a prefix may end anywhere in a demonstration."""

    def __init__(self, tracks, goals):
        self._goals = goals
        self._states = np.concatenate([track.states for track in tracks])
        self._bounds = np.cumsum([0, *map(len, tracks)])

    def predict(self, prefix):
        return self._goals[_nearest(prefix, self._states, self._bounds)]


@njit(fastmath=True)
def _nearest(prefix, states, bounds):
    best, least = 0, 1e300
    for k in range(len(bounds) - 1):
        other = states[bounds[k] : bounds[k + 1]]
        row = np.full(len(other), 1e300)
        for i in range(len(prefix)):
            diagonal, left = 0.0 if i == 0 else 1e300, 1e300
            for j in range(len(other)):
                gap = 0.0
                for f in range(prefix.shape[1]):
                    gap += (prefix[i, f] - other[j, f]) ** 2
                left = gap + min(min(diagonal, row[j]), left)
                diagonal, row[j] = row[j], left
        if row.min() < least:
            best, least = k, row.min()
    return best
