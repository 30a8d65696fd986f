from functools import partial
from itertools import pairwise

import numpy as np
import pytest

from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.gaze_grid import GazeGrid
from mirrorhead.imitation.inverse import action_posterior, select_action
from mirrorhead.imitation.maze.layout import Maze
from mirrorhead.imitation.observer import Observer, PaperObserver
from mirrorhead.imitation.routes import RouteFollower
from mirrorhead.imitation.world import babble

EAST, SOUTH, WEST = 1, 2, 3


@pytest.fixture
def room():
    """Five by five and open, so that state 5 * row + column is at that row and column."""
    rng = np.random.default_rng(0)
    maze = Maze.from_cells(np.ones((5, 5), bool))
    body = partial(maze.dynamics.sample, rng=rng)
    return maze.world, babble(maze.world, body, start=0, steps=5000, rng=rng)


def test_equation_1_with_map_and_probability_matching():
    posterior = action_posterior(np.array([0.8, 0.1, 0]), np.array([0.2, 0.4, 0.4]))
    assert posterior == pytest.approx([0.8, 0.2, 0])
    assert select_action(posterior) == 0
    rng = np.random.default_rng(0)
    draws = np.bincount([select_action(posterior, rng) for _ in range(2000)], minlength=3)
    assert draws / 2000 == pytest.approx(posterior, abs=0.03)


def test_the_instructors_own_way_is_copied_where_it_was_shown(room):
    detour = [0, 5, 6, 7, 2]
    assert Observer.learn(*room, [2]).act(0, 2) == EAST
    assert Observer.learn(*room, [2], [detour] * 10).act(0, 2) == SOUTH
    assert PaperObserver.learn(*room, [2], [detour]).act(0, 2) == SOUTH
    assert Observer.learn(*room, [2]).act(0, 2, towards=5) == SOUTH


def test_a_goal_that_was_never_shown_is_reached_and_recognised(room):
    observer = Observer.learn(*room, [10, 14], [[12, 11, 10]])
    assert observer.act(12, 14) == EAST
    assert observer.watch(12, 13)[1] > 0.8


def test_walking_on_from_a_goal_speaks_against_it(room):
    observer = Observer.learn(*room, [12, 14])
    assert observer.watch(12, 11)[0] < 0.05


def test_the_papers_intent_is_equation_8_on_the_last_step(room):
    observer = PaperObserver.learn(*room, {10: 1, 14: 3}, [[12, 11, 10]])
    observer.watch(13, 14)
    terms = observer.prior.policy[12, :, WEST] * [2 / 28, 1 / 25] * [1, 3]
    assert observer.watch(12, 11) == pytest.approx(terms / terms.sum())


def test_a_demonstration_splits_at_sub_goals_and_is_replayed_in_order(room):
    observer = Observer.learn(*room, [2, 4, 24, 20])
    parts = observer.segment([0, 1, 2, 3, 4, 4, 3, 8, 7, 12, 11, 16, 15, 20, 21, 22, 23, 24])
    sub_goals = [part[-1] for part in parts]
    assert sub_goals == [4, 20, 24]
    assert observer.segment([]) == observer.segment([4]) == []
    body = partial(observer.forward.sample, rng=np.random.default_rng(1))
    visited = [state for _, state in RouteFollower(observer.forward).follow(body, 0, sub_goals)]
    assert visited.index(4) < visited.index(20) < visited.index(24) == len(visited) - 1 < 35


def test_a_stuck_body_is_given_up(room):
    follower = RouteFollower(Observer.learn(*room, [2]).forward)
    with pytest.raises(MirrorheadError, match="does not reach state 2"):
        list(follower.follow(lambda state, action: state, 0, [2]))


def test_the_same_observer_runs_on_a_head_whose_pan_is_wired_backwards():
    grid = GazeGrid([-1, -0.5], [1, 0.5], cell_rad=0.1)

    def head(state, action):
        here = grid.angles(state)
        return grid.state_at(here + (grid.target(state, action) - here) * [-1, 1])

    start, cup, lamp = (grid.state_at(a) for a in ([0, 0], [0.65, 0.35], [-0.65, -0.35]))
    experience = babble(grid.world, head, start=start, steps=500, rng=np.random.default_rng(0))
    observer, path = Observer.learn(grid.world, experience, [cup, lamp]), [start]
    while path[-1] != lamp and len(path) < 10:
        path.append(head(path[-1], observer.act(path[-1], lamp)))
    assert grid.angles(path[-1]) == pytest.approx([-0.65, -0.35])
    for step in pairwise(path[:3]):
        observer.watch(*step)
    assert observer.intent.probabilities[lamp] > 0.95


@pytest.mark.parametrize(
    ("goals", "demonstrations", "cause"),
    [
        ([2], [[0, 1]], "demonstration 1 does not end at a goal"),
        ([2], [[0, 2]], "state 2 is not a neighbour of state 0"),
        ([2, 2], [], "all different"),
        ([25], [], "not a state"),
    ],
)
def test_wrong_goals_and_demonstrations_are_refused(room, goals, demonstrations, cause):
    with pytest.raises(MirrorheadError, match=cause):
        Observer.learn(*room, goals, demonstrations)
