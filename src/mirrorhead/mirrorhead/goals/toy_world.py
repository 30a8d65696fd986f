"""The paper's toy world (section 4.3): a board, two goals, and only a distance to perceive."""

from dataclasses import dataclass

import numpy as np

from mirrorhead.arrays import Floats, Ints
from mirrorhead.goals.acting import act_out
from mirrorhead.goals.rnnpb import Preset, Rnnpb
from mirrorhead.imitation.forward import ForwardModel
from mirrorhead.imitation.world import NOWHERE, World, babble

GOALS = ("dot to cross", "cross to dot")
# The paper does not give the board's size. The dot and the cross are in opposite corners.
SIDE = 5
DOT, CROSS = 0, SIDE * SIDE - 1
SQUARES = np.argwhere(np.ones((SIDE, SIDE)))
MOVES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)])
ROOK, KING = 4, 8


def perceived() -> Floats:
    """Each square's distance to the cross, (squares, 1), within the output nodes' range."""
    distances = np.linalg.norm(SQUARES - SQUARES[CROSS], axis=1, keepdims=True)
    return 0.1 + 0.8 * distances / distances.max()


def paths(goal: int) -> dict[str, Ints]:
    """The squares along two edges, either way round, and along the staircase between them."""
    n = SIDE - 1
    ways = {"edge": [0] * n + [1] * n, "other edge": [1] * n + [0] * n, "diagonal": [0, 1] * n}
    out = {name: np.cumsum([0, *MOVES[moves] @ (SIDE, 1)]) for name, moves in ways.items()}
    return {name: squares[::-1] if goal else squares for name, squares in out.items()}


@dataclass(frozen=True)
class ToyRun:
    """``distances[i, j]`` is Eq. 7 between goal i's untaught path and goal j's PB vector."""

    model: Rnnpb
    distances: Floats

    @property
    def right(self) -> bool:
        return self.distances.argmin(axis=1).tolist() == [0, 1]

    @property
    def epsilon(self) -> float:
        return float(self.distances.diagonal().max())


def run_toy_world(preset: Preset, seed: int) -> ToyRun:
    """Learn each goal along an edge, and recognise it along the diagonal."""
    taught, untaught = (
        [perceived()[paths(g)[way]] for g in (0, 1)] for way in ("edge", "diagonal")
    )
    model = Rnnpb(preset, seed=seed).fit(taught)
    return ToyRun(model, np.linalg.norm(model.recognize(untaught)[:, None] - model.pb_, axis=2))


def perform(model: Rnnpb, goal: int, actions: int, seed: int) -> list[int]:
    """The squares that a body visits which has learned by babbling what its ``actions`` do."""
    rng = np.random.default_rng(seed)
    reached = SQUARES[:, None] + MOVES[:actions]
    inside = ((reached >= 0) & (reached < SIDE)).all(axis=2)
    neighbours = np.where(inside, reached @ (SIDE, 1), NOWHERE)
    wiring = rng.permutation(actions)

    def body(square: int, action: int) -> int:
        return int(neighbours[square, wiring[action]]) if inside[square, wiring[action]] else square

    world = World(neighbours, actions, cues=inside.astype(int))
    forward = ForwardModel.learn(world, babble(world, body, start=DOT, steps=600, rng=rng))
    start = (DOT, CROSS)[goal]
    steps = act_out(model.regenerate(goal), perceived(), forward, body, start)
    return [start, *(square for _, square in steps)]
