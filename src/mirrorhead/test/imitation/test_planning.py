import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.imitation import planning
from mirrorhead.imitation.forward import ForwardModel
from mirrorhead.imitation.maze.layout import Maze
from mirrorhead.imitation.planning import Planner
from mirrorhead.imitation.world import NOWHERE, World


def random_model(seed):
    """One-way steps, dead ends and unreliable actions."""
    rng = np.random.default_rng(seed)
    n_states, n_actions, width = rng.integers([1, 1, 0], [40, 4, 4])
    world = World(rng.integers(-1, n_states, (n_states, width)), n_actions)
    table = rng.random((n_states, n_actions, width + 1)) ** 4 + 1e-3
    table *= (world.successors != NOWHERE)[:, None]
    return ForwardModel(world, table / table.sum(axis=2, keepdims=True))


def exact_steps(forward, plan, discount):
    """The value of the plan's actions, from a linear system."""
    states = np.arange(forward.world.n_states)
    moves = np.zeros((len(states), len(states)))
    chances = forward.probabilities[states, plan.actions]
    np.add.at(moves, (states[:, None], forward.world.successors), chances)
    moves[plan.goal] = 0
    return np.linalg.solve(np.eye(len(states)) - discount * moves, states != plan.goal)


def assert_optimal(forward, discount):
    planner = Planner(forward, discount=discount)
    plan = planner.plan(0, tolerance=1e-7)
    assert plan.steps == pytest.approx(exact_steps(forward, plan, discount), rel=1e-4)
    assert planner.action_steps(plan).min(axis=1)[1:] == pytest.approx(plan.steps[1:], rel=1e-6)


@given(st.integers(0, 10**6), st.sampled_from([0.9, 0.999, planning.DISCOUNT]))
def test_plans_are_optimal_in_any_world(seed, discount):
    assert_optimal(random_model(seed), discount)


def test_plain_sweeps_reach_the_same_plan(monkeypatch):
    monkeypatch.setattr(planning, "MAX_ANCHORED_SWEEPS", 1)
    assert_optimal(Maze.generate(9, np.random.default_rng(0)).dynamics, planning.DISCOUNT)


@pytest.mark.parametrize("open_plan", [False, True])
@pytest.mark.parametrize("discount", [0.8, 0.99, planning.DISCOUNT])
def test_a_large_maze_takes_few_sweeps(open_plan, discount, monkeypatch):
    monkeypatch.setattr(planning, "MAX_ANCHORED_SWEEPS", 20)
    monkeypatch.setattr(planning, "MAX_PLAIN_SWEEPS", 0)
    rng = np.random.default_rng(0)
    maze = Maze.from_cells(np.ones((120, 120), bool)) if open_plan else Maze.generate(120, rng)
    planner = Planner(maze.dynamics, discount=discount)
    plan = planner.plan(0)
    assert planner.action_steps(plan).min(axis=1)[1:] == pytest.approx(plan.steps[1:], abs=1e-3)
