"""The simulator's own looks, and how coded looks are scored against them."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.facing import direction_from_facing
from mirrorhead_sim.stage import MUTUAL_GAZE_RAD
from mirrorhead_sim.trials import ON_TARGET_RAD

MIN_LOOK_S = 0.3
TOLERANCE_S = 0.1
LENS = CameraModel.from_fov(640, 480, math.radians(70))
# From between the eyes: the cheeks, the brow and the chin.
FACE_M = np.array([[0, 0.08, 0], [0, -0.08, 0], [0, 0, 0.06], [0, 0, -0.12]])


@dataclass(frozen=True)
class TrueLook:
    target: str
    onset_s: float
    offset_s: float
    in_view: tuple[bool, bool] = (True, True)  # whether the face showed at each of the two


def true_looks(stage) -> tuple[list[TrueLook], list[TrueLook]]:
    """The person's and the robot's: while the true axis is within 5 degrees of something."""
    times_s = np.arange(stage.robot_joints.times_s[0], stage.time_s, 0.01)
    points = {name: np.array(target.position) for name, target in stage.scene.targets.items()}
    person, robot, facing = [], [], []
    for time_s in times_s:
        posture = stage.posture_at(time_s)
        joints = stage.robot_joints.at(time_s)
        axis = stage.kinematics.gaze_pose(*joints)
        gaze = direction_from_facing(posture.gaze)
        person.append(_hit(posture.eyes, gaze, points | {"robot": stage.instructor.robot_eye}))
        robot.append(_hit(axis.position, axis.rotation[:, 0], points | {"person": posture.eyes}))
        facing.append(stage.pointing_error_rad(posture.eyes, joints) < MUTUAL_GAZE_RAD)
    # The robot lets a face wander in its view. That is one look, unless it turns away in between.
    on_face = [index for index, name in enumerate(robot) if name == "person"]
    for last, first in itertools.pairwise(on_face):
        if all(facing[last:first]):
            robot[last:first] = ["person"] * (first - last)
    seen = [
        replace(look, in_view=(_shows(stage, look.onset_s), _shows(stage, look.offset_s)))
        for look in _stretches(times_s, person)
    ]
    return seen, _stretches(times_s, robot)


def score(truth: list[TrueLook], coded: list, span_s: tuple[float, float]) -> list[dict]:
    """For each true look that lies inside the recording, the coded look that overlaps it most."""
    rows = []
    for true in truth:
        if true.onset_s < span_s[0] or true.offset_s > span_s[1] - TOLERANCE_S:
            continue
        look = max(coded, key=lambda look: _overlap_s(true, look))
        right = _overlap_s(true, look) > 0 and look.target == true.target
        errors_s = np.array([look.onset_s - true.onset_s, look.offset_s - true.offset_s])
        timely = np.abs(errors_s) <= TOLERANCE_S
        seen = np.array([look.onset_seen, look.offset_seen])
        rows.append(
            {
                "true": true,
                "look": look,
                "right": right,
                "errors_s": errors_s,
                "timely": timely,
                "seen": seen,
            }
        )
    return rows


def _overlap_s(first, second) -> float:
    return min(first.offset_s, second.offset_s) - max(first.onset_s, second.onset_s)


def _shows(stage, time_s: float) -> bool:
    """Whether the whole face is in the image, for the tolerance before and after."""
    for moment_s in (time_s - TOLERANCE_S, time_s, time_s + TOLERANCE_S):
        face = stage.camera_at(moment_s).from_parent(stage.posture_at(moment_s).eyes + FACE_M)
        pixels = LENS.project(face)
        if (face[:, 0] <= 0).any() or (pixels < 0).any() or (pixels > (640, 480)).any():
            return False
    return True


def _hit(origin, direction, points: dict) -> str:
    rays = np.array(list(points.values())) - origin
    cosines = rays @ direction / np.linalg.norm(rays, axis=1)
    return list(points)[cosines.argmax()] if cosines.max() > math.cos(ON_TARGET_RAD) else ""


def _stretches(times_s, names: list[str]) -> list[TrueLook]:
    changes = [0, *(i for i in range(1, len(names)) if names[i] != names[i - 1]), len(names) - 1]
    looks = [TrueLook(names[a], times_s[a], times_s[b]) for a, b in itertools.pairwise(changes)]
    return [look for look in looks if look.target and look.offset_s - look.onset_s >= MIN_LOOK_S]
