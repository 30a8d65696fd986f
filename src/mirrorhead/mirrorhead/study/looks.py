"""A look, and how looks are cut from a direction that changes over time."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from mirrorhead.arrays import Floats

PERSON = "person"

# A look lasts while the direction is this near to where it rests.
EDGE_RAD = math.radians(5)
REST_SPEED_RAD_S = math.radians(15)
SPEED_WINDOW_S = 0.2
MIN_REST_S = 0.06
# A rest that creeps further than this may pass from one target to the next.
DRIFT_RAD = math.radians(8)
END_WINDOW_S = 0.8
# A gap this short, with one target on both sides, leaves no time to turn the head away and back.
BRIDGED_S = 0.9


@dataclass(frozen=True)
class Look:
    """An edge that was not seen is where tracking began or ended: the look may be longer."""

    agent: str
    target: str
    onset_s: float
    offset_s: float
    confidence: float
    onset_seen: bool = True
    offset_seen: bool = True


class Trace:
    """Two angles over time. No edge is placed inside a gap of more than ``max_gap_s``.

    ``pitch_weight`` is how much the second angle counts in timing an edge.

    Attributes:
        rests: Rows of the first sample of a rest and the one after its last.
    """

    def __init__(
        self, times_s: Floats, angles: Floats, max_gap_s: float, pitch_weight: float = 1.0
    ) -> None:
        self._weights = np.array([1.0, pitch_weight])
        self.times_s, self.angles = times_s, angles.astype(np.float32)
        starts = np.flatnonzero(np.diff(times_s, prepend=-math.inf) > max_gap_s)
        self._limits = np.append(starts, len(times_s))
        rests = [rest for run in itertools.pairwise(self._limits) for rest in self._rests_in(*run)]
        self.rests = np.array(rests, dtype=int).reshape(-1, 2)

    def centres(self, values: Floats) -> Floats:
        """The mean over each rest of ``values``, which has a row for each sample."""
        sums = np.add.reduceat(np.concatenate([values, values[:1]]), self.rests.ravel())[::2]
        return (sums.T / np.diff(self.rests)[:, 0]).T.astype(float)

    def looks(
        self, agent: str, targets: Sequence[str], confidences: Floats, gains: Floats
    ) -> list[Look]:
        """From a target for each rest. Rests on one target, with no turn away between, are one.

        ``gains`` are by how much the two angles exaggerate a turn.
        """
        groups: list[list[int]] = []
        for index in range(len(self.rests)):
            if index and targets[index] == targets[index - 1] and self._stays(index):
                groups[-1].append(index)
            else:
                groups.append([index])
        looks: list[Look] = []
        for group in groups:
            onset_s, onset_seen = self._edge(group, -1, gains)
            offset_s, offset_seen = self._edge(group, 1, gains)
            onset_s = max(onset_s, looks[-1].offset_s) if looks else onset_s
            lengths = self.rests[group, 1] - self.rests[group, 0]
            confidence = float(confidences[group] @ lengths / lengths.sum())
            looks.append(
                Look(
                    agent, targets[group[0]], onset_s, offset_s, confidence, onset_seen, offset_seen
                )
            )
        return looks

    def _rests_in(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        times_s, angles = self.times_s[start:end], self.angles[start:end]
        if times_s[-1] - times_s[0] < MIN_REST_S:
            return
        angles[:] = median_filter(angles, size=(3, 1), mode="nearest")
        before_s, after_s = (
            np.clip(times_s + side * SPEED_WINDOW_S / 2, times_s[0], times_s[-1])
            for side in (-1, 1)
        )
        moves = [np.interp(after_s, times_s, a) - np.interp(before_s, times_s, a) for a in angles.T]
        resting = np.hypot(*moves) < REST_SPEED_RAD_S * (after_s - before_s)
        edges = np.flatnonzero(np.diff(resting, prepend=False, append=False)).reshape(-1, 2)
        for first, after in edges[
            times_s[edges[:, 1] - 1] - times_s[edges[:, 0]] >= MIN_REST_S
        ].tolist():
            yield from self._without_drift(start + first, start + after)

    def _without_drift(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        if end - start < 4 or np.ptp(self.angles[start:end], axis=0).max() < DRIFT_RAD:
            yield start, end
        else:
            yield from self._without_drift(start, (start + end) // 2)
            yield from self._without_drift((start + end) // 2, end)

    def _run_of(self, sample: int) -> tuple[int, int]:
        index = np.searchsorted(self._limits, sample, side="right")
        return int(self._limits[index - 1]), int(self._limits[index])

    def _stays(self, index: int) -> bool:
        last, first = self.rests[index - 1, 1] - 1, self.rests[index, 0]
        between = self.angles[last : first + 1]
        strayed = np.linalg.norm(between - (between[0] + between[-1]) / 2, axis=1).max()
        bridged = np.diff(self.times_s[last : first + 1]).max() < BRIDGED_S
        return bool(bridged and strayed < 2 * EDGE_RAD)

    def _edge(self, group: list[int], side: int, gains: Floats) -> tuple[float, bool]:
        """Walk back (-1) or on (1) from a group of rests, as far as the next, to the turn."""
        index = group[0] if side < 0 else group[-1]
        own = np.arange(self.rests[group[0], 0], self.rests[group[-1], 1])[::-side]
        run_start, run_end = self._run_of(own[0])
        if side < 0:
            neighbour = self.rests[index - 1, 1] - 1 if index else -1
            outer = np.arange(own[0], max(neighbour, run_start) - 1, -1)
        else:
            neighbour = self.rests[index + 1, 0] if index + 1 < len(self.rests) else run_end
            outer = np.arange(own[0], min(neighbour, run_end - 1) + 1)
        near = own[np.abs(self.times_s[own] - self.times_s[own[0]]) <= END_WINDOW_S]
        offsets = (self.angles[outer] - np.median(self.angles[near], axis=0)) / gains
        # Only the way along the turn counts, so that neither noise nor an overshoot moves an edge.
        farthest = offsets[np.hypot(*offsets.T).argmax()]
        along = self._weights * farthest
        away = offsets @ along * math.hypot(*farthest) / (along @ farthest or 1)
        times_s = self.times_s[outer]
        if crossed := int(np.argmax(away > EDGE_RAD)):
            pair = slice(crossed - 1, crossed + 1)
            return float(np.interp(EDGE_RAD, away[pair], times_s[pair])), True
        if outer[-1] == neighbour:
            return float(times_s[0] + times_s[-1]) / 2, True
        return (float(times_s[0]), True) if away[0] > EDGE_RAD else (float(times_s[-1]), False)
