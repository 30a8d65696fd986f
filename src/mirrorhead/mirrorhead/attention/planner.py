"""Decides where the head looks. It is told what is seen and the time, and owns no clock."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.attention import babbling, sequences
from mirrorhead.attention.activity import Activity
from mirrorhead.attention.babbling import Babbling
from mirrorhead.attention.body import Aim, Body
from mirrorhead.attention.directing import DirectedLook
from mirrorhead.attention.following import CHECK_BACK, DWELL, FOLLOW, Follower, is_justified
from mirrorhead.attention.instructor import Instructor
from mirrorhead.attention.looks import Look
from mirrorhead.attention.mirroring import MIRROR, PERFORM, Mirror, Performance
from mirrorhead.attention.reading import Belief
from mirrorhead.attention.saliency import ImageSaliency
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ELSEWHERE, MAX_RANGE_M, ROBOT
from mirrorhead.attention.sequences import Imitation, Sequences
from mirrorhead.attention.settings import MODES, Settings
from mirrorhead.attention.watching import Watcher
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.remembered import Remembered
from mirrorhead.files.stored import head_folder
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.heads.description import HeadDescription
from mirrorhead.imitation.motor import Aimer, MotorModel
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead.perception.instructor import may_be_a_stranger

IDLE, LINEAR, DIRECTED = "idle", "linear", "directed"

GESTURE_NEWS_S = 0.3
SHARP_AFTER_S = 0.3

ActivityT = TypeVar("ActivityT", bound=Activity)


@dataclass(frozen=True, kw_only=True)
class GestureNews:
    """What the goal recogniser says of the instructor's present movement."""

    probability: float = 0.0  # that it is a known gesture
    under_way: bool = False
    teaching: bool = False
    recognized: str = ""


