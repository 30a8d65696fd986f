"""The observer of Shon et al.: the models put together to imitate and to infer intent."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal, Self, get_args

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.forward import ForwardModel
from mirrorhead.imitation.intent import IntentFilter, goal_prior
from mirrorhead.imitation.inverse import action_posterior, select_action
from mirrorhead.imitation.prior import PriorModel
from mirrorhead.imitation.world import Experience, World

Method = Literal["paper", "default"]
METHODS: tuple[Method, ...] = get_args(Method)

# How likely an instructor is to walk on from the goal that they wanted.
LEAVING_THE_GOAL = 1e-3


class Observer:
    """Imitates and infers intent in a finite world. ``learn`` is the usual way to make one.

    Args:
        goal_weights: P(g), for each of the prior model's goals.
        switch_rate: Changes of mind per step.

    Attributes:
        intent: The posterior over goals. Call ``intent.reset()`` when a new trajectory begins.
    """

    # Whether MAP alone would be stuck in a state that no demonstration passed through.
    NEEDS_MATCHING = False

    def __init__(
        self,
        forward: ForwardModel,
        prior: PriorModel,
        goal_weights: Mapping[int, float],
        *,
        switch_rate: float = 0.0,
    ) -> None:
        self.forward, self.prior = forward, prior
        weights = {goal: goal_weights[goal] for goal in prior.goals}
        self.intent = IntentFilter(weights, switch_rate=switch_rate)
        self._goals = np.array(prior.goals)

    @classmethod
    def learn(
        cls,
        world: World,
        experience: Experience,
        goals: Sequence[int] | Mapping[int, float],
        demonstrations: Sequence[Sequence[int]] = (),
        *,
        switch_rate: float = 0.0,
    ) -> Self:
        """Learn from babbling, and from state sequences that each end at one of ``goals``.

        ``goals`` are states, or a mapping from those to their saliency.
        """
        forward = ForwardModel.learn(world, experience)
        prior = PriorModel.learn(forward, list(goals), demonstrations)
        saliency = goals if isinstance(goals, Mapping) else dict.fromkeys(goals, 1.0)
        weights = goal_prior(saliency, Counter(path[-1] for path in demonstrations))
        return cls(forward, prior, weights, switch_rate=switch_rate)

    def act(
        self,
        state: int,
        goal: int,
        *,
        towards: int | None = None,
        matching: np.random.Generator | None = None,
    ) -> int:
        """Choose an action by Eq. 1: the MAP one, or a draw if ``matching`` is given.

        ``towards`` is the neighbour to reach next, as a demonstration shows it. Without it, the
        prior model proposes one.
        """
        prior = self.prior.policy[self.forward.world.check_state(state), self.prior.index(goal)]
        if towards is None:
            towards = self._propose(state, goal, prior)
        else:
            # A confident prior would keep its own action, and count on a slip to make this step.
            prior = (prior + 1 / len(prior)) / 2
        if towards is None:
            return select_action(prior, matching)
        likelihood = self.forward.likelihood(state, towards)
        return select_action(action_posterior(likelihood, prior), matching)

    def watch(self, state: int, next_state: int) -> Floats:
        """Take in one step of the instructor's, and return the posterior over the goals."""
        evidence = self.log_likelihood(state, next_state)
        if next_state != state:
            evidence[self._goals == state] += math.log(LEAVING_THE_GOAL)
        self.intent.predict()
        return self.intent.update(evidence)

    def log_likelihood(self, state: int, next_state: int) -> Floats:
        """log P(s'|s,g) for each goal, with the unseen action summed out."""
        likelihood = self.forward.likelihood(state, next_state)
        return np.log(np.maximum(self.prior.policy[state] @ likelihood, 1e-300))

    def segment(self, path: Sequence[int]) -> list[list[int]]:
        """Split a demonstration at the goals that it was bound for, not those merely on its way.

        This is the likeliest sequence of goals (Viterbi), when a goal changes only on arrival.
        """
        log_prior = np.log(self.intent.prior)
        scores = log_prior.copy()
        cuts: list[tuple[int, ...]] = [()] * len(scores)
        for step, (state, following) in enumerate(pairwise(path)):
            if state in self.prior.goals:
                reached = self.prior.index(state)
                if following == state:
                    continue
                switched, history = scores[reached] + log_prior, (*cuts[reached], step)
                switched[reached] = -math.inf
                for goal in np.flatnonzero(switched > scores):
                    scores[goal], cuts[goal] = switched[goal], history
                scores[reached] += math.log(LEAVING_THE_GOAL)
            scores += self.log_likelihood(state, following)
        arrived = len(path) and path[-1] in self.prior.goals
        last = self.prior.index(path[-1]) if arrived else int(scores.argmax())
        ends = pairwise([0, *cuts[last], len(path) - 1])
        return [list(path[start : end + 1]) for start, end in ends if end > start]

    def _propose(self, state: int, goal: int, prior: Floats) -> int | None:
        """Where the instructor's likeliest action most often leads."""
        outcome = self.forward.probabilities[state, prior.argmax()].argmax()
        return int(self.forward.world.successors[state, outcome])


class PaperObserver(Observer):
    """As published: counts for every model, and Eq. 8 on the latest step alone."""

    NEEDS_MATCHING = True

    _shown: dict[tuple[int, int], int]
    _occupancy: Floats

    @classmethod
    def learn(
        cls,
        world: World,
        experience: Experience,
        goals: Sequence[int] | Mapping[int, float],
        demonstrations: Sequence[Sequence[int]] = (),
        *,
        switch_rate: float = 0.0,
    ) -> Self:
        if switch_rate:
            raise MirrorheadError("Eq. 8 keeps no history, so it takes no switch rate")
        forward = ForwardModel.learn(world, experience, tied=False)
        prior = PriorModel.learn(forward, list(goals), demonstrations, planned=False)
        weights = goals if isinstance(goals, Mapping) else dict.fromkeys(goals, 1.0)
        observer = cls(forward, prior, weights)
        # A state's last visit shows the way on, so following these steps cannot loop.
        observer._shown = {
            (state, path[-1]): following
            for path in demonstrations
            for state, following in pairwise(path)
        }
        visits = np.ones((world.n_states, len(prior.goals)))
        for path in demonstrations:
            np.add.at(visits[:, prior.index(path[-1])], np.asarray(path), 1)
        observer._occupancy = visits / visits.sum(axis=0)
        return observer

    def watch(self, state: int, next_state: int) -> Floats:
        action = select_action(self.forward.likelihood(state, next_state))
        self.intent.reset()
        chances = self.prior.policy[state, :, action] * self._occupancy[state]
        return self.intent.update(np.log(chances))

    def _propose(self, state: int, goal: int, prior: Floats) -> int | None:
        return self._shown.get((state, goal))


OBSERVERS: dict[Method, type[Observer]] = {"paper": PaperObserver, "default": Observer}
