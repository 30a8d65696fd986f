"""Expected steps to a goal, by value iteration that sweeps outwards from it.

An ordinary sweep reads stale values from the states that it has not reached yet, so it needs about
as many sweeps as a path has slips. Here a stale value is first shifted by as much as its anchor has
just moved: the first state on its own way to the goal that this sweep has already updated. Only
differences between neighbours then have to settle, which takes about ten sweeps at any size.
"""

from dataclasses import dataclass

import numba
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from mirrorhead.arrays import Floats, Ints
from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.forward import ForwardModel
from mirrorhead.imitation.world import NOWHERE, STAY

# Just under 1, so that a dead end has a finite cost: a million steps.
DISCOUNT = 1 - 1e-6
MAX_SHIFTED_SWEEPS = 100
MAX_PLAIN_SWEEPS = 100_000
# Anchors follow the best actions, and are renewed unless a sweep shrinks the change this much.
GOOD_PROGRESS = 4.0
MAX_HOPS = 32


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
        distance, towards = dijkstra(
            self._backwards, indices=world.check_state(goal), return_predecessors=True
        )
        order = np.argsort(distance)
        # States are renumbered as they are swept, so that a sweep reads memory in order.
        rank = np.zeros(len(order) + 1, np.uint32)  # The spare entry sends NOWHERE to the goal.
        rank[order] = np.arange(len(order))
        reachable = order[: np.isfinite(distance).sum()]
        table, ends = _renumber(
            self.forward.probabilities, world.successors, reachable, rank, self.discount
        )
        parents = rank[np.maximum(towards[order], NOWHERE)]
        steps = never * -np.expm1(np.log(self.discount) * distance[order])
        actions = np.zeros(world.n_states, np.int32)

        anchors, before = _find_anchors(ends, parents), 0.0
        for sweep in range(MAX_SHIFTED_SWEEPS + MAX_PLAIN_SWEEPS):
            change = _sweep(table, ends, anchors, steps, actions, never)
            if change < tolerance:
                return Plan(goal, steps[rank[:-1]], actions[rank[:-1]])
            if sweep == MAX_SHIFTED_SWEEPS:
                # From above and without shifts, value iteration converges in any world.
                steps[1:], anchors[:] = never, 0
            elif sweep < MAX_SHIFTED_SWEEPS and GOOD_PROGRESS * change > before:
                _follow_actions(table, ends, anchors, actions, parents)
                anchors = _find_anchors(ends, parents)
            before = change
        raise MirrorheadError(f"the plan for goal {goal} does not settle; try a lower discount")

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


@numba.njit(cache=True, error_model="numpy")
def _renumber(
    probabilities: Floats, successors: Ints, order: Ints, rank: Ints, discount: float
) -> tuple[Floats, Ints]:
    """Also solves for staying put: an action is worth table[STAY] + sum_k table[k] V(ends[k])."""
    _, n_actions, n_outcomes = probabilities.shape
    table = np.empty((len(order), n_actions, n_outcomes))
    ends = np.empty((len(order), n_outcomes), np.uint32)
    for state, old in enumerate(order):
        for k in range(n_outcomes):
            ends[state, k] = rank[successors[old, k]]
        for action in range(n_actions):
            tries = 1 / (1 - discount * probabilities[old, action, STAY])
            for k in range(n_outcomes):
                table[state, action, k] = tries * discount * probabilities[old, action, k]
            table[state, action, STAY] = tries
    return table, ends


@numba.njit(cache=True)
def _follow_actions(table: Floats, ends: Ints, anchors: Ints, actions: Ints, parents: Ints) -> None:
    """Make each state's parent the earlier state that its best action most often leads to."""
    for state in range(1, len(ends)):
        likeliest = 1
        for k in range(2, ends.shape[1]):
            if table[state, actions[state], k] > table[state, actions[state], likeliest]:
                likeliest = k
        end = ends[state, likeliest]
        parents[state] = end if end < state else anchors[state, likeliest]


@numba.njit(cache=True)
def _find_anchors(ends: Ints, parents: Ints) -> Ints:
    """An anchor for each stale end. The others get the goal, which never moves."""
    anchors = np.zeros_like(ends)
    for state in range(1, len(ends)):
        for k in range(1, ends.shape[1]):
            other = ends[state, k]
            for _ in range(MAX_HOPS if other > state else 0):
                other = parents[other]
                if other < state:
                    anchors[state, k] = other
                    break
    return anchors


@numba.njit(cache=True, fastmath=True)
def _sweep(
    table: Floats, ends: Ints, anchors: Ints, steps: Floats, actions: Ints, never: float
) -> float:
    """Update ``steps`` and ``actions`` in place, and return the largest change."""
    n_states, n_actions, n_outcomes = table.shape
    moved = np.zeros(n_states)
    ahead = np.ones(n_outcomes)
    largest = 0.0
    for state in range(1, n_states):
        for k in range(1, n_outcomes):
            ahead[k] = steps[ends[state, k]] + moved[anchors[state, k]]
        best, choice = never, 0
        for action in range(n_actions):
            value = 0.0
            for k in range(n_outcomes):
                value += table[state, action, k] * ahead[k]
            choice = action if value < best else choice
            best = min(best, value)
        best = max(best, 1.0)
        moved[state] = best - steps[state]
        steps[state], actions[state] = best, choice
        largest = max(largest, abs(moved[state]))
    return largest
