"""State identification: continuous observations reduced to a finite set of states."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator
from scipy.cluster.vq import kmeans, vq

from mirrorhead.arrays import Floats, Ints
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.stored import Stored

RESTARTS = 4


class StateIdentifier(Stored):
    """Principal components, and the centre of each state in their space."""

    KIND: ClassVar[str] = "state_identifier"

    mean: list[float]
    components: list[list[float]]
    centres: list[list[float]]

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        widths = {*map(len, self.components)}, {*map(len, self.centres)}
        if widths != ({len(self.mean)}, {len(self.components)}):
            raise ValueError("the mean, components and centres differ in size")
        return self

    @classmethod
    def fit(
        cls, observations: ArrayLike, n_states: int, *, variance: float = 0.95, seed: int = 0
    ) -> Self:
        """Keep the components that hold ``variance`` of the total, and cluster by k-means.

        Observations are (samples, features), and the features should share a unit.
        """
        points = _as_points(observations)
        if not 0 < variance <= 1:
            raise MirrorheadError(f"the share of variance must be in (0, 1], got {variance}")
        mean = points.mean(axis=0)
        _, spread, axes = np.linalg.svd(points - mean, full_matrices=False)
        held = np.cumsum(spread**2)
        components = axes[: np.searchsorted(held, variance * held[-1]) + 1]
        reduced = (points - mean) @ components.T
        if not 1 <= n_states <= (different := len(np.unique(reduced, axis=0))):
            raise MirrorheadError(f"{different} different samples cannot give {n_states} states")
        rng = np.random.default_rng(seed)
        settled = 1e-4 * reduced.std()
        tries = [
            kmeans(reduced, _spread_out(reduced, n_states, rng), thresh=settled)
            for _ in range(RESTARTS)
        ]
        centres, _ = min(tries, key=lambda attempt: attempt[1])
        return cls(mean=mean.tolist(), components=components.tolist(), centres=centres.tolist())

    @property
    def n_states(self) -> int:
        return len(self.centres)

    def identify(self, observations: ArrayLike) -> Ints:
        """The state of each row of (samples, features)."""
        points = _as_points(observations)
        if points.shape[1] != len(self.mean):
            raise MirrorheadError(f"need {len(self.mean)} features, got {points.shape[1]}")
        return vq((points - self.mean) @ np.transpose(self.components), np.array(self.centres))[0]

    def typical(self, states: ArrayLike) -> Floats:
        """The observation at the centre of each state."""
        return np.array(self.centres)[np.asarray(states)] @ self.components + self.mean


def _as_points(observations: ArrayLike) -> Floats:
    points = np.asarray(observations, dtype=float)
    if points.ndim != 2 or not points.size or not np.isfinite(points).all():
        raise MirrorheadError("observations need a row of finite numbers for each sample")
    return points


def _spread_out(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """k-means++ seeds, for which ``kmeans`` has no option."""
    chosen = [rng.integers(len(points))]
    nearest = np.full(len(points), np.inf)
    while len(chosen) < count:
        nearest = np.minimum(nearest, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(rng.choice(len(points), p=nearest / nearest.sum()))
    return points[chosen]
