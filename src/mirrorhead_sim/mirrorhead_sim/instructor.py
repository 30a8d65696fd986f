"""How the simulated person moves their head, eyes and eyelids, as a function of time."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.geometry.facing import direction_from_facing, facing_from_direction
from mirrorhead.geometry.rotations import rotation_from_angles
from mirrorhead_sim.scene import InstructorOptions

JOINTS = ("neck_yaw", "neck_pitch", "neck_roll", "eye_yaw", "eye_pitch", "eyelid")
EYES_FROM_NECK_M = np.array([0.10, 0.0, 0.05])
TURN_DURATIONS_S = (0.6, 1.0)
EYE_RANGE_RAD = math.radians(45)
LID_OPEN_RAD, LID_CLOSED_RAD = math.radians(-16), math.radians(21)
BLINK_S = 0.15
HALF_TURN = np.diag([-1.0, -1.0, 1.0])


@dataclass(frozen=True)
class Posture:
    """In ``base_link``, with angles as ``mirrorhead.geometry.facing`` defines them."""

    eyes: Floats  # (3,) the point between the eyes
    head: Floats  # (3,) yaw, pitch, roll
    gaze: Floats  # (2,) yaw, pitch
    eyes_open: bool


@dataclass(frozen=True)
class _Movement:
    """Adds to head yaw, pitch and roll and to gaze yaw and pitch; its end value stays."""

    start_s: float
    duration_s: float
    offset: Callable[[float], Floats]

    def at(self, time_s: float) -> Floats:
        return self.offset(min(max((time_s - self.start_s) / self.duration_s, 0.0), 1.0))


def minimum_jerk(phase: float) -> float:
    return phase**3 * (10 - 15 * phase + 6 * phase**2)


class Instructor:
    """A script calls the verbs while Gazebo's thread reads ``joints_at``."""

    def __init__(self, options: InstructorOptions, robot_eye: Floats, seed: int) -> None:
        self.options = options
        self.robot_eye = robot_eye
        self.neck = np.array(options.position) - HALF_TURN @ EYES_FROM_NECK_M
        self._rng = np.random.default_rng([seed, 1])
        self.head_share = float(self._rng.uniform(min(options.head_share), max(options.head_share)))
        self._sway_rad_s = self._rng.uniform(0.1, 0.6, (3, 3)) * math.tau
        self._sway_phases = self._rng.uniform(0, math.tau, (3, 3))
        self._eyes_closed = False
        self._facing_robot = np.zeros(2)
        self._facing_robot = self._aim(robot_eye, 1.0, np.zeros(2))[:2]
        self._aimed = self._aim(robot_eye, 1.0, np.zeros(2))
        # One tuple, replaced whole, so that the other thread never sees half a change.
        self._course: tuple[Floats, tuple[_Movement, ...]] = (self._aimed, ())

    def look_at(
        self, point: Floats, now_s: float, duration_s: float = 0.0, head_share: float | None = None
    ) -> float:
        """Start a turn, also in the middle of another, and return the time when it ends."""
        options, rng = self.options, self._rng
        usual_share = self.head_share + rng.normal(0, options.head_share_sd)
        usual_duration_s = rng.uniform(*TURN_DURATIONS_S)
        noise = rng.normal(0, math.radians(options.aim_sd_deg), 2)
        aim = self._aim(point, usual_share if head_share is None else head_share, noise)
        step, self._aimed = aim - self._aimed, aim
        duration_s = duration_s or usual_duration_s
        return self._add(_Movement(now_s, duration_s, lambda phase: step * minimum_jerk(phase)))

    def look_at_robot(self, now_s: float) -> float:
        return self.look_at(self.robot_eye, now_s)

    def gesture(self, curve: Callable[[float], Floats], now_s: float, duration_s: float) -> float:
        """Move the head by ``curve(phase)``, a yaw, pitch and roll, while the eyes hold still."""
        return self._add(_Movement(now_s, duration_s, lambda p: np.append(curve(p), (0.0, 0.0))))

    def close_eyes(self, closed: bool = True) -> None:
        self._eyes_closed = closed

    def joints_at(self, time_s: float) -> Floats:
        """The angles of ``JOINTS``."""
        settled, movements = self._course
        angles = settled + sum(movement.at(time_s) for movement in movements)
        waves = np.sin(self._sway_rad_s * time_s + self._sway_phases).sum(axis=1)
        head = angles[:3] + math.radians(self.options.sway_deg) * waves / math.sqrt(1.5)
        in_head = direction_from_facing(angles[3:]) @ HALF_TURN @ rotation_from_angles(*head)
        eyes = np.clip(facing_from_direction(HALF_TURN @ in_head), -EYE_RANGE_RAD, EYE_RANGE_RAD)
        # As in people, the upper lid follows the eye downwards.
        lid = LID_CLOSED_RAD if self._is_shut(time_s) else LID_OPEN_RAD + 0.7 * eyes[1]
        return np.array([*head, *eyes, lid])

    def posture(self, joints: Floats) -> Posture:
        """What those angles of ``JOINTS`` amount to."""
        head = HALF_TURN @ rotation_from_angles(*joints[:3])
        gaze = head @ rotation_from_angles(*joints[3:5])[:, 0]
        eyes = self.neck + head @ EYES_FROM_NECK_M
        eyes_open = bool(joints[5] < 0.9 * LID_CLOSED_RAD)
        return Posture(eyes, joints[:3], facing_from_direction(gaze), eyes_open)

    def _is_shut(self, time_s: float) -> bool:
        rate_hz = self.options.blinks_per_minute / 60
        # The sine makes the intervals uneven.
        cycles = rate_hz * time_s + 0.2 * math.sin(1.7 * rate_hz * time_s) + 0.5
        return self._eyes_closed or cycles % 1 < rate_hz * BLINK_S

    def _aim(self, point: Floats, share: float, noise: Floats) -> Floats:
        head = self._facing_robot
        for _ in range(12):  # Turning moves the eyes, which changes the angle to the point.
            eyes = self.neck + HALF_TURN @ rotation_from_angles(*head) @ EYES_FROM_NECK_M
            gaze = facing_from_direction(point - eyes)
            head = self._facing_robot + share * (gaze - self._facing_robot) + noise
        return np.array([*head, 0.0, *gaze])

    def _add(self, movement: _Movement) -> float:
        settled, movements = self._course
        now_s = movement.start_s
        running = tuple(m for m in movements if m.start_s + m.duration_s > now_s)
        settled = settled + sum(m.at(now_s) for m in movements if m not in running)
        self._course = (settled, (*running, movement))
        return now_s + movement.duration_s
