"""Expected steps to a goal, by value iteration that sweeps outwards from it.

An ordinary sweep reads stale values from the states that it has not reached yet, so it needs about
as many sweeps as a path has slips. Here a stale value is first moved by as much as the states
nearer the goal have just moved. Only differences between neighbours then have to settle, and
they do so in a number of sweeps that hardly depends on the world's size.
"""

from dataclasses import dataclass

import numba
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from mirrorhead.arrays import Floats, Ints
from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.forward import ForwardModel

# Just under 1, so that a dead end has a finite cost: a million steps.
DISCOUNT = 1 - 1e-6
MAX_SHIFTED_SWEEPS = 200
MAX_SWEEPS = 100_000


@dataclass(frozen=True)
class Plan:
    """For each state, the expected steps to the goal and the action that achieves them.

    A state that cannot reach the goal has ``1 / (1 - discount)`` steps.
    """

    goal: int
    steps: Floats
    actions: Ints


class Planner:
    """Plans in one forward model, for any number of goals."""

    def __init__(self, forward: ForwardModel, *, discount: float = DISCOUNT) -> None:
        if not 0 < discount < 1:
            raise MirrorheadError(f"the discount must be between 0 and 1, got {discount}")
        self.forward, self.discount = forward, discount
        n_states = forward.world.n_states
        edges = _edges(forward.probabilities, forward.world.successors)
        self._backwards = csr_matrix(edges, shape=(n_states, n_states)).T.tocsr()

    def plan(self, goal: int, *, tolerance: float = 1e-4) -> Plan:
        """Solve V(s) = 1 + discount min_a E[V(s')], until a sweep moves no value by tolerance."""
        world, never = self.forward.world, 1 / (1 - self.discount)
        distance = dijkstra(self._backwards, indices=world.check_state(goal))
        order = np.argsort(distance)
        table, successors = _renumber(self.forward.probabilities, world.successors, order)
        reachable = int(np.isfinite(distance).sum())
        steps = never * (1 - self.discount ** distance[order])
        actions = np.zeros(world.n_states, np.int32)

        def settle(shifted: bool, sweeps: int) -> bool:
            arguments = (table, successors, steps, actions, reachable, self.discount, shifted)
            return any(_sweep(*arguments) < tolerance for _ in range(sweeps))

        if not settle(True, MAX_SHIFTED_SWEEPS):
            steps[1:] = never  # From above, plain sweeps converge in any world.
            if not settle(False, MAX_SWEEPS):
                raise MirrorheadError(f"no plan for goal {goal} in {MAX_SWEEPS} sweeps")
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order))
        return Plan(goal, steps[rank], actions[rank])

    def action_steps(self, plan: Plan) -> Floats:
        """Q(s,a): the expected steps after taking each action first."""
        ahead = plan.steps[self.forward.world.successors]
        return 1 + self.discount * np.einsum("sak,sk->sa", self.forward.probabilities, ahead)


@numba.njit(cache=True)
def _edges(table: Floats, successors: Ints) -> tuple[Floats, Ints, Ints]:
    """A CSR graph whose weights are the tries that a move takes with the action best at it."""
    tries = np.empty(successors.size)
    ends = np.empty(successors.size, np.int32)
    starts = np.zeros(len(successors) + 1, np.int32)
    count = 0
    for state in range(len(successors)):
        for k in range(1, successors.shape[1]):
            best = 0.0
            for action in range(table.shape[1]):
                best = max(best, table[state, action, k])
            if best > 0 and successors[state, k] >= 0:
                tries[count], ends[count] = 1 / best, successors[state, k]
                count += 1
        starts[state + 1] = count
    return tries[:count], ends[:count], starts


def _renumber(table: Floats, successors: Ints, order: Ints) -> tuple[Floats, Ints]:
    """Number the states as they are swept, so that a sweep reads memory in order."""
    rank = np.zeros(len(order) + 1, np.uint32)  # The spare entry sends NOWHERE to the goal.
    rank[order] = np.arange(len(order))
    return table.take(order, axis=0), rank.take(successors.take(order, axis=0))


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _sweep(
    table: Floats,
    successors: Ints,
    steps: Floats,
    actions: Ints,
    reachable: int,
    discount: float,
    shifted: bool,
) -> float:
    """Update ``steps`` and ``actions`` in place, and return the largest change."""
    n_actions, n_outcomes = table.shape[1:]
    moved = np.zeros(len(steps))
    ahead = np.empty(n_outcomes)
    largest = 0.0
    for state in range(1, reachable):
        shift, fresh, stale = 0.0, 1e-300, 0.0
        for k in range(1, n_outcomes):
            chance, other = table[state, actions[state], k], successors[state, k]
            shift += chance * moved[other]
            fresh += chance * (other < state)
            stale += chance * (other > state)
        shift *= shifted / max(fresh, stale)
        for k in range(1, n_outcomes):
            other = successors[state, k]
            ahead[k] = steps[other] + shift * ((other > state) & (other < reachable))
        best, choice = 1e300, 0
        for action in range(n_actions):
            total = 0.0
            for k in range(1, n_outcomes):
                total += table[state, action, k] * ahead[k]
            value = (1 + discount * total) / (1 - discount * table[state, action, 0])
            if value < best:
                best, choice = value, action
        moved[state] = best - steps[state]
        steps[state], actions[state] = best, choice
        largest = max(largest, abs(moved[state]))
    return largest
