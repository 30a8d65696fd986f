"""A movement as states of the world over time, whichever body made it."""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError

MAX_FEATURES = 256
MAX_MAGNITUDE = 1e100


def _finite_array(dimensions: int) -> PlainValidator:
    def check(values: Any) -> Floats:
        try:
            array = np.array(values, dtype=float, order="C")
        except TypeError as error:
            raise ValueError("should hold only numbers") from error
        if array.ndim != dimensions or not array.size or not np.isfinite(array).all():
            raise ValueError(f"should be a {dimensions}-dimensional array of finite numbers")
        return array

    return PlainValidator(check)


Vector = Annotated[Floats, _finite_array(1), PlainSerializer(np.ndarray.tolist)]
Matrix = Annotated[Floats, _finite_array(2), PlainSerializer(np.ndarray.tolist)]


class Record(BaseModel):
    """An immutable part of a stored file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Track:
    """``states`` (samples, features) at rising ``times_s``, which need not be evenly spaced.

    A sample that holds a NaN is a dropped frame, and is left out.
    """

    def __init__(self, times_s: ArrayLike, states: ArrayLike) -> None:
        times, values = np.asarray(times_s, dtype=float), np.asarray(states, dtype=float)
        values = values[:, None] if values.ndim == 1 else values
        if times.ndim != 1 or values.ndim != 2 or len(times) != len(values):
            raise MirrorheadError(
                f"a track needs one time for each state, got shapes {times.shape}, {values.shape}"
            )
        if not 1 <= values.shape[1] <= MAX_FEATURES:
            raise MirrorheadError(f"need 1 to {MAX_FEATURES} features, got {values.shape[1]}")
        seen = ~np.isnan(values).any(axis=1)
        self.times_s: Floats = times[seen]
        self.states: Floats = np.ascontiguousarray(values[seen])
        if not seen.any():
            raise MirrorheadError("a track needs at least one complete sample")
        if not max(np.abs(self.states).max(), 0) < MAX_MAGNITUDE:
            raise MirrorheadError("a track holds an infinite or absurdly large value")
        if not (np.isfinite(self.times_s).all() and (np.diff(self.times_s) > 0).all()):
            raise MirrorheadError("a track's times must rise from each sample to the next")

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0])

    def at(self, times_s: Floats) -> Floats:
        return np.column_stack([np.interp(times_s, self.times_s, x) for x in self.states.T])

    def first(self, count: int) -> Self:
        return type(self)(self.times_s[:count], self.states[:count])

    @classmethod
    def evenly(cls, states: Floats, duration_s: float) -> Self:
        return cls(np.linspace(0, duration_s, len(states)), states)


def resampled(states: Floats, count: int) -> Floats:
    """Evenly spaced states at another count, by a cubic through each four neighbours."""
    places = np.linspace(0, len(states) - 1, count)
    i = np.minimum(places.astype(int), len(states) - 2)
    s = (places - i)[:, None]
    slopes = np.gradient(states, axis=0)
    rise = states[i + 1] - states[i]
    return (
        states[i]
        + s * rise
        + s * (1 - s) * ((1 - s) * (slopes[i] - rise) - s * (slopes[i + 1] - rise))
    )
