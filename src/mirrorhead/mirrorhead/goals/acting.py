"""From generated states to one body's actions, through its forward and inverse models."""

from collections.abc import Iterator

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.forward import ForwardModel
from mirrorhead.imitation.inverse import action_posterior, select_action
from mirrorhead.imitation.world import STAY, Body

MAX_STEPS_A_STATE = 100


def act_out(
    wanted: Floats, perceived: Floats, forward: ForwardModel, body: Body, start: int
) -> Iterator[tuple[int, int]]:
    """Yield each action with the world state that it led to.

    The body takes as many steps towards each wanted state as bring it nearer, so its stride need
    not be the demonstrator's.

    Args:
        wanted: A generated sequence, (steps, features).
        perceived: The features of each of the world's states, (states, features).
    """
    world, state = forward.world, forward.world.check_state(start)
    if wanted.ndim != 2 or perceived.shape != (world.n_states, wanted.shape[1]):
        raise MirrorheadError("need the wanted features for each of the world's states")
    for features in wanted:
        for _ in range(MAX_STEPS_A_STATE):
            gaps = np.linalg.norm(perceived[world.successors[state]] - features, axis=1)
            outcomes = forward.probabilities[state]
            # An outcome is within reach if it is the likeliest move of some action.
            reachable = np.unique(outcomes[:, 1:].argmax(axis=1)) + 1
            reachable = reachable[world.successors[state, reachable] >= 0]
            if not len(reachable) or gaps[reachable].min() >= gaps[STAY]:
                break
            nearest = reachable[gaps[reachable].argmin()]
            action = select_action(action_posterior(outcomes[:, nearest]))
            state = body(state, action)
            yield action, state
