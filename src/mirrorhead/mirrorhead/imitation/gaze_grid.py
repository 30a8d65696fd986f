"""A head's range of pan and tilt as a finite world, in which an observer works as in a maze."""

import math

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.world import World, grid_neighbours

MOVES = np.array([(pan, tilt) for pan in (-1, 0, 1) for tilt in (-1, 0, 1) if pan or tilt])
MAX_CELLS = 250_000


class GazeGrid:
    """States are cells of pan and tilt, and each action aims at one of the eight cells around."""

    def __init__(
        self, lower_rad: ArrayLike, upper_rad: ArrayLike, *, cell_rad: float = math.radians(5)
    ) -> None:
        self._lower = np.asarray(lower_rad, dtype=float)
        span = np.asarray(upper_rad) - self._lower
        if not (0 < cell_rad <= span.min() and span.prod() <= MAX_CELLS * cell_rad**2):
            raise MirrorheadError(
                f"cells of {cell_rad:g} rad must divide {span} rad into 1 to {MAX_CELLS} cells"
            )
        self.shape = np.round(span / cell_rad).astype(int)
        self._cell = span / self.shape
        neighbours = grid_neighbours(np.ones(self.shape, bool), MOVES)
        self.world = World(neighbours, len(MOVES), cues=np.zeros_like(neighbours))

    def state_at(self, angles_rad: ArrayLike) -> int:
        """The nearest cell, also for angles outside the grid."""
        cell = (np.asarray(angles_rad) - self._lower) // self._cell
        if not np.isfinite(cell).all():
            raise MirrorheadError(f"need a finite pan and tilt, got {angles_rad!r}")
        return int(np.ravel_multi_index(tuple(cell.astype(int)), tuple(self.shape), mode="clip"))

    def angles(self, state: int) -> Floats:
        """The pan and tilt at the middle of a cell."""
        cell = divmod(self.world.check_state(state), self.shape[1])
        return self._lower + np.add(cell, 0.5) * self._cell

    def target(self, state: int, action: int) -> Floats:
        """The pan and tilt that an action aims at, which are always inside the grid."""
        return self.angles(self.state_at(self.angles(state) + MOVES[action] * self._cell))
