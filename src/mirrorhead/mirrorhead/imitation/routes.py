"""Turning a sequence of states, however it was made, into this body's actions."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.forward import ForwardModel
from mirrorhead.imitation.inverse import action_posterior, select_action
from mirrorhead.imitation.planning import Planner
from mirrorhead.imitation.world import Body

CACHED_PLANS = 64
SHARPNESS = 16.0
# A waypoint is given up after this many times the steps that it should take.
PATIENCE = 20


class RouteFollower:
    """Reaches waypoints that need not be neighbours, and finds its way back after a slip."""

    def __init__(self, forward: ForwardModel) -> None:
        self.forward = forward
        planner = Planner(forward)
        self._plan = lru_cache(CACHED_PLANS)(planner.plan)
        self._never = 1 / (1 - planner.discount)

    def act(self, state: int, waypoint: int) -> int:
        """Eq. 1 with the plan proposing the next state, and favouring the shorter ways."""
        plan, world = self._plan(waypoint), self.forward.world
        if plan.steps[world.check_state(state)] >= self._never:
            raise MirrorheadError(f"no known way leads from state {state} to state {waypoint}")
        outcomes = self.forward.probabilities[state]
        ahead = outcomes @ plan.steps[world.successors[state]]
        prior = np.exp(SHARPNESS * (ahead.min() - ahead))
        proposed = outcomes[plan.actions[state], 1:].argmax() + 1
        return select_action(action_posterior(outcomes[:, proposed], prior))

    def follow(self, body: Body, start: int, waypoints: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Visit the waypoints in order, and yield each action with the state that it led to."""
        state = start
        for waypoint in waypoints:
            left = PATIENCE * self._plan(waypoint).steps[state]
            while state != waypoint:
                if (left := left - 1) < 0:
                    raise MirrorheadError(f"the body does not reach state {waypoint}; babble again")
                action = self.act(state, waypoint)
                state = body(state, action)
                yield action, state
