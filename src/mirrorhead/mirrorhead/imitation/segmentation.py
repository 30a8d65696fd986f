"""Splitting a continuous demonstration at its sub-goals: the places where it comes to rest."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError


@dataclass(frozen=True)
class Rest:
    start_s: float
    end_s: float
    position: Floats


def find_rests(
    times_s: ArrayLike, values: ArrayLike, *, radius: float, min_duration_s: float = 0.4
) -> list[Rest]:
    """The stretches, in order, in which ``values`` (samples, features) stay within ``radius``.

    A single wild sample does not end a rest, and neither do samples that are missing or NaN. Two
    rests in one place are one, unless the demonstration went twice ``radius`` away in between.
    """
    times, points = np.asarray(times_s, dtype=float), np.asarray(values, dtype=float)
    if times.ndim != 1 or len(times) != len(points) or not (np.diff(times) >= 0).all():
        raise MirrorheadError("a demonstration needs a time for each sample, in rising order")
    if not (radius > 0 and min_duration_s > 0):
        raise MirrorheadError(f"need a radius and duration above 0, got {radius}, {min_duration_s}")
    points = points[:, None] if points.ndim == 1 else points
    known = np.isfinite(points).all(axis=1)
    times, points = times[known], median_filter(points[known], size=(3, 1), mode="nearest")

    stretches: list[tuple[int, int]] = []
    rows, start = points.tolist(), 0
    while start < len(rows):
        end = _end_of_stay(rows, start, radius)
        if _seen_for(times[start:end], min_duration_s) < min_duration_s:
            start += 1
            continue
        if stretches and _same_rest(points, stretches[-1], (start, end), radius):
            start = stretches.pop()[0]
        stretches.append((start, end))
        start = end
    return [
        Rest(float(times[start]), float(times[end - 1]), np.median(points[start:end], axis=0))
        for start, end in stretches
    ]


def _end_of_stay(rows: list[list[float]], start: int, radius: float) -> int:
    """Where the samples first leave their running mean, or carry it away from where it began."""
    mean = rows[start]
    for end in range(start + 1, len(rows)):
        if math.dist(rows[end], mean) > radius or math.dist(rows[start], mean) > radius:
            return end
        mean = [m + (x - m) / (end - start + 1) for m, x in zip(mean, rows[end], strict=True)]
    return len(rows)


def _seen_for(times: Floats, min_duration_s: float) -> float:
    """The time covered, in which a gap counts for too little to make a rest by itself."""
    return float(np.minimum(np.diff(times), min_duration_s / 2).sum()) + 1e-9


def _same_rest(
    points: Floats, first: tuple[int, int], second: tuple[int, int], radius: float
) -> bool:
    here, there = (np.median(points[start:end], axis=0) for start, end in (first, second))
    strayed = np.linalg.norm(points[first[1] : second[0]] - here, axis=1).max(initial=0)
    return bool(math.dist(here, there) <= 1.5 * radius and strayed <= 2 * radius)
