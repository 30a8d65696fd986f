"""A finite world as the observer knows it before acting, and babbling to find out the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.arrays import Bools, Ints
from mirrorhead.errors import MirrorheadError

STAY = 0
NOWHERE = -1

Body = Callable[[int, int], int]
"""Takes a state and an action, acts, and returns the state that follows."""


class World:
    """States and actions numbered from 0, and where one step might lead. Not what actions do.

    Args:
        neighbours: For each state, the other states that one step might reach. Rows may differ
            in length, and ``NOWHERE`` fills a gap. Staying put is always possible.
        n_actions: How many actions there are.
        cues: Optional whole numbers, shaped like ``neighbours``: what the observer senses on the
            way to each, such as 1 for a wall. They declare that a column means the same move in
            every state, so that what is learned in one state carries over to those like it.

    Attributes:
        successors: (states, outcomes). Outcome ``STAY`` is the state itself, and outcome k + 1 is
            its neighbour k.
    """

    def __init__(
        self,
        neighbours: Sequence[Sequence[int]] | Ints,
        n_actions: int,
        cues: ArrayLike | None = None,
    ) -> None:
        table = _as_table(neighbours)
        if n_actions < 1 or not len(table):
            raise MirrorheadError("a world needs at least one state and one action")
        if table.size and not NOWHERE <= table.min() <= table.max() < len(table):
            wrong = table[(table < NOWHERE) | (table >= len(table))][0]
            raise MirrorheadError(f"neighbour {wrong} is not a state from 0 to {len(table) - 1}")
        self.n_states, self.n_actions = len(table), n_actions
        self.successors = np.column_stack([np.arange(len(table)), table]).astype(np.int32)
        for k in range(1, self.successors.shape[1]):
            repeated = (self.successors[:, :k] == self.successors[:, k, None]).any(axis=1)
            self.successors[repeated, k] = NOWHERE
        self.cues: Ints | None = None
        if cues is not None:
            if np.shape(cues) != table.shape:
                raise MirrorheadError(f"cues need the shape {table.shape}, got {np.shape(cues)}")
            self.cues = np.unique(np.asarray(cues), return_inverse=True)[1].reshape(table.shape)

    def check_state(self, state: int) -> int:
        if not 0 <= state < self.n_states:
            raise MirrorheadError(f"{state} is not a state from 0 to {self.n_states - 1}")
        return state

    def outcome(self, state: int, next_state: int) -> int:
        """The column of ``successors`` that a step took."""
        row = self.successors[self.check_state(state)].tolist()
        if self.check_state(next_state) not in row:
            raise MirrorheadError(f"state {next_state} is not a neighbour of state {state}")
        return row.index(next_state)

    def outcomes(self, states: Ints, next_states: Ints) -> Ints:
        """``outcome`` for many steps at once."""
        for visited in (states, next_states):
            self.check_state(visited.min(initial=0))
            self.check_state(visited.max(initial=0))
        matches = self.successors[states] == next_states[:, None]
        for step in np.flatnonzero(~matches.any(axis=1))[:1]:
            self.outcome(states[step], next_states[step])
        return matches.argmax(axis=1)


@dataclass(frozen=True)
class Experience:
    """Steps that the observer took itself: three arrays of one length."""

    states: Ints
    actions: Ints
    next_states: Ints


def babble(
    world: World, body: Body, *, start: int, steps: int, rng: np.random.Generator
) -> Experience:
    """Take random actions, and record what they did."""
    actions = rng.integers(world.n_actions, size=steps)
    path = [start]
    for action in actions.tolist():
        path.append(body(path[-1], action))
    states = np.array(path)
    return Experience(states[:-1], actions, states[1:])


def grid_neighbours(free: Bools, moves: Ints) -> Ints:
    """For each free cell, row by row, the cell that each move of one row and column leads to."""
    states = np.full(np.add(free.shape, 2), NOWHERE, np.int32)
    states[1:-1, 1:-1][free] = np.arange(free.sum())
    rows, columns = np.nonzero(free)
    return np.column_stack([states[rows + 1 + down, columns + 1 + right] for down, right in moves])


def _as_table(neighbours: Sequence[Sequence[int]] | Ints) -> Ints:
    if not isinstance(neighbours, np.ndarray):
        width = max(map(len, neighbours), default=0)
        neighbours = np.array([[*row, *[NOWHERE] * (width - len(row))] for row in neighbours])
    if neighbours.size and (neighbours.ndim != 2 or neighbours.dtype.kind not in "iu"):
        raise MirrorheadError("neighbours need a row of whole numbers for each state")
    return neighbours
