"""The prior model P(a|s,g): how an instructor goes about reaching each goal."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from mirrorhead.arrays import Floats, Ints
from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.forward import ForwardModel
from mirrorhead.imitation.inverse import action_posterior
from mirrorhead.imitation.planning import Planner

# The instructors considered: how sharply they prefer a shorter way, and how often they lapse.
SHARPNESSES = (1.0, 2.0, 4.0, 8.0, 16.0)
LAPSES = (0.05, 0.1, 0.2, 0.4)
# How many demonstrated steps in a state the planned policy, or else a uniform one, is worth.
PLAN_WORTH = 4.0
UNIFORM_WORTH = 1.0
# A step against the plan looks like a slip at first; if it recurs, further rounds see the habit.
ROUNDS = 10


@dataclass(frozen=True)
class _Steps:
    """Every demonstrated step, with its goal's index and P(s'|s,a) for each action."""

    states: Ints
    goals: Ints
    likelihoods: Floats


@dataclass(frozen=True)
class PriorModel:
    """``policy[s, g, a]`` is P(a|s,g), where g indexes ``goals``."""

    goals: tuple[int, ...]
    policy: Floats

    @classmethod
    def learn(
        cls,
        forward: ForwardModel,
        goals: Sequence[int],
        demonstrations: Sequence[Sequence[int]] = (),
        *,
        planned: bool = True,
    ) -> Self:
        """Learn from demonstrations: sequences of states that each end at one of ``goals``.

        The paper counts the actions that Eq. 1 attributes to the steps (``planned=False``). By
        default those counts update a Boltzmann policy on planned values, which covers the states
        and goals that no demonstration did.
        """
        world = forward.world
        goals = tuple(int(world.check_state(goal)) for goal in goals)
        if not goals or len(set(goals)) < len(goals):
            raise MirrorheadError(f"need one goal or more, all different, got {goals}")
        steps = _collect_steps(forward, goals, demonstrations)
        policy = np.full((world.n_states, len(goals), world.n_actions), 1 / world.n_actions)
        if planned:
            _fill_with_plans(policy, forward, goals, steps)
            _add_counts(policy, steps, PLAN_WORTH, ROUNDS)
        else:
            _add_counts(policy, steps, UNIFORM_WORTH, 1)
        return cls(goals, policy)

    def index(self, goal: int) -> int:
        if goal not in self.goals:
            raise MirrorheadError(f"{goal} is not one of the goals {self.goals}")
        return self.goals.index(goal)


def _collect_steps(
    forward: ForwardModel, goals: tuple[int, ...], demonstrations: Sequence[Sequence[int]]
) -> _Steps:
    rows: list[tuple[int, int, int]] = []
    for number, path in enumerate(demonstrations, 1):
        if not len(path) or path[-1] not in goals:
            raise MirrorheadError(f"demonstration {number} does not end at a goal of {goals}")
        goal = goals.index(path[-1])
        rows += [(path[t], path[t + 1], goal) for t in range(len(path) - 1)]
    states, next_states, indices = np.array(rows, dtype=int).reshape(-1, 3).T
    outcomes = forward.world.outcomes(states, next_states)
    return _Steps(states, indices, forward.probabilities[states, :, outcomes])


def _add_counts(policy: Floats, steps: _Steps, worth: float, rounds: int) -> None:
    """Expectation maximisation, with Eq. 1 attributing each step to the unseen actions."""
    rows = policy.reshape(-1, policy.shape[2])
    shown, row = np.unique(steps.states * policy.shape[1] + steps.goals, return_inverse=True)
    pseudo_counts = worth * rows[shown]
    for _ in range(rounds):
        counts = pseudo_counts.copy()
        np.add.at(counts, row, action_posterior(steps.likelihoods, rows[shown[row]]))
        rows[shown] = counts / counts.sum(axis=1, keepdims=True)


def _fill_with_plans(
    policy: Floats, forward: ForwardModel, goals: tuple[int, ...], steps: _Steps
) -> None:
    planner = Planner(forward)
    for index, goal in enumerate(goals):
        action_steps = planner.action_steps(planner.plan(goal))
        policy[:, index] = action_steps - action_steps.min(axis=1, keepdims=True)
    sharpness, lapse = _fit_instructor(policy[steps.states, steps.goals], steps.likelihoods)
    for index in range(len(goals)):
        policy[:, index] = _boltzmann(policy[:, index], sharpness, lapse)


def _boltzmann(regret: Floats, sharpness: float, lapse: float) -> Floats:
    weights = np.exp(-sharpness * regret)
    return (1 - lapse) * weights / weights.sum(axis=-1, keepdims=True) + lapse / regret.shape[-1]


def _fit_instructor(regret: Floats, likelihoods: Floats) -> Floats:
    """The posterior's geometric mean of sharpness and lapse, which a few steps cannot overfit."""
    candidates = np.array(list(product(SHARPNESSES, LAPSES)))
    chances = [(_boltzmann(regret, *pair) * likelihoods).sum(axis=1) for pair in candidates]
    evidence = np.log(np.maximum(chances, 1e-300)).sum(axis=1)
    return np.exp(np.average(np.log(candidates), axis=0, weights=np.exp(evidence - evidence.max())))
