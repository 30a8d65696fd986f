"""The forward model P(s'|s,a): what an action does."""

from typing import Self

import numpy as np
from scipy.special import expit, gammaln, logit, xlogy

from mirrorhead.arrays import Floats, Ints
from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.world import NOWHERE, STAY, Experience, World

# How many steps of a state's own the expectation for it is worth, once it is known to differ.
PSEUDO_COUNT = 1.0
# The share of states and actions that do not behave as they look, before any evidence.
ODD_SHARE = 0.01


class ForwardModel:
    """``probabilities[s, a, k]`` is the chance that action a leads to ``successors[s, k]``."""

    def __init__(self, world: World, probabilities: Floats) -> None:
        shape = (world.n_states, world.n_actions, world.successors.shape[1])
        self.world = world
        self.probabilities = np.ascontiguousarray(probabilities, dtype=float)
        if self.probabilities.shape != shape:
            raise MirrorheadError(
                f"probabilities need the shape {shape}, got {self.probabilities.shape}"
            )
        totals = np.einsum("sak,sk->sa", self.probabilities, world.successors != NOWHERE)
        if not (self.probabilities.min() >= 0 and np.abs(totals - 1).max() < 1e-9):
            raise MirrorheadError("each action needs probabilities that sum to 1 over its outcomes")

    @classmethod
    def learn(cls, world: World, experience: Experience, *, tied: bool = True) -> Self:
        """Estimate the model from the observer's own steps.

        The paper counts each state alone (``tied=False``). By default, states with the same cues
        share their counts, and a state's own take over as far as they contradict the shared ones.
        """
        states, actions = np.asarray(experience.states), np.asarray(experience.actions)
        if not len(states) or not len(states) == len(actions) == len(experience.next_states):
            raise MirrorheadError("experience needs a step or more, each with an action and result")
        if not 0 <= actions.min() <= actions.max() < world.n_actions:
            raise MirrorheadError(f"actions are numbered from 0 to {world.n_actions - 1}")
        outcomes = world.outcomes(states, np.asarray(experience.next_states))
        tried, row = np.unique(states * world.n_actions + actions, return_inverse=True)
        counts = np.zeros((len(tried), world.successors.shape[1]))
        np.add.at(counts, (row, outcomes), 1)

        cues = world.cues if tied else None
        if cues is None:
            table = np.repeat((world.successors != NOWHERE)[:, None, :], world.n_actions, 1) * 1.0
        else:
            table = _shared_rates(world, cues, states, actions, outcomes)
        table /= table.sum(axis=2, keepdims=True)
        rows = table.reshape(-1, table.shape[2])
        expected = rows[tried]
        own = (counts + PSEUDO_COUNT * expected) / (counts.sum(1, keepdims=True) + PSEUDO_COUNT)
        odd = 1.0 if cues is None else _chance_of_being_odd(counts, expected)[:, None]
        rows[tried] = odd * own + (1 - odd) * expected
        return cls(world, table)

    def likelihood(self, state: int, next_state: int) -> Floats:
        """P(s'|s,a) for every action."""
        outcome = self.world.outcome(state, next_state)
        return self.probabilities[state, :, outcome]

    def sample(self, state: int, action: int, rng: np.random.Generator) -> int:
        """Draw the next state, as a simulator would."""
        return int(self.world.successors[state, draw(self.probabilities[state, action], rng)])


def draw(probabilities: Floats, rng: np.random.Generator) -> int:
    """An index drawn from a short distribution; ten times as fast as ``Generator.choice``."""
    left, drawn = rng.random(), 0
    for index, probability in enumerate(probabilities.tolist()):
        if probability > 0:
            left, drawn = left - probability, index
            if left < 0:
                break
    return drawn


def _shared_rates(world: World, cues: Ints, states: Ints, actions: Ints, outcomes: Ints) -> Floats:
    """How often each action made each move, over all states with the same cue for that move."""
    table = np.zeros((world.n_states, world.n_actions, world.successors.shape[1]))
    for move in range(1, table.shape[2]):
        cue, exists = cues[:, move - 1], world.successors[:, move] != NOWHERE
        chances, taken = np.zeros((2, cue.max() + 1, world.n_actions))
        np.add.at(chances, (cue[states], actions), exists[states])
        np.add.at(taken, (cue[states], actions), outcomes == move)
        # Shrinking towards the rate over all actions, not a constant, keeps walls solid: given
        # any chance of passing, a plan would push at one for ever to save a long way round.
        total = chances.sum(axis=1, keepdims=True)
        any_action = np.where(
            total, taken.sum(axis=1, keepdims=True) / np.maximum(total, 1), 1 / table.shape[2]
        )
        rates = (taken + PSEUDO_COUNT * any_action) / (chances + PSEUDO_COUNT)
        table[:, :, move] = rates[cue] * exists[:, None]
    table[:, :, STAY] = np.maximum(1 - table.sum(axis=2), 1e-3)
    return table


def _chance_of_being_odd(counts: Floats, expected: Floats) -> Floats:
    """The posterior that counts came from a Dirichlet around ``expected``, not from it exactly."""
    pseudo = np.maximum(PSEUDO_COUNT * expected, 1e-300)
    as_odd = (gammaln(counts + pseudo) - gammaln(pseudo)).sum(axis=1)
    as_odd += gammaln(PSEUDO_COUNT) - gammaln(counts.sum(axis=1) + PSEUDO_COUNT)
    return expit(logit(ODD_SHARE) + as_odd - xlogy(counts, expected).sum(axis=1))
