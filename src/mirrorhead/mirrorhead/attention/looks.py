"""Picks out the looks that are sure enough to learn from."""

import math
from dataclasses import dataclass

from mirrorhead.arrays import Floats
from mirrorhead.attention.reading import Belief

MIN_PROBABILITY = 0.9
REMAINING_RAD = math.radians(1.0)
MIN_FRAMES = 2
MAX_PAUSE_S = 0.25
MAX_LENGTH_S = 3.0


@dataclass(frozen=True, kw_only=True)
class Look:
    """From ``start_s`` to ``end_s`` this face rested on ``point``."""

    face: int
    goal: str
    point: Floats
    start_s: float
    end_s: float
    probability: float
    frames: int = 1


class LookFinder:
    def __init__(self) -> None:
        self._look: Look | None = None

    def update(self, belief: Belief) -> Look | None:
        """Return the look that has ended, if any. A long one comes in parts."""
        head, ended = belief.head, None
        resting = belief.probability >= MIN_PROBABILITY and belief.remaining_rad < REMAINING_RAD
        resting &= belief.eyes_open and belief.clear and belief.seen_s > 0
        if (look := self._look) and (
            head.face != look.face
            or (resting and belief.goal != look.goal)
            or not 0 < head.time_s - look.end_s < MAX_PAUSE_S
            or head.time_s - look.start_s > MAX_LENGTH_S
        ):
            ended = self.finish()
        if resting:
            look = self._look
            self._look = Look(
                face=head.face,
                goal=belief.goal,
                point=belief.point,
                start_s=look.start_s if look else head.time_s,
                end_s=head.time_s,
                probability=belief.probability,
                frames=look.frames + 1 if look else 1,
            )
        return ended

    def finish(self) -> Look | None:
        look, self._look = self._look, None
        return look if look and look.frames >= MIN_FRAMES else None
