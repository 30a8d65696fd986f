"""Decides where the head looks. It is told what is seen and the time, and owns no clock."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mirrorhead.attention.body import Aim, Body
from mirrorhead.attention.following import DWELL, Follower, FollowSettings
from mirrorhead.attention.instructor import Instructor
from mirrorhead.attention.looks import Look
from mirrorhead.attention.reading import MAX_GAP_S, Belief
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.watching import Watcher
from mirrorhead.heads.description import HeadDescription
from mirrorhead.perception.estimate import HeadEstimate

IDLE = "idle"
MODES = ("follow", IDLE)

# Faces are not recognised: after this long, or this far away, it may be somebody else.
STRANGER_AFTER_S = 10.0
STRANGER_BEYOND_M = 0.4


class Planner:
    def __init__(self, head: HeadDescription, scene: Scene, mode: str = "follow") -> None:
        self.body = Body(head)
        self.scene = scene
        self.settings = FollowSettings()
        self.belief: Belief | None = None
        self.instructor = self._meet("")
        self._watcher = Watcher(self.body)
        self._seen_s = -math.inf
        self._aim: Aim | None = None
        self.set_mode(mode)

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self._follower = Follower(self.body, self._watcher)

    def see(self, time_s: float, heads: Sequence[HeadEstimate], name: str = "") -> Belief | None:
        """Take in the faces of one image, at the time when they arrive."""
        head = next((head for head in heads if head.instructor and _is_finite(head)), None)
        if name != self.instructor.name or (head and not name and self._is_stranger(head)):
            self.instructor = self._meet(name)
        self._watcher.see(time_s, head)
        if head is None:
            return None
        self._seen_s = time_s
        self.belief = self.instructor.see(head)
        self._follower.consider(self.belief, self.settings, time_s)
        return self.belief

    def step(self, time_s: float) -> Aim | None:
        """Where the head should aim now, or None if the planner leaves it alone."""
        before = self._aim
        self._aim = aim = None if self.mode == IDLE else self._follower.aim(self.settings, time_s)
        if aim and aim.state == DWELL and not (before and before.state == DWELL):
            self.instructor.count_look_at(aim.target)
        if aim and aim.point is None:
            return replace(aim, point=self.body.point_along(aim.angles))
        return aim

    def take_confirmed(self, time_s: float) -> list[Look]:
        dwelling = self._aim is not None and self._aim.state == DWELL
        unseen = time_s - self._seen_s > MAX_GAP_S
        return self.instructor.take_confirmed(time_s, robot_is_away=dwelling and unseen)

    def _meet(self, name: str) -> Instructor:
        saliency = {name: target.saliency for name, target in self.scene.targets.items()}
        return Instructor(name, self.scene, saliency, self.body.eye)

    def _is_stranger(self, head: HeadEstimate) -> bool:
        if self.belief is None or head.face == self.belief.head.face:
            return False
        last = self.belief.head
        moved_m = np.linalg.norm(head.position - last.position)
        return head.time_s - last.time_s > STRANGER_AFTER_S or moved_m > STRANGER_BEYOND_M


def _is_finite(head: HeadEstimate) -> bool:
    return math.isfinite(head.position.sum() + head.gaze.sum() + head.angles.sum() + head.eyes_open)
