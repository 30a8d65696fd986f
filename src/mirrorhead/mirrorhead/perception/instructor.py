"""Which of the faces is the instructor."""

import math
from collections.abc import Mapping

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.geometry.kinematics import Pose

SAME_PLACE_M = 0.35
PATIENCE_S = 2.0
PATIENCE_LOOKING_AWAY_S = 10.0
LOOKING_AWAY_RAD = math.radians(10)
MUCH_NEARER = 0.7
STRANGER_AFTER_S = 10.0
STRANGER_BEYOND_M = 0.4


def may_be_a_stranger(unseen_s: float, moved_m: float) -> bool:
    """Faces are not recognised, so a new track long after or far from the last is a new person."""
    return unseen_s > STRANGER_AFTER_S or moved_m > STRANGER_BEYOND_M


class InstructorChoice:
    """The nearest face, who keeps the role until gone, or until another is much nearer for 2 s.

    A new track where the instructor was last seen takes the role at once. ``person`` changes when
    it passes to someone who was seen beside the last instructor, or, unless pinned, to a stranger.
    """

    def __init__(self) -> None:
        self.face = 0  # Ids start at 1.
        self.person = 0
        self.pinned = False  # While true, the role passes to nobody who was seen beside them.
        self.locked = False  # While true, it passes only to a new track at the same place.
        self._place = np.zeros(3)
        self._axis = np.zeros(3)
        self._seen_s = -math.inf
        self._nearest_s = -math.inf
        self._others: set[int] = set()

    def choose(self, face: int, time_s: float) -> None:
        if face in self._others:
            self.person += 1
            self._others = set()
        self.face, self._nearest_s = face, time_s

    def update(self, positions: Mapping[int, Floats], camera: Pose, time_s: float) -> None:
        ranges = {face: math.dist(at, camera.position) for face, at in positions.items()}
        allowed = [face for face in ranges if not (self.pinned and face in self._others)]
        if not allowed:
            return
        nearest = min(allowed, key=ranges.__getitem__)
        if self.face not in positions:
            self._replace(nearest, positions, camera, time_s)
        elif self.locked or ranges[nearest] > MUCH_NEARER * ranges[self.face]:
            self._nearest_s = time_s
        elif time_s - self._nearest_s > PATIENCE_S:
            self.choose(nearest, time_s)
        if self.face in positions:
            self._place, self._axis = positions[self.face], camera.rotation[:, 0]
            self._seen_s = time_s
            self._others = (set(positions) | set(sorted(self._others)[-20:])) - {self.face}

    def _replace(
        self, nearest: int, positions: Mapping[int, Floats], camera: Pose, time_s: float
    ) -> None:
        moved_m = {f: math.dist(at, self._place) for f, at in positions.items()}
        returned = [f for f in positions if f not in self._others and moved_m[f] < SAME_PLACE_M]
        looking_away = camera.rotation[:, 0] @ self._axis < math.cos(LOOKING_AWAY_RAD)
        unseen_s = abs(time_s - self._seen_s)
        patience_s = PATIENCE_LOOKING_AWAY_S if looking_away else PATIENCE_S
        if returned:
            successor = min(returned, key=moved_m.__getitem__)
        elif unseen_s > patience_s and not (self.locked and self.face):
            successor = nearest
        else:
            return
        if self.face and not self.pinned and may_be_a_stranger(unseen_s, moved_m[successor]):
            self._others.add(successor)
        self.choose(successor, time_s)
