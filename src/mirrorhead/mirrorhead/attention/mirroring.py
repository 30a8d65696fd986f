"""Moving as the instructor's head moves: as it happens, or a whole gesture afterwards."""

import math

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.attention.activity import Activity, Script
from mirrorhead.attention.body import Aim, Body
from mirrorhead.attention.reading import Belief
from mirrorhead.attention.watching import WATCH, Watcher
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead.imitation.mapping import neck_to_pan_tilt

MIRROR, PERFORM = "mirror", "perform"

SMOOTHING_S = 0.08
LOST_S = 0.5
MAX_GESTURE_S = 60.0


class Mirror:
    """Copies the turn away from mutual gaze, as far as that keeps the face in view."""

    def __init__(self, body: Body, watcher: Watcher, *, mirrored: bool = True) -> None:
        self._body, self._watcher = body, watcher
        self._mapping = neck_to_pan_tilt(mirrored=mirrored)
        self._turn = np.zeros(2)
        self._seen_s = -math.inf

    def see(self, belief: Belief, time_s: float) -> None:
        head, body = belief.head, self._body
        neck = head.angles - np.append(facing_from_direction(body.eye - head.position), 0.0)
        turn = np.clip(self._mapping(neck), -body.face_range_rad, body.face_range_rad)
        self._turn += (turn - self._turn) * -math.expm1(-abs(time_s - self._seen_s) / SMOOTHING_S)
        self._seen_s = time_s

    def aim(self, time_s: float) -> Aim:
        watch = self._watcher.aim()
        if watch.state != WATCH or time_s - self._seen_s > LOST_S:
            return watch
        return Aim(MIRROR, self._body.clamp(watch.angles + self._turn))


class Performance(Activity):
    """``neck_rad`` holds a gesture's yaw, pitch and roll from its start, at rising ``times_s``."""

    def __init__(
        self, body: Body, watcher: Watcher, name: str, times_s: Floats, neck_rad: Floats
    ) -> None:
        usable = len(times_s) > 1 and neck_rad.shape == (len(times_s), 3)
        if not (usable and np.isfinite(neck_rad).all() and times_s[-1] <= MAX_GESTURE_S):
            raise MirrorheadError(f"{name!r} is no head gesture of up to {MAX_GESTURE_S:g} s")
        super().__init__(body)
        self._watcher, self._name = watcher, name
        self._times_s, self._turns = times_s, neck_to_pan_tilt()(neck_rad)

    def script(self) -> Script:
        centre = self._watcher.look_back().angles
        yield from self.go_to(Aim(PERFORM, centre, self._name))
        start_s = self.time_s
        while (elapsed_s := self.time_s - start_s) <= self._times_s[-1]:
            turn = [np.interp(elapsed_s, self._times_s, axis) for axis in self._turns.T]
            yield Aim(PERFORM, self.body.clamp(centre + turn), self._name)
