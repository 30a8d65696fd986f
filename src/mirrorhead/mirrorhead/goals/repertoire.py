"""The goals that have been taught, and the networks that hold their movements."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.stored import Stored
from mirrorhead.goals.calibration import Calibration
from mirrorhead.goals.evidence import end_point
from mirrorhead.goals.expectations import Expectations
from mirrorhead.goals.metric import Metric
from mirrorhead.goals.network import logistic
from mirrorhead.goals.networks import Network, Way, untrained_way, with_ways
from mirrorhead.goals.recognition import Recognizer
from mirrorhead.goals.track import Matrix, Record, Track, Vector, resampled
from mirrorhead.goals.ways import MAX_TICKS, find_ways, spread_over

MAX_GOALS = 500
MAX_KEPT = 5
MIN_SAMPLES = 3


class Demonstration(Record):
    duration_s: float
    states: Matrix

    @classmethod
    def of(cls, track: Track) -> Self:
        count = min(len(track), MAX_TICKS)
        states = track.at(np.linspace(track.times_s[0], track.times_s[-1], count))
        return cls(duration_s=track.duration_s, states=states)

    @property
    def track(self) -> Track:
        return Track.evenly(self.states, self.duration_s)


class Goal(Record):
    demonstrations: int
    end: Vector
    kept: tuple[Demonstration, ...]


class Repertoire(Stored):
    """Immutable: ``fit``, ``teach`` and ``forget`` return a new one, so that a recogniser can
    go on with the old one meanwhile.

    The metric and the calibration are fitted to the demonstrations, unless ``preset`` is set.
    A demonstration that differs from its goal's average by ``distinct`` is a way of its own.
    """

    KIND: ClassVar[str] = "goals"

    features: tuple[str, ...] = ()
    preset: bool = False
    distinct: float = 0.005
    metric: Metric | None = None
    calibration: Calibration = Calibration()
    taught: dict[str, Goal] = {}  # noqa: RUF012 - pydantic copies defaults
    networks: tuple[Network, ...] = ()

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        sizes = {network.basis.shape[1] for network in self.networks}
        sizes |= {len(goal.end) for goal in self.taught.values()}
        sizes |= {d.states.shape[1] for goal in self.taught.values() for d in goal.kept}
        if self.metric:
            sizes |= {len(self.metric.centre), len(self.metric.weights)}
        in_networks = {way.goal for network in self.networks for way in network.ways}
        if sizes - {len(self.features)} or in_networks != set(self.taught):
            raise ValueError("its goals, features and networks do not agree")
        if self.metric is None and (self.taught or self.preset):
            raise ValueError("the metric is missing")
        return self

    @property
    def goals(self) -> list[str]:
        """The names, in the order of every posterior."""
        return list(self.taught)

    def fit(self, tracks: Sequence[Track], goals: Sequence[str], *, seed: int = 0) -> Self:
        """Return this repertoire with the goal of each track learned, or learned anew."""
        if len(tracks) != len(goals) or not len(tracks):
            raise MirrorheadError(f"need a goal for each track, got {len(goals)} for {len(tracks)}")
        lessons: dict[str, list[Track]] = {}
        for track, goal in zip(tracks, goals, strict=True):
            lessons.setdefault(str(goal), []).append(track)
        base = self._changed(features=self.features or _numbered(tracks[0].states.shape[1]))
        base._check_lessons(lessons)
        taught = self.taught | {name: _goal(shown) for name, shown in lessons.items()}
        kept = {name: [d.track for d in goal.kept] for name, goal in taught.items()}

        metric, calibration = self.metric, self.calibration
        if metric is None or not self.preset:
            metric = Metric.fit([track for shown in kept.values() for track in shown])
            ticked = [[metric.ticks(track) for track in shown] for shown in kept.values()]
            calibration = Calibration.fit(ticked, metric)
        ways = [
            untrained_way(name, rank, way, metric)
            for name, shown in lessons.items()
            for rank, way in enumerate(find_ways(shown, metric, self.distinct))
        ]
        networks = with_ways(self._networks_without(*lessons), ways, metric, seed)
        return base._changed(
            metric=metric, calibration=calibration, taught=taught, networks=networks
        )

    def teach(self, goal: str, demonstrations: Sequence[Track], *, seed: int = 0) -> Self:
        return self.fit(demonstrations, [goal] * len(demonstrations), seed=seed)

    def forget(self, goal: str) -> Self:
        self.usual_way(goal)
        taught = {name: known for name, known in self.taught.items() if name != goal}
        return self._changed(taught=taught, networks=self._networks_without(goal))

    def predict_proba(self, tracks: Sequence[Track], *, end_points: bool = True) -> Floats:
        """(tracks, goals): the posterior given that each track, finished or not, has a taught goal.

        Without ``end_points`` it rests on the networks alone. ``Recognizer`` also says "unknown".
        """
        recognizer = Recognizer(self.expectations, end_points=end_points)
        rows = [recognizer.read(track).given_known for track in tracks]
        return np.reshape(rows, (len(tracks), len(self.taught)))

    def predict(self, tracks: Sequence[Track], *, end_points: bool = True) -> list[str]:
        goals = self.goals
        return [goals[i] for i in self.predict_proba(tracks, end_points=end_points).argmax(axis=1)]

    def generate(self, goal: str, *, step_s: float | None = None) -> Track:
        """The goal's usual way, from the network in closed loop."""
        index, way = self.usual_way(goal)
        count = max(round(way.duration_s / (step_s or self.expectations.metric.tick_s)), 1) + 1
        return Track.evenly(resampled(self.networks[index].generate(way), count), way.duration_s)

    def pb(self, goal: str) -> Floats:
        return logistic(self.usual_way(goal)[1].u)

    def usual_way(self, goal: str) -> tuple[int, Way]:
        """The number of the network that holds it, and the way."""
        ways = [(i, w) for i, net in enumerate(self.networks) for w in net.ways if w.goal == goal]
        if not ways:
            known = ", ".join(self.goals) or "none"
            raise MirrorheadError(f"there is no goal {goal!r}; the goals are: {known}")
        return min(ways, key=lambda found: found[1].rank)

    @cached_property
    def expectations(self) -> Expectations:
        if not (self.taught and self.metric):
            raise MirrorheadError("no goal has been taught: use what fit() or teach() returns")
        ends = {name: goal.end for name, goal in self.taught.items()}
        return Expectations(ends, self.networks, self.metric, self.calibration)

    def _changed(self, **changes: Any) -> Self:
        return type(self)(
            **{name: getattr(self, name) for name in type(self).model_fields} | changes
        )

    def _networks_without(self, *goals: str) -> list[Network]:
        return [left for network in self.networks if (left := network.without(goals))]

    def _check_lessons(self, lessons: Mapping[str, Sequence[Track]]) -> None:
        if (count := len(self.taught.keys() | lessons.keys())) > MAX_GOALS:
            raise MirrorheadError(f"{count} goals are more than the limit of {MAX_GOALS}")
        for goal, tracks in lessons.items():
            if not goal.strip():
                raise MirrorheadError("a goal needs a name")
            for track in tracks:
                if track.states.shape[1] != len(self.features):
                    raise MirrorheadError(
                        f"a demonstration of {goal!r} has {track.states.shape[1]} features; "
                        f"expected {', '.join(self.features)}"
                    )
                if len(track) < MIN_SAMPLES:
                    raise MirrorheadError(
                        f"a demonstration of {goal!r} has fewer than {MIN_SAMPLES} samples"
                    )


def _goal(tracks: Sequence[Track]) -> Goal:
    return Goal(
        demonstrations=len(tracks),
        end=end_point([track.states for track in tracks]),
        kept=tuple(Demonstration.of(tracks[i]) for i in spread_over(len(tracks), MAX_KEPT)),
    )


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(f"x{i + 1}" for i in range(count))
