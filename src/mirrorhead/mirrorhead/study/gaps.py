"""The stretches in which the person's gaze is unknown, and why."""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from mirrorhead.arrays import Bools
from mirrorhead.attention.reading import MAX_GAP_S
from mirrorhead.study.looks import PERSON, Look
from mirrorhead.study.session import Session

NO_IMAGES, NO_FACE, EYES_CLOSED = "no_images", "no_face", "eyes_closed"
ROBOT_AWAY, CAMERA_SHAKE = "robot_away", "camera_shake"

MOVING_RAD_S = math.radians(15)
# No neck makes a frame stray this far from the mean of its two neighbours.
SHAKY_RAD = math.radians(2.5)
SHAKY_FRAMES = 5
# The robot's turn explains a gap from this long before it arrives until this long after it is back.
TURN_S = 1.5


@dataclass(frozen=True)
class Gap:
    onset_s: float
    offset_s: float
    cause: str


def usable(session: Session) -> Bools:
    """The frames that tell of the gaze. A blink is bridged like any other short gap."""
    frames, joints = session.frames, session.joints
    known: Bools = (frames["face"] > 0) & (frames["eyes_open"] >= 0.5)
    if _camera_moves(session) and len(joints) > 1 and np.count_nonzero(known) > 2:
        speeds = np.hypot(*np.diff(joints["angles"], axis=0).T) / np.diff(joints["time_s"])
        moving = np.interp(frames["time_s"][known], joints["time_s"][1:], speeds) > MOVING_RAD_S
        strays = np.hypot(*np.diff(frames["gaze"][known], 2, axis=0).T) / 2 > SHAKY_RAD
        seen_s = frames["time_s"][known]
        strays &= seen_s[2:] - seen_s[:-2] < MAX_GAP_S  # The gaze does move during a gap.
        known[known] = ~(moving & maximum_filter1d(np.pad(strays, 1), SHAKY_FRAMES))
    return known


def find_gaps(session: Session, robot: list[Look]) -> list[Gap]:
    frames, (start_s, end_s) = session.frames, session.span_s
    times_s = np.ascontiguousarray(frames["time_s"])
    known_s = np.concatenate([[start_s], times_s[usable(session)], [end_s]])
    period_s = float(np.median(np.diff(times_s))) if len(frames) > 1 else 0.0
    robot = robot if _camera_moves(session) else []

    def explained(onset_s: float, offset_s: float) -> Gap:
        inside = frames[times_s.searchsorted(onset_s, "right") : times_s.searchsorted(offset_s)]
        faces = inside[inside["face"] > 0]
        if len(inside) * period_s < (offset_s - onset_s) / 4:
            return Gap(onset_s, offset_s, NO_IMAGES)
        if 2 * len(faces) <= len(inside):
            return Gap(onset_s, offset_s, NO_FACE)
        closed = np.mean(faces["eyes_open"] < 0.5) > 0.5
        return Gap(onset_s, offset_s, EYES_CLOSED if closed else CAMERA_SHAKE)

    def parts(onset_s: float, offset_s: float) -> Iterator[Gap]:
        whole, back_s = explained(onset_s, offset_s), _away_until(robot, onset_s, offset_s)
        if back_s is None or whole.cause == NO_IMAGES:
            yield whole
        elif offset_s - back_s < TURN_S:
            yield Gap(onset_s, offset_s, ROBOT_AWAY)
        else:
            yield Gap(onset_s, back_s, ROBOT_AWAY)
            yield explained(back_s, offset_s)

    starts = np.flatnonzero(np.diff(known_s) > MAX_GAP_S)
    return [gap for start in starts for gap in parts(*known_s[start : start + 2].tolist())]


def _camera_moves(session: Session) -> bool:
    return bool(session.head and session.head.camera_on_head)


def _away_until(robot: list[Look], onset_s: float, offset_s: float) -> float | None:
    """When the robot next faces the person, if it turned away as the gap began."""
    back_s = None
    for index in range(bisect.bisect(robot, onset_s, key=lambda look: look.offset_s), len(robot)):
        look = robot[index]
        if look.onset_s >= (offset_s if back_s else min(offset_s, onset_s + TURN_S)):
            break
        if look.target != PERSON and look.onset_seen:
            back_s = offset_s
        elif back_s:
            return look.onset_s
    return back_s
