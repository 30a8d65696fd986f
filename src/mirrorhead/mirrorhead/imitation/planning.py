"""Expected steps to a goal, by value iteration that sweeps outwards from it.

An ordinary sweep reads stale values from the states that it has not reached yet, so it needs about
as many sweeps as a path has slips. Here a stale value is first scaled by as much as its anchor has
just been: the first state on its own way to the goal that this sweep has already updated. Only
differences between neighbours then have to settle, which takes 10 to 20 sweeps at any size.

The sweeps work on the worth E[discount^steps], which tells far states apart long after their
discounted steps have all rounded to 1 / (1 - discount).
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
MAX_ANCHORED_SWEEPS = 100
MAX_PLAIN_SWEEPS = 100_000
# Anchors follow the best actions, and are renewed unless a sweep shrinks the change this much.
GOOD_PROGRESS = 4.0
MAX_HOPS = 32
LEAST_WORTH = 1e-150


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
        worth = np.exp(np.log(self.discount) * distance[order])
        worth[: len(reachable)] += LEAST_WORTH
        actions = np.zeros(world.n_states, np.int32)

        anchors, before = _find_anchors(ends, parents), 0.0
        for sweep in range(MAX_ANCHORED_SWEEPS + MAX_PLAIN_SWEEPS):
            change = never * _sweep(table, ends, anchors, worth, actions)
            if change < tolerance:
                return Plan(goal, never * (1 - worth[rank[:-1]]), actions[rank[:-1]])
            if sweep == MAX_ANCHORED_SWEEPS:
                # From below and without anchors, value iteration converges in any world.
                worth[1 : len(reachable)], anchors[:] = LEAST_WORTH, 0
            elif sweep < MAX_ANCHORED_SWEEPS and GOOD_PROGRESS * change > before:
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
    """Also solves for staying put: an action is worth the sum of table[k] worth[ends[k]]."""
    _, n_actions, n_outcomes = probabilities.shape
    table = np.empty((len(order), n_actions, n_outcomes - 1))
    ends = np.empty((len(order), n_outcomes - 1), np.uint32)
    for state, old in enumerate(order):
        for k in range(1, n_outcomes):
            ends[state, k - 1] = rank[successors[old, k]]
        for action in range(n_actions):
            tries = 1 / (1 - discount * probabilities[old, action, STAY])
            for k in range(1, n_outcomes):
                table[state, action, k - 1] = tries * discount * probabilities[old, action, k]
    return table, ends


@numba.njit(cache=True)
def _follow_actions(table: Floats, ends: Ints, anchors: Ints, actions: Ints, parents: Ints) -> None:
    """Make each state's parent the earlier state that its best action most often leads to."""
    for state in range(1, len(ends)):
        likeliest = 0
        for k in range(1, ends.shape[1]):
            if table[state, actions[state], k] > table[state, actions[state], likeliest]:
                likeliest = k
        end = ends[state, likeliest]
        parents[state] = end if end < state else anchors[state, likeliest]


@numba.njit(cache=True)
def _find_anchors(ends: Ints, parents: Ints) -> Ints:
    """An anchor for each stale end. The others get the goal, which never moves."""
    anchors = np.zeros_like(ends)
    for state in range(1, len(ends)):
        for k in range(ends.shape[1]):
            other = ends[state, k]
            for _ in range(MAX_HOPS if other > state else 0):
                other = parents[other]
                if other < state:
                    anchors[state, k] = other
                    break
    return anchors


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _sweep(table: Floats, ends: Ints, anchors: Ints, worth: Floats, actions: Ints) -> float:
    """Update ``worth`` and ``actions`` in place, and return the largest change."""
    n_states, n_actions, n_ends = table.shape
    scaled_by = np.ones(n_states)
    ahead = np.empty(n_ends)
    largest = 0.0
    for state in range(1, n_states):
        for k in range(n_ends):
            ahead[k] = worth[ends[state, k]] * scaled_by[anchors[state, k]]
        best, choice = LEAST_WORTH, 0
        for action in range(n_actions):
            value = 0.0
            for k in range(n_ends):
                value += table[state, action, k] * ahead[k]
            choice = action if value > best else choice
            best = max(best, value)
        best = min(best, 1.0)
        largest = max(largest, abs(best - worth[state]))
        scaled_by[state] = best / worth[state]
        worth[state], actions[state] = best, choice
    return largest
