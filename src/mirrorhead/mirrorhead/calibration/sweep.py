"""Calibrates a camera on the head, which turns so that a standing board crosses its image."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from mirrorhead.arrays import Floats
from mirrorhead.calibration.head_fit import View, fit_on_head
from mirrorhead.calibration.result import CameraCalibration
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import HeadKinematics, Pose
from mirrorhead.geometry.rotations import rotation_from_angles
from mirrorhead.heads.description import CameraMount, HeadDescription

SEARCH_DEG = [(0, 0), (0, 15), (20, 15), (20, -5), (0, -15), (-20, -5), (-20, 15)]
# Shares of the way to the image's left and top edges. The first lap is safe with a poor guess.
INNER_LAP = [(0, 0), (0.4, 0), (0, 0.4), (-0.4, 0), (0, -0.4)]
OUTER_LAP = [(0, -1), (0.5, -1), (1, -1), (1, 0), (1, 1), (0.5, 1)]
OUTER_LAP += [(-left, -up) for left, up in OUTER_LAP]
LIMIT_MARGIN_DEG = 1.0
MIN_VIEWS = 10
MIN_SWEEP_RAD = math.radians(8)
MIN_JOINT_SD_RAD = math.radians(0.05)
MAX_JOINT_ERROR_RAD = math.radians(1.5)
MAX_SURPRISE_RAD = math.radians(30)

# Turns the head to these joint angles, and returns what it sees once it rests.
Look = Callable[[Floats], View | None]


@dataclass(frozen=True)
class _Guess:
    lens: CameraModel
    head: HeadKinematics
    board: Pose

    def joints_for(self, left: float, up: float, points: Floats) -> Floats:
        """Put the board as far that way as it stays whole in the image, with its white rim."""
        lens, mount = self.lens, self.head.camera
        outline = self.board.to_parent(points * (1.0, 1.35, 1.55))
        yaw = left * math.atan(lens.width / 2 / lens.fx)
        pitch = -up * math.atan(lens.height / 2 / lens.fy)
        for share in np.linspace(0.9, 0, 31):
            aside = mount.rotation @ rotation_from_angles(share * yaw, share * pitch)
            joints = replace(self.head, camera=Pose(mount.position, aside)).aim_at(
                self.board.position
            )
            pixels = lens.project(self.head.camera_pose(*joints).from_parent(outline))
            if np.all((pixels > 0) & (pixels < (lens.width, lens.height))):
                break
        return joints


def calibrate_on_head(
    look: Look, head: HeadDescription, mount: CameraMount, size: tuple[int, int], points: Floats
) -> CameraCalibration:
    """Raises MirrorheadError, with the likely cause, rather than return a doubtful result."""
    lens = CameraModel.from_fov(*size, math.radians(mount.hfov_deg))
    believed = HeadKinematics(tilt_axis_height_m=head.tilt_axis_height_m, camera=mount.pose)
    limits_deg = np.array([(j.min_deg, j.max_deg) for j in (head.pan, head.tilt)]).T
    low, high = np.radians(limits_deg + LIMIT_MARGIN_DEG * np.array([[1], [-1]]))

    def look_within_limits(joints: Floats) -> View | None:
        return look(np.clip(joints, low, high))

    first = next(filter(None, map(look_within_limits, np.radians(SEARCH_DEG))), None)
    if first is None:
        raise MirrorheadError(
            "the board was not found: stand it 0.5 to 0.7 m in front of the head, at the "
            "camera's height, well lit and with no square covered"
        )
    views = [first]
    found, board = fit_on_head(views, points, lens, believed)
    guess = _Guess(lens, believed, board)
    for lap in (INNER_LAP, OUTER_LAP):
        aims = (guess.joints_for(across, down, points) for across, down in lap)
        views += filter(None, map(look_within_limits, aims))
        found, board = fit_on_head(views, points, lens, believed)
        _check_agreement(found, mount)
        guess = _Guess(found.lens, replace(believed, camera=found.mount), board)
    _check_coverage(views)
    found.check_sharpness()
    # Now that the joints have shown how good they are, they get the weight that they deserve.
    joint_sd_rad = max(1.3 * found.joint_error_rad, MIN_JOINT_SD_RAD)
    return fit_on_head(views, points, lens, believed, joint_sd_rad)[0]


def _check_agreement(found: CameraCalibration, mount: CameraMount) -> None:
    surprise_rad = Rotation.from_matrix(mount.pose.rotation.T @ found.mount.rotation).magnitude()
    if found.joint_error_rad > MAX_JOINT_ERROR_RAD or surprise_rad > MAX_SURPRISE_RAD:
        raise MirrorheadError(
            "the image does not move as the joints say. If the board stood still, run "
            "`mirrorhead head check` for a joint's sign or scale, and see that the camera's "
            "rpy_deg is right to 30 degrees"
        )


def _check_coverage(views: list[View]) -> None:
    if len(views) < MIN_VIEWS:
        raise MirrorheadError(
            f"the whole board was seen in only {len(views)} views, and {MIN_VIEWS} are needed: "
            "light it better, without glare, and keep it 0.5 to 0.7 m away"
        )
    if np.ptp([view.joints for view in views], axis=0).min() < MIN_SWEEP_RAD:
        raise MirrorheadError(
            "the head could hardly turn with the board in view: move the board further away, "
            "and further from the joints' limits"
        )