class Planner:
    """One head's attention.

    Attributes:
        obstacle: Set it to the reason while the head cannot be moved, and to "" afterwards.
        proposal: The belief of the newest image, if that is sure enough to act on.
    """

    def __init__(self, head: HeadDescription, scene: Scene, mode: str = FOLLOW) -> None:
        self.body = Body(head)
        self.scene, self.settings = scene, Settings()
        self.motor = Remembered(MotorModel(), head_folder(head.name) / babbling.FILE_NAME)
        self.sequences = Remembered(Sequences(), head_folder(head.name) / sequences.FILE_NAME)
        self.obstacle = ""
        self.belief: Belief | None = None
        self.proposal: Belief | None = None
        self.activity: Activity | None = None
        self._saliency = ImageSaliency()
        self.instructor = self._meet("")
        self._watcher = Watcher(self.body)
        self._aimer = Aimer(self.motor.value)
        self._wanted = self._command = np.full(2, math.nan)
        self._gesture = GestureNews()
        self._time_s = self._gesture_s = -math.inf
        self._aim: Aim | None = None
        self.set_mode(mode)

    def set_mode(self, mode: str) -> None:
        if mode not in MODES:
            raise MirrorheadError(f"{mode!r} is no mode; there are {', '.join(MODES)}")
        self.mode = mode
        self._restart("the mode was changed")

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self._mirror = Mirror(self.body, self._watcher, mirrored=settings.mirrored)

    def set_scene(self, scene: Scene) -> None:
        followed = self._aim.target if self._aim else ""
        if self.scene.targets.get(followed) != scene.targets.get(followed):
            self._follower.call_off(self._time_s)
        self.scene = scene
        self.instructor.set_scene(scene, self._saliency.of(scene))

    def see(self, time_s: float, heads: Sequence[HeadEstimate], name: str = "") -> Belief | None:
        """Take in the faces of one image, at the time when they arrive."""
        self._keep_time(time_s)
        head = next((head for head in heads if head.instructor and _is_usable(head)), None)
        if name != self.instructor.name or (head and not name and self._is_stranger(head)):
            self.instructor = self._meet(name)
        self._watcher.see(time_s, head)
        self.proposal = None
        if head is None:
            return None
        gesture = self._gesture if time_s - self._gesture_s < GESTURE_NEWS_S else GestureNews()
        gesturing = gesture.under_way or gesture.teaching
        self.belief = self.instructor.see(head, gesturing=gesturing)
        if not gesturing and is_justified(self.belief, self.settings):
            self.proposal = self.belief
        if self.activity:
            self.activity.see(self.belief)
        elif self.mode == MIRROR:
            self._mirror.see(self.belief, time_s)
        elif not gesturing and self.mode != DIRECTED:
            self._follower.consider(self.belief, self.settings, time_s)
        return self.belief.with_gesture(gesture.probability) if gesturing else self.belief

    def see_image(self, bgr: Pixels, camera: CameraModel) -> None:
        """Measure the saliency of the targets in view, unless the camera has just moved."""
        body, joints = self.body, self.body.joints
        if not body.kinematics.camera_on_head:
            joints = np.zeros(2)
        elif joints is None or body.read_s - body.moved_s < SHARP_AFTER_S:
            return
        self._saliency.measure(self.scene, bgr, camera, body.kinematics.camera_pose(*joints))
        self.set_scene(self.scene)

    def hear(self, time_s: float, gesture: GestureNews) -> bool:
        """Take in the goal recogniser's news; return whether to perform what it has recognised."""
        self._gesture, self._gesture_s = gesture, time_s
        if gesture.teaching or gesture.recognized:
            self._follower.call_off(time_s)
        if gesture.recognized:
            self.instructor.forget_evidence()
        free = not (self.activity or self.obstacle or gesture.teaching)
        return bool(gesture.recognized) and self.mode == PERFORM and free

    def babble(self, seed: int = 0) -> Babbling:
        self._require_free_head()
        return self._start(Babbling(self.body, self.motor, seed))

    def imitate(self, name: str = "", *, recall: bool = False) -> Imitation:
        self._require_free_head()
        parts = self.body, self._watcher, lambda: self.scene, self.sequences
        return self._start(Imitation(*parts, name=name, recall=recall))

    def perform(self, name: str, times_s: Floats, neck_rad: Floats) -> Performance:
        self._require_free_head()
        return self._start(Performance(self.body, self._watcher, name, times_s, neck_rad))

    def look(self, target: str, point: Floats, dwell_s: float) -> None:
        """Replace the look under way: ELSEWHERE is ``point``, and ROBOT checks back at once."""
        if target not in (ROBOT, ELSEWHERE):
            self.scene.require(target)
            point = np.array(self.scene.targets[target].position)
        if not (dwell_s >= 0 and np.abs(point).max() <= MAX_RANGE_M):
            raise MirrorheadError(f"need a dwell from 0 s up and a point within {MAX_RANGE_M:g} m")
        if isinstance(self.activity, DirectedLook):
            self.activity = None
        self._require_free_head()
        self._follower.check_back(self._time_s)
        if target != ROBOT:
            self._start(DirectedLook(self.body, target, point, dwell_s))

    def step(self, time_s: float) -> Aim | None:
        """Where the head should aim now, or None if the planner leaves it alone."""
        self._keep_time(time_s)
        before = self._aim
        self._aim = aim = self._decide(time_s)
        arrived = aim and aim.state == DWELL and not (before and before.state == DWELL)
        if aim and arrived and not self.activity and self.mode != LINEAR:
            self.instructor.count_look_at(aim.target)
        if aim and aim.point is None:
            return replace(aim, point=self.body.point_along(aim.angles))
        return aim

    def command_for(self, aim: Aim) -> Floats:
        """What to send to the head so that it really reaches ``aim``."""
        if not aim.corrected or self.body.joints is None:
            self._wanted = np.full(2, math.nan)
            return aim.angles
        if self._aimer.model is not self.motor.value:
            self._aimer, self._wanted = Aimer(self.motor.value), np.full(2, math.nan)
        # Deciding the side of the backlash once for each aim cannot make the head hunt.
        if (aim.angles != self._wanted).any():
            self._wanted = aim.angles
            self._command = self.body.clamp(self._aimer.command_for(aim.angles, self.body.joints))
        return self._command

    def take_confirmed(self, time_s: float) -> list[Look]:
        returning = self._aim is not None and self._aim.state == CHECK_BACK
        return self.instructor.take_confirmed(time_s, robot_is_away=returning)

    def refresh_memory(self) -> list[str]:
        """Take over what `mirrorhead memory` has changed, and return the files' problems."""
        self.motor.refresh()
        self.sequences.refresh()
        self.instructor.refresh()
        stores = self.motor, self.sequences, self.instructor.preferences
        return [store.problem for store in stores if store.problem]

    def _decide(self, time_s: float) -> Aim | None:
        if self.obstacle:
            self._end_activity(self.obstacle)
            self._follower.check_back(time_s)
            self._watcher.look_back()
            self._wanted = np.full(2, math.nan)
            return None
        if self.activity:
            if aim := self.activity.step(time_s):
                return aim
            self.activity = None
            self._watcher.look_back()
            self._follower.check_back(time_s)
        if self.mode == IDLE:
            return None
        if self.mode == MIRROR:
            return self._mirror.aim(time_s)
        return self._follower.aim(self.settings, time_s)

    def _keep_time(self, time_s: float) -> None:
        if time_s < self._time_s - 1:
            self._gesture_s = -math.inf
            self._restart("the clock went back")
        self._time_s = time_s

    def _restart(self, cause: str) -> None:
        self._end_activity(cause)
        self._follower = Follower(self.body, self._watcher, linear=self.mode == LINEAR)
        self.configure(self.settings)

    def _require_free_head(self) -> None:
        if self.obstacle:
            raise MirrorheadError(self.obstacle)
        if self.activity and not self.activity.done:
            raise MirrorheadError(f"the head is busy with {type(self.activity).__name__.lower()}")

    def _start(self, activity: ActivityT) -> ActivityT:
        self.activity = activity
        return activity

    def _end_activity(self, cause: str) -> None:
        if self.activity:
            self.activity.abort(cause)
        self.activity = None

    def _meet(self, name: str) -> Instructor:
        return Instructor(name, self.scene, self._saliency.of(self.scene), self.body.eye)

    def _is_stranger(self, head: HeadEstimate) -> bool:
        if self.belief is None or head.face == self.belief.head.face:
            return False
        last = self.belief.head
        return may_be_a_stranger(head.time_s - last.time_s, math.dist(head.position, last.position))


def _is_usable(head: HeadEstimate) -> bool:
    numbers = [
        head.time_s,
        *head.gaze,
        *head.angles,
        *head.angle_covariance.flat,
        *head.gaze_covariance.flat,
        head.eyes_open,
        head.gain_sd,
    ]
    return bool(np.isfinite(numbers).all() and np.abs(head.position).max() <= MAX_RANGE_M)
