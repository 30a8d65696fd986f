"""Ways, stored as PB vectors of trained networks.

Ways share a network, and so a PB plane, until it is full. That bounds the time to add one, and
the ways in full networks are never touched again.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from mirrorhead.arrays import Floats
from mirrorhead.goals.metric import Metric
from mirrorhead.goals.network import Layers, generate
from mirrorhead.goals.track import Matrix, Record, Track, Vector, resampled

# Values that one network learns: steps x features, over all of its ways.
CAPACITY = 600
STEP_COUNTS = (12, 16, 20, 24, 32, 40, 48, 64)
MAX_COMPONENTS = 8
# A way's root-mean-square distance from its start, in the output nodes' range of 0 to 1.
SIZE = 0.16
TOLERANCE = 0.02 * SIZE
ACCEPTABLE = 0.05 * SIZE


class Way(Record):
    """One movement to a goal. The network gives its shape; its start and size are kept here."""

    goal: str
    rank: int = Field(ge=0, description="0 for the goal's usual way")
    duration_s: float = Field(gt=0)
    start: Vector
    size: float = Field(ge=0)
    shape: Matrix = Field(description="what the network rehearses when another way joins it")
    u: Vector


class Network(Record):
    hidden: int = Field(gt=0)
    context_rates: tuple[float, ...] = Field(min_length=1)
    weights: Vector
    basis: Matrix = Field(description="(output nodes, features): from an output to a state")
    ways: tuple[Way, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        features = self.basis.shape[1]
        if len(self.weights) != self.layers.weight_count or not all(
            len(w.u) == 2 and len(w.start) == w.shape.shape[1] == features and len(w.shape) > 1
            for w in self.ways
        ):
            raise ValueError("the sizes of the network's parts do not agree")
        return self

    @cached_property
    def layers(self) -> Layers:
        return Layers(
            features=len(self.basis), hidden=self.hidden, context_rates=self.context_rates, pb=2
        )

    def generate(self, way: Way, u: Floats | None = None) -> Floats:
        """The way's states from a closed-loop run, under its own PB vector or that of ``u``."""
        start = np.full(len(self.basis), 0.5)
        outputs = generate(
            self.layers, self.weights, way.u if u is None else u, start, len(way.shape)
        )
        return way.start + way.size * (outputs - 0.5) @ self.basis

    def without(self, goals: Collection[str]) -> "Network | None":
        ways = tuple(way for way in self.ways if way.goal not in goals)
        return self.model_copy(update={"ways": ways}) if ways else None


def untrained_way(goal: str, rank: int, track: Track, metric: Metric) -> Way:
    """Describe an evenly sampled track in as few steps as keep its detail."""
    moves = track.states - track.states[0]
    size = max(float(np.sqrt(((moves * metric.weights) ** 2).sum(axis=1).mean())), 1e-9)
    for steps in STEP_COUNTS:
        shape = resampled(moves, min(steps, len(moves)))
        lost = (resampled(shape, len(moves)) - moves) * metric.weights
        if np.sqrt((lost**2).sum(axis=1).mean()) < TOLERANCE / SIZE * size:
            break
    return Way(
        goal=goal, rank=rank, duration_s=track.duration_s, start=track.states[0],
        size=size, shape=shape / size, u=np.zeros(2),
    )  # fmt: skip


def with_ways(
    networks: Sequence[Network], ways: Sequence[Way], metric: Metric, seed: int
) -> list[Network]:
    """Train ``ways`` into the last network if it takes them without harm, else into new ones."""
    if networks and _Lesson.of(joined := [*networks[-1].ways, *ways], metric).fits:
        network, error = _train(joined, metric, seed, attempts=1)
        if error < ACCEPTABLE:
            return [*networks[:-1], network]
    groups: list[list[Way]] = [[]]
    for way in ways:
        if groups[-1] and not _Lesson.of([*groups[-1], way], metric).fits:
            groups.append([])
        groups[-1].append(way)
    return [
        *networks,
        *(network for group in groups for network in _train_well(group, metric, seed)),
    ]


def _train_well(ways: list[Way], metric: Metric, seed: int) -> list[Network]:
    network, error = _train(ways, metric, seed, attempts=1 if len(ways) > 1 else 2)
    if error < ACCEPTABLE or len(ways) == 1:
        return [network]
    half = len(ways) // 2
    return _train_well(ways[:half], metric, seed) + _train_well(ways[half:], metric, seed)


def _train(ways: list[Way], metric: Metric, seed: int, attempts: int) -> tuple[Network, float]:
    # Imported here, so that commands which only recognise start sooner.
    from mirrorhead.goals.rnnpb import Preset, Rnnpb
    from mirrorhead.goals.training import LevenbergMarquardt

    lesson = _Lesson.of(ways, metric)
    per_node = np.sqrt(len(lesson.basis))
    # A movement is no pure oscillation, and is learned soonest in closed loop from the start.
    trainer = LevenbergMarquardt(
        tolerance=TOLERANCE / per_node, attempts=attempts, oscillatory=False, stages=((1.0, 25),)
    )
    values = sum(target.size for target in lesson.targets)
    longest = max(len(target) for target in lesson.targets)
    hidden = max(8 + values // (9 + 2 * len(lesson.basis)), round(0.7 * longest))
    model = Rnnpb(Preset(hidden=hidden, context=1, trainer=trainer), seed=seed).fit(lesson.targets)
    network = Network(
        hidden=model.layers_.hidden,
        context_rates=model.layers_.context_rates,
        weights=model.fit_.weights,
        basis=lesson.basis,
        ways=tuple(w.model_copy(update={"u": u}) for w, u in zip(ways, model.fit_.u, strict=True)),
    )
    # Jitter from one step to the next need not be learned.
    jitter = [np.linalg.norm(np.diff(x, 2, axis=0)) / np.sqrt(len(x)) / 4 for x in lesson.targets]
    return network, float((model.fit_.rmse * per_node - jitter).max())


@dataclass(frozen=True)
class _Lesson:
    """Shapes as output nodes can learn them: along their principal axes, around 0.5."""

    targets: list[Floats]
    basis: Floats
    fits: bool

    @classmethod
    def of(cls, ways: Sequence[Way], metric: Metric) -> Self:
        shapes = [way.shape * metric.weights for way in ways]
        together = np.concatenate(shapes)
        variances, axes = np.linalg.eigh(together.T @ together)
        needed = max(int((variances.cumsum() > (TOLERANCE / SIZE) ** 2 * variances.sum()).sum()), 1)
        axes = axes[:, -min(needed, MAX_COMPONENTS) :]
        scale = 1 / max(
            np.sqrt((together**2).sum(axis=1).mean()) / SIZE,
            np.abs(together @ axes).max() / 0.42,
            1e-9,
        )
        units = np.divide(1, metric.weights, out=np.zeros(len(axes)), where=metric.weights > 0)
        return cls(
            targets=[0.5 + scale * shape @ axes for shape in shapes],
            basis=axes.T * units / scale,
            fits=needed <= MAX_COMPONENTS and len(together) * needed <= CAPACITY,
        )
