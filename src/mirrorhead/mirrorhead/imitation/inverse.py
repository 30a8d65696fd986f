"""The inverse model of Eq. 1: which action gets from one state to the next."""

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.imitation.forward import draw


def action_posterior(likelihood: Floats, prior: Floats | None = None) -> Floats:
    """P(a|s,s',g), which is proportional to P(s'|s,a) P(a|s,g). Actions are the last axis.

    Without a prior all actions are as likely. If none can make the step, the prior is returned.
    """
    prior = np.ones_like(likelihood) if prior is None else prior
    joint = likelihood * prior
    joint = np.where(joint.any(axis=-1, keepdims=True), joint, prior)
    return joint / joint.sum(axis=-1, keepdims=True)


def select_action(posterior: Floats, matching: np.random.Generator | None = None) -> int:
    """The MAP action or, given a generator, a draw: the paper's probability matching."""
    return int(posterior.argmax()) if matching is None else draw(posterior, matching)
