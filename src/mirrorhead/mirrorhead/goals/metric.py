"""Makes movements comparable whatever their units and rate: even ticks, each with a signature."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numba import njit
from pydantic import Field

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.goals.track import Record, Track, Vector

TICKS_PER_MOVEMENT = 45
# Speeds above this share of the usual one count by their square root, so direction matters most.
KNEE = 0.5
# A longer gap in a track is bridged as if it were this many ticks long.
MAX_GAP_TICKS = 50
# Keeps a wild sample within single precision when it is squared.
FARTHEST = 1e6


class Metric(Record):
    """A position is ``(state - centre) * weights``. Its signature is [velocity, position]."""

    tick_s: float = Field(gt=0)
    centre: Vector
    weights: Vector
    smoothing_ticks: float = Field(default=1.0, gt=0)
    usual_speed: float = Field(gt=0, description="in positions a tick")

    @classmethod
    def fit(cls, tracks: Sequence[Track]) -> Self:
        interval = np.median([track.duration_s / (len(track) - 1) for track in tracks])
        duration = np.median([track.duration_s for track in tracks])
        tick_s = float(interval * max(1, round(duration / TICKS_PER_MOVEMENT / interval)))
        ticked = [Ticker(tick_s, t.states.shape[1]).feed(t.times_s, t.states) for t in tracks]
        centre = np.concatenate(ticked).mean(axis=0)
        moves = np.concatenate([states - states.mean(axis=0) for states in ticked])
        overall = np.concatenate(ticked).std(axis=0)
        # A feature that differs between movements but hardly within them must not be blown up.
        spread = np.maximum(moves.std(axis=0), 0.2 * overall)
        varies = spread > 1e-12 * np.abs(centre)
        if not (moves.std(axis=0) > 1e-12 * np.abs(centre)).any():
            raise MirrorheadError("nothing moves in the demonstrations")
        # Nor may one that is only jitter, which shows in changes as large as its whole spread.
        changes = np.concatenate([np.diff(states, axis=0) for states in ticked])
        smoothness = (
            np.clip(1 - ((changes / (spread + 1e-300)) ** 2).mean(axis=0) / 2, 0.2, 1) * varies
        )
        weights = smoothness / smoothness.max() / np.where(varies, spread, 1)
        # The default smoothing averages the latest changes, with weights that halve.
        halving = 0.5 ** np.arange(1, 12)
        velocities = [
            np.convolve(column, halving)[: len(column)] for column in (changes * weights).T
        ]
        speed = np.sqrt(np.square(velocities).sum(axis=0).mean())
        return cls(tick_s=tick_s, centre=centre, weights=weights, usual_speed=speed)

    def ticks(self, track: Track) -> Floats:
        """The track's states (ticks, features)."""
        return Ticker(self.tick_s, len(self.centre)).feed(track.times_s, track.states)

    def positions(self, states: Floats) -> Floats:
        return (states - self.centre) * self.weights

    def start(self, state: Floats) -> Floats:
        """The smoothed position of a movement that begins at ``state``."""
        return np.clip(self.positions(state), -FARTHEST, FARTHEST)

    def signatures(self, states: Floats, trailing: Floats | None = None) -> Floats:
        """(ticks, 2 x features). ``trailing``, the smoothed position so far, is moved on."""
        trailing = self.start(states[0]) if trailing is None else trailing
        return _signatures(
            states, self.centre, self.weights, self.smoothing_ticks, self.usual_speed, trailing
        )


class Ticker:
    """Turns samples at any times into states at even ticks, smoothing those that come faster."""

    def __init__(self, tick_s: float, features: int) -> None:
        self._tick_s = tick_s
        self._clock = np.full(2, np.nan)  # The last sample's time, and the wait for the next tick.
        self._level = np.zeros(features)

    def feed(self, times_s: Floats, states: Floats) -> Floats:
        return _ticks(times_s, states, self._tick_s, self._clock, self._level)


@njit(cache=True, error_model="numpy")
def _ticks(times: Floats, states: Floats, tick: float, clock: Floats, level: Floats) -> Floats:
    if np.isnan(clock[0]):
        clock[0], clock[1] = times[0], 0.0
        for f in range(len(level)):
            level[f] = states[0, f]
    most = min((times[-1] - clock[0]) / tick, MAX_GAP_TICKS * len(times))
    out, count = np.empty((int(most) + 2, len(level))), 0
    for i in range(len(times)):
        elapsed = max(min(times[i] - clock[0], MAX_GAP_TICKS * tick), 1e-9 * tick)
        share = min(1.0, 2 * elapsed / (tick + elapsed))
        # A tick that is nearly due is taken now, so that rounded time stamps cost no delay.
        while clock[1] <= elapsed + 0.25 * min(elapsed, tick) and count < len(out):
            along = share * min(clock[1] / elapsed, 1.0)
            for f in range(len(level)):
                out[count, f] = level[f] + along * (states[i, f] - level[f])
            count += 1
            clock[1] += tick
        for f in range(len(level)):
            level[f] += share * (states[i, f] - level[f])
        clock[0], clock[1] = times[i], clock[1] - elapsed
    return out[:count]


@njit(cache=True, error_model="numpy")
def _signatures(
    states: Floats,
    centre: Floats,
    weights: Floats,
    smoothing: float,
    speed: float,
    trailing: Floats,
) -> Floats:
    features = len(trailing)
    out, velocity = np.empty((len(states), 2 * features), np.float32), np.empty(features)
    for t in range(len(states)):
        squared = 0.0
        for f in range(features):
            position = min(max((states[t, f] - centre[f]) * weights[f], -FARTHEST), FARTHEST)
            velocity[f] = (position - trailing[f]) / (1 + smoothing)
            trailing[f] += velocity[f]
            squared += (velocity[f] / speed) ** 2
            out[t, features + f] = position
        scale = np.sqrt(np.sqrt((1 + KNEE**2) / (squared + KNEE**2))) / speed
        for f in range(features):
            out[t, f] = velocity[f] * scale
    return out
