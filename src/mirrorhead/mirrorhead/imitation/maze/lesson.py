"""One lesson in a maze: the observer babbles, and an instructor demonstrates four times."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.imitation.maze.layout import Maze
from mirrorhead.imitation.observer import OBSERVERS, Method, Observer
from mirrorhead.imitation.planning import Planner
from mirrorhead.imitation.world import babble

# The goal of each demonstration, as in the paper.
DEMONSTRATED = (0, 1, 1, 2)
INSTRUCTOR_LAPSE = 0.1
BABBLING_STEPS = 500
BABBLING_STEPS_PER_CELL = 3


class Lesson:
    """Holds the truth, for the instructor and the scoring. Observers get only what they may see."""

    def __init__(self, maze: Maze, rng: np.random.Generator) -> None:
        self.maze, self._rng = maze, rng
        n_states = maze.world.n_states
        chosen = rng.choice(n_states, 3 + len(DEMONSTRATED), replace=False).tolist()
        self.goals, starts = chosen[:3], chosen[3:]
        self._used = set(chosen)
        planner = Planner(maze.dynamics)
        self.plans = {goal: planner.plan(goal) for goal in self.goals}
        self.experience = babble(
            maze.world,
            partial(maze.dynamics.sample, rng=rng),
            start=int(rng.integers(n_states)),
            steps=max(BABBLING_STEPS, BABBLING_STEPS_PER_CELL * n_states),
            rng=rng,
        )
        self.demonstrations = [
            self.demonstrate(start, self.goals[index])
            for start, index in zip(starts, DEMONSTRATED, strict=True)
        ]

    def observer(self, method: Method) -> Observer:
        return OBSERVERS[method].learn(
            self.maze.world, self.experience, self.goals, self.demonstrations
        )

    def new_start(self) -> int:
        """Any cell that is not a goal, and at which no demonstration began."""
        while (start := int(self._rng.integers(self.maze.world.n_states))) in self._used:
            pass
        return start

    def demonstrate(self, start: int, goal: int) -> list[int]:
        def instructor(state: int) -> int:
            if self._rng.random() < INSTRUCTOR_LAPSE:
                return int(self._rng.integers(self.maze.world.n_actions))
            return self.plans[goal].actions[state]

        return self._walk(instructor, start, goal, np.inf)

    def imitate(self, observer: Observer, start: int, goal: int, max_steps: float) -> list[int]:
        """The states that the observer passes, until it arrives or is out of steps."""
        matching = self._rng if observer.NEEDS_MATCHING else None
        act = partial(observer.act, goal=goal, matching=matching)
        return self._walk(act, start, goal, max_steps)

    def _walk(self, act: Callable[[int], int], start: int, goal: int, limit: float) -> list[int]:
        path = [start]
        while path[-1] != goal and len(path) <= limit:
            path.append(self.maze.dynamics.sample(path[-1], act(path[-1]), self._rng))
        return path


def infer_intent(observer: Observer, path: Sequence[int]) -> Floats:
    """The posterior (steps, goals) after each step. No step knows of those to come."""
    observer.intent.reset()
    return np.array([observer.watch(state, following) for state, following in pairwise(path)])
