"""Body babbling on a pan/tilt head: the moves to try, and the model that they give."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation import motor
from mirrorhead.imitation.motor import AxisModel, MotorModel

MIN_MOVES, MAX_MOVES = 12, 500
MIN_RANGE_RAD = math.radians(20.0)
# Commands keep to this share of the range, as the head may go further than it is told.
RANGE_SHARE = 0.8
MAX_SCATTER_RAD = math.radians(2.0)
MIN_SCATTER_RAD = math.radians(0.02)


class Babbler:
    """Send ``command``, wait until the head is at rest, ``record`` where it is; then ``fit``."""

    def __init__(
        self, lower_rad: ArrayLike, upper_rad: ArrayLike, *, moves: int = 32, seed: int = 0
    ) -> None:
        lower, upper = np.asarray(lower_rad, dtype=float), np.asarray(upper_rad, dtype=float)
        if not (np.isfinite(upper - lower).all() and (upper - lower >= MIN_RANGE_RAD - 1e-9).all()):
            raise MirrorheadError(
                f"babbling needs {math.degrees(MIN_RANGE_RAD):g} degrees or more on each axis, got "
                f"{np.degrees(lower).round(1)} to {np.degrees(upper).round(1)}"
            )
        if not MIN_MOVES <= moves <= MAX_MOVES:
            raise MirrorheadError(f"babbling takes {MIN_MOVES} to {MAX_MOVES} moves, got {moves}")
        rng = np.random.default_rng(seed)
        shares = np.column_stack([_there_and_back(moves, rng), _there_and_back(moves, rng)[::-1]])
        self.commands = (lower + upper) / 2 + RANGE_SHARE * (upper - lower) * (shares - 0.5)
        self._reached: list[Floats] = []

    @property
    def command(self) -> Floats | None:
        """The pan and tilt to send now, uncorrected, or None when all have been tried."""
        return self.commands[len(self._reached)] if self.progress < 1 else None

    @property
    def progress(self) -> float:
        return len(self._reached) / len(self.commands)

    def record(self, reached_rad: ArrayLike) -> None:
        reached = np.array(reached_rad, dtype=float)
        if self.command is None:
            raise MirrorheadError("babbling is over: there is no command to record")
        if reached.shape != (2,) or not np.isfinite(reached).all():
            raise MirrorheadError(f"need a finite pan and tilt, got {reached}")
        self._reached.append(reached)

    def fit(self) -> MotorModel:
        """Raise MirrorheadError, and give no model, if the head did not follow its commands."""
        if (count := len(self._reached)) < MIN_MOVES:
            raise MirrorheadError(f"babbling needs {MIN_MOVES} moves or more, and made {count}")
        commands, reached = self.commands[:count], np.array(self._reached)
        return MotorModel(
            pan=_fit_axis("pan", commands[:, 0], reached[:, 0]),
            tilt=_fit_axis("tilt", commands[:, 1], reached[:, 1]),
        )


def _there_and_back(moves: int, rng: np.random.Generator) -> Floats:
    """Shares of the range, in short hops up and down it, so each part is met from both sides."""
    laps = max(1, round(moves / 12))
    phase = (np.arange(moves) + rng.uniform(-0.2, 0.2, moves)) * laps / moves + 0.25
    return 2 * np.abs(phase - np.round(phase))


def _fit_axis(name: str, commands: Floats, reached: Floats) -> AxisModel:
    direction = np.sign(np.diff(commands))
    # Unless the motor goes on the same way or turns back by enough, it stays in the backlash.
    moved = np.abs(np.diff(reached)) > 0.2 * np.abs(np.diff(commands))
    if moved.mean() < 0.6:
        raise MirrorheadError(f"{name} hardly moved while babbling; check that the head is free")
    commands, reached, direction = commands[1:][moved], reached[1:][moved], direction[moved]
    design = np.column_stack([commands, np.ones_like(commands), -direction / 2])
    # A robust loss, so that a move which was blocked or cut short does not bend the rest.
    shared = least_squares(
        lambda guess: design @ guess - reached, [1.0, 0.0, 0.0], loss="soft_l1", f_scale=0.003
    ).x
    misses = np.abs(reached - design @ shared)
    kept = misses <= max(6 * np.median(misses), math.radians(0.5))
    shared = np.linalg.lstsq(design[kept], reached[kept], rcond=None)[0]
    cells = np.arange(commands.min(), commands.max() + motor.CELL_RAD, motor.CELL_RAD)
    bend, scatter = _fit_bend(commands[kept], (reached - design @ shared)[kept], cells)
    gain, offset, backlash = shared.tolist()
    if not (
        motor.MIN_GAIN <= gain <= motor.MAX_GAIN
        and abs(offset) <= motor.MAX_OFFSET_RAD
        and abs(backlash) <= motor.MAX_BACKLASH_RAD
        and scatter <= MAX_SCATTER_RAD
    ):
        raise MirrorheadError(
            f"{name} does not follow its commands: gain {gain:.2f}, offset "
            f"{math.degrees(offset):.1f}, backlash {math.degrees(backlash):.1f} and scatter "
            f"{math.degrees(scatter):.1f} degrees. Check the head and its description"
        )
    return AxisModel(
        gain=gain,
        offset_rad=offset,
        backlash_rad=backlash,
        scatter_rad=scatter,
        bend_at_rad=tuple(cells.tolist()),
        bend_rad=tuple(bend.tolist()),
    )


def _fit_bend(commands: Floats, misses: Floats, cells: Floats) -> tuple[Floats, float]:
    """A Gaussian process on what the shared law misses; its evidence says how much is noise."""

    def closeness(points: Floats) -> Floats:
        return np.exp(-0.5 * ((points[:, None] - commands) / (np.ptp(commands) / 5)) ** 2)

    def covariance(bent: float) -> Floats:
        return bent * closeness(commands) + (1 - bent) * np.eye(len(commands))

    variance = max(float(misses @ misses) / len(misses), MIN_SCATTER_RAD**2)

    def surprise(bent: float) -> float:
        spread = covariance(bent)
        return misses @ np.linalg.solve(spread, misses) / variance + np.linalg.slogdet(spread)[1]

    bent = min((0.0, 0.5, 0.8, 0.95, 0.99), key=surprise)
    weights = bent * np.linalg.solve(covariance(bent), misses)
    return closeness(cells) @ weights, float(np.std(misses - closeness(commands) @ weights))
