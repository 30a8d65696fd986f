"""What the robot looks at during one trial, and when."""

import math
import random
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ROBOT
from mirrorhead.geometry.rotations import angle_between
from mirrorhead.study.design import Condition, shuffled
from mirrorhead.study.markers import NOWHERE, Point

# A second reading this soon after the first is a better reading of the same look.
CORRECTION_S = 0.4
# From a request until the head moves, in Gazebo. A real head takes no less.
HEAD_START_S = 0.015
# Nearer than this, a person cannot tell a wrong look from a right one.
CLEARLY_WRONG_RAD = math.radians(25)


@dataclass(frozen=True)
class Order:
    """At ``time_s`` the robot is to look at ``target``, and rest there for ``dwell_s``."""

    time_s: float
    target: str
    dwell_s: float = 0.0
    point: Point = NOWHERE


class Schedule:
    """Looks that do not depend on the person: none at all, a leading one, or another run's."""

    def __init__(self, orders: Iterable[Order] = ()) -> None:
        self._waiting = deque(orders)

    def notice(self, time_s: float, target: str, point: Point, scene: Scene) -> None:
        """The person's look has changed to ``target``, in the image of ``time_s``."""

    def take_due(self, time_s: float) -> list[Order]:
        due = []
        while self._waiting and self._waiting[0].time_s <= time_s:
            due.append(self._waiting.popleft())
        return due


class Following(Schedule):
    """Answers every look after the delay, even if the person has looked on meanwhile."""

    def __init__(self, condition: Condition) -> None:
        super().__init__()
        self._condition = condition
        self._last: Order | None = None

    def notice(self, time_s: float, target: str, point: Point, scene: Scene) -> None:
        if target == ROBOT:
            self._last = None
            return
        due_s = time_s + self._condition.delay_s - HEAD_START_S
        order = Order(due_s, self._answer(target, point, scene), dwell_of(self._condition), point)
        if self._last and due_s - self._last.time_s < CORRECTION_S:
            if order.target == self._last.target:
                return
            order = replace(order, time_s=self._last.time_s)
            if self._waiting:
                self._waiting.pop()
        self._waiting.append(order)
        self._last = order

    def _answer(self, target: str, point: Point, scene: Scene) -> str:
        return target


class Misleading(Following):
    def __init__(self, condition: Condition, chance: random.Random) -> None:
        super().__init__(condition)
        self._chance = chance

    def _answer(self, target: str, point: Point, scene: Scene) -> str:
        apart = {
            name: min(angle_between(np.array(point), np.array(other.position)), CLEARLY_WRONG_RAD)
            for name, other in scene.targets.items()
            if name != target
        }
        # The last answer comes first, so that a better reading does not turn the head for nothing.
        names = shuffled(list(apart), self._chance)
        names.sort(key=lambda name: not (self._last and name == self._last.target))
        return max(names, key=apart.__getitem__, default=ROBOT)


def dwell_of(condition: Condition) -> float:
    return condition.dwell_s if condition.check_back else math.inf


def leading(start_s: float, target: str, condition: Condition) -> Schedule:
    return Schedule(
        [Order(start_s + condition.delay_s - HEAD_START_S, target, dwell_of(condition))]
    )
