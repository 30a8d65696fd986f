"""A maze: its cells and walls, what the observer senses of it, and what moves really do."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mirrorhead.arrays import Bools, Ints
from mirrorhead.imitation.forward import ForwardModel
from mirrorhead.imitation.world import NOWHERE, STAY, World, grid_neighbours

# North, east, south and west, as steps in row and column.
MOVES = np.array([[-1, 0], [0, 1], [1, 0], [0, -1]])
SUCCESS = 0.8
OPENED_SHARE = 0.15


@dataclass(frozen=True)
class Maze:
    """The states are the ``free`` cells, row by row. ``walls`` is (states, moves)."""

    free: Bools
    walls: Bools

    @classmethod
    def from_cells(cls, free: Bools) -> Self:
        """A maze whose only walls are its blocked cells."""
        return cls(free, grid_neighbours(free, MOVES) == NOWHERE)

    @classmethod
    def generate(cls, size: int, rng: np.random.Generator) -> Self:
        """A square depth-first maze, with some of its remaining walls opened to make loops."""
        free = np.ones((size, size), bool)
        adjacent = grid_neighbours(free, MOVES)
        walls = np.ones(adjacent.shape, bool)
        shuffled = rng.permuted(np.tile(np.arange(4), (len(adjacent), 1)), axis=1)
        path = [int(rng.integers(len(adjacent)))]
        visited = {NOWHERE, path[0]}
        while path:
            cell = path[-1]
            for move in shuffled[cell].tolist():
                if (other := int(adjacent[cell, move])) not in visited:
                    walls[cell, move] = walls[other, (move + 2) % 4] = False
                    visited.add(other)
                    path.append(other)
                    break
            else:
                path.pop()
        inner = np.argwhere(walls & (adjacent > np.arange(len(adjacent))[:, None]))
        cells, moves = rng.permutation(inner)[: round(OPENED_SHARE * len(inner))].T
        walls[cells, moves] = walls[adjacent[cells, moves], (moves + 2) % 4] = False
        return cls(free, walls)

    @cached_property
    def cells(self) -> Ints:
        """The row and column of each state."""
        return np.argwhere(self.free)

    @cached_property
    def world(self) -> World:
        """The observer senses the walls, and is not told that they block."""
        return World(grid_neighbours(self.free, MOVES), len(MOVES), cues=self.walls)

    @cached_property
    def dynamics(self) -> ForwardModel:
        """The truth: a move that fails goes one of the other ways, and a wall stops either."""
        aimed = np.where(np.eye(len(MOVES)), SUCCESS, (1 - SUCCESS) / (len(MOVES) - 1))
        table = np.empty((len(self.walls), len(MOVES), len(MOVES) + 1))
        np.multiply(aimed, ~self.walls[:, None], out=table[:, :, 1:])
        table[:, :, STAY] = self.walls @ aimed
        return ForwardModel(self.world, table)
