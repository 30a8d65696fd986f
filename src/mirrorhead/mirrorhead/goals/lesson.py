"""Picks demonstrations out of a live stream while a goal is being taught."""

import math

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.errors import MirrorheadError
from mirrorhead.goals.memory import WorkingMemory
from mirrorhead.goals.track import Track

MAX_DEMONSTRATIONS = 20


class Lesson:
    """A demonstration is a movement between two rests. Going back to the start is not one.

    With ``round_trips`` it must also end where it began, as a head gesture does and a look
    does not.
    """

    def __init__(
        self, goal: str, wanted: int, *, rest_radius: float | None, round_trips: bool
    ) -> None:
        if not 1 <= wanted <= MAX_DEMONSTRATIONS:
            raise MirrorheadError(f"give 1 to {MAX_DEMONSTRATIONS} demonstrations, not {wanted}")
        self.goal, self.wanted = goal, wanted
        self.moving = False
        self.advice = "no state has arrived"
        self.demonstrations: list[Track] = []
        self._memory = WorkingMemory(rest_radius=rest_radius)
        self._least_reach = 2.5 * (rest_radius or 0)
        self._round_trips = round_trips
        self._advice = "hold still for a second before and after each" + (
            ", and end it where it began" if round_trips else ""
        )

    @property
    def complete(self) -> bool:
        return len(self.demonstrations) >= self.wanted

    def add(self, time_s: float, state: ArrayLike) -> None:
        self._memory.add(time_s, state)
        self.advice = self._advice

    def review(self) -> None:
        """Look through what was added. A few times a second is enough."""
        while not self.complete and (movement := self._memory.take_movement()):
            if self._is_demonstration(movement):
                self.demonstrations.append(movement)
        self.moving = self._memory.moving

    def _is_demonstration(self, movement: Track) -> bool:
        start, end = movement.states[[0, -1]]
        reach = _reach(movement)
        if reach < max(self._least_reach, 0.2 * max(map(_reach, self.demonstrations), default=0)):
            return False
        if math.dist(start, end) < 0.5 * reach:
            return True
        if self._round_trips or not self.demonstrations:
            return not self._round_trips
        # Each demonstration of a goal ends nearer to it than it began.
        goal = self.demonstrations[0].states[-1]
        return math.dist(end, goal) < math.dist(start, goal)


def _reach(movement: Track) -> float:
    return float(np.linalg.norm(movement.states - movement.states[0], axis=1).max())
