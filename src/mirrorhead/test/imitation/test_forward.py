from functools import partial

import numpy as np
import pytest

from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.forward import ForwardModel
from mirrorhead.imitation.maze.layout import Maze
from mirrorhead.imitation.world import Experience, World, babble


def test_shared_counts_cover_unvisited_states_and_keep_walls_solid():
    rng = np.random.default_rng(0)
    maze = Maze.generate(20, rng)
    body = partial(maze.dynamics.sample, rng=rng)
    experience = babble(maze.world, body, start=0, steps=2000, rng=rng)
    unvisited = np.setdiff1d(np.arange(400), experience.states)
    tied = ForwardModel.learn(maze.world, experience).probabilities
    alone = ForwardModel.learn(maze.world, experience, tied=False).probabilities
    assert np.abs(tied - maze.dynamics.probabilities)[unvisited].mean() < 0.02
    assert np.abs(alone - maze.dynamics.probabilities)[unvisited].mean() > 0.15
    assert not (tied[:, :, 1:] * maze.walls[:, None]).any()


def test_a_state_that_only_looks_like_the_others_is_found_out():
    rng = np.random.default_rng(0)
    world = World([[(s - 1) % 20, (s + 1) % 20] for s in range(20)], 2, cues=np.zeros((20, 2)))

    def body(state, action):
        return (state + (-1, 1)[action ^ (state == 7)]) % 20

    forward = ForwardModel.learn(world, babble(world, body, start=0, steps=2000, rng=rng))
    assert forward.likelihood(7, 8) == pytest.approx([1, 0], abs=0.1)
    assert forward.likelihood(8, 9) == pytest.approx([0, 1], abs=0.1)


def test_the_papers_model_is_counts_with_one_pseudo_count():
    experience = Experience([0, 0, 0], [0, 0, 0], [1, 1, 0])
    forward = ForwardModel.learn(World([[1], []], 2), experience, tied=False)
    assert forward.likelihood(0, 1).tolist() == [2.5 / 4, 0.5]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: World([[1], [2]], 1), "neighbour 2 is not a state"),
        (lambda: World([[0.5]], 1), "whole numbers"),
        (lambda: World([], 1), "at least one state"),
        (lambda: World([[1], [0]], 1, cues=[0]), "cues need the shape"),
        (lambda: ForwardModel(World([[1], []], 1), np.full((2, 1, 2), 0.5)), "sum to 1"),
        (lambda: ForwardModel.learn(World([[1], []], 1), Experience([1], [0], [0])), "neighbour"),
        (
            lambda: ForwardModel.learn(World([[1], []], 1), Experience([1], [0], [-1])),
            "not a state",
        ),
        (lambda: ForwardModel.learn(World([[1], []], 1), Experience([0], [1], [1])), "actions are"),
    ],
)
def test_a_wrong_world_or_experience_is_refused(make, cause):
    with pytest.raises(MirrorheadError, match=cause):
        make()
