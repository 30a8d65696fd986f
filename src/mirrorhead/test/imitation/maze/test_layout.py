import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.imitation.maze.layout import Maze
from mirrorhead.imitation.planning import Planner


@given(st.integers(3, 15), st.integers(0, 999))
def test_a_generated_maze_is_connected_and_has_its_share_of_loops(size, seed):
    maze = Maze.generate(size, np.random.default_rng(seed))
    assert (~maze.walls).sum() / 2 == size**2 - 1 + round(0.15 * (size - 1) ** 2)
    assert Planner(maze.dynamics).plan(0).steps.max() < 2 * size**2
