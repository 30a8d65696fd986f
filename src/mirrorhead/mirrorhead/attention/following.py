"""Gaze following: watch, follow, dwell and check back."""

import math
from dataclasses import replace

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.attention.body import Aim, Body
from mirrorhead.attention.reading import MAX_GAP_S, Belief
from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.attention.settings import Settings
from mirrorhead.attention.watching import WATCH, Watcher

FOLLOW, DWELL, CHECK_BACK = "follow", "dwell", "check_back"

# The direction of a turn shows early, but its size only once the head slows down.
MIN_PROGRESS = 0.6
MIN_SEEN_S = 0.3
# A quicker swing may be the first half of a nod or a shake.
MIN_TURNING_S = 0.33
REST_S = 0.2
PATIENCE_S = 1.0
MAX_ROBOT_PROBABILITY = 0.15
# A look at nothing listed has only its own ray to go by, and sway must not pass for one.
ELSEWHERE_REMAINING_RAD = math.radians(1.5)
ELSEWHERE_AWAY_RAD = math.radians(14)
SAME_AIM_RAD = math.radians(8)

BACK_RAD = math.radians(6)
# An instructor who still looks at what the robot has just seen gets it followed again, later.
REPEAT_AFTER_S = 3.0


def is_justified(belief: Belief, settings: Settings) -> bool:
    """Whether the evidence is enough to act on ``belief.goal``."""
    # Once the head rests, waiting teaches little, and the best guess beats ignoring the person.
    patience = max(1 - belief.resting_s / PATIENCE_S, 0.0)
    looks_away = belief.probabilities[ROBOT] < MAX_ROBOT_PROBABILITY
    needed = settings.threshold * (patience if looks_away else 1.0)
    if belief.probability < needed or belief.seen_s < MIN_SEEN_S:
        return False
    if belief.turning_s < MIN_TURNING_S:
        return False
    if not belief.eyes_open or (settings.wait_for_rest and belief.resting_s < REST_S):
        return False
    if belief.goal == ELSEWHERE:
        ended = belief.remaining_rad < ELSEWHERE_REMAINING_RAD
        return ended and belief.away_rad > ELSEWHERE_AWAY_RAD and belief.progress > MIN_PROGRESS
    return belief.progress > MIN_PROGRESS


class Follower:
    """If ``linear``, the aim comes from the resting head pose, not from the scene."""

    def __init__(self, body: Body, watcher: Watcher, *, linear: bool = False) -> None:
        self._body, self._watcher, self._linear = body, watcher, linear
        self._state = WATCH
        self._since_s = -math.inf
        self._look: Aim | None = None
        self._look_seen_s = -math.inf

    def consider(self, belief: Belief, settings: Settings, time_s: float) -> None:
        """Start, correct or call off a follow."""
        if self._state in (WATCH, CHECK_BACK) and belief.probabilities[ROBOT] > 0.5:
            self._look = None
        if self._state == CHECK_BACK or not is_justified(belief, settings):
            return
        if self._state != WATCH and not belief.clear:
            return  # The robot's own move spoils frames, which must not overturn it.
        if belief.goal == ROBOT:
            if self._state == FOLLOW and belief.resting_s >= REST_S:
                self.check_back(time_s)
            return
        look = self._look_for(belief, settings)
        if look is None:
            return
        same = self._look is not None and _is_same(look, self._look)
        if not same or (self._state == WATCH and time_s - self._since_s > REPEAT_AFTER_S):
            self._enter(FOLLOW, time_s)
        if self._state == FOLLOW or (self._state == DWELL and look.target != ELSEWHERE):
            self._look = look
        self._look_seen_s = time_s

    def aim(self, settings: Settings, time_s: float) -> Aim:
        look, body = self._look, self._body
        if look and self._state == FOLLOW and body.has_arrived(look.angles, self._since_s, time_s):
            self._enter(DWELL, time_s)
        # While the face is in view and its gaze stays, there is no need to look back.
        shared = time_s - self._look_seen_s < MAX_GAP_S
        if self._state == DWELL and time_s - self._since_s >= settings.dwell_s and not shared:
            self._enter(CHECK_BACK, time_s)
        if look and self._state in (FOLLOW, DWELL):
            return replace(look, state=self._state)
        if self._state == CHECK_BACK:
            back = self._watcher.look_back()
            if not self._sees_face_from(back.angles, time_s):
                return replace(back, state=CHECK_BACK)
            self._enter(WATCH, time_s)
        return self._watcher.aim()

    def call_off(self, time_s: float) -> None:
        if self._state in (FOLLOW, DWELL):
            self.check_back(time_s)

    def check_back(self, time_s: float) -> None:
        self._enter(CHECK_BACK, time_s)
        self._look = None

    def _sees_face_from(self, angles: Floats, time_s: float) -> bool:
        return (
            not self._body.kinematics.camera_on_head
            or self._body.is_near(angles, BACK_RAD)
            or self._body.has_arrived(angles, self._since_s, time_s)
        )

    def _look_for(self, belief: Belief, settings: Settings) -> Aim | None:
        if not self._linear:
            return Aim(FOLLOW, self._body.aim_at(belief.point), belief.goal, belief.point)
        if belief.resting_s < REST_S:
            return None
        angles = belief.head.angles[:2] * (settings.pan_gain, settings.tilt_gain)
        angles += np.radians([settings.pan_offset_deg, settings.tilt_offset_deg])
        return Aim(FOLLOW, self._body.clamp(angles), ELSEWHERE)

    def _enter(self, state: str, time_s: float) -> None:
        self._state, self._since_s = state, time_s


def _is_same(first: Aim, second: Aim) -> bool:
    close = np.abs(first.angles - second.angles).max() < SAME_AIM_RAD
    return first.target == second.target and bool(close)
