"""Fits the lens, the mount and the board's pose at once, to views of a board that stands still."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from mirrorhead.arrays import Floats
from mirrorhead.calibration.board import locate
from mirrorhead.calibration.result import CameraCalibration
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import HeadKinematics, Pose

CORNER_SD_PX = 0.3
JOINT_SD_RAD = math.radians(0.3)
# The priors settle only what the views leave open.
LENS_SD = (1.0, 0.02, 0.05, 0.05)  # log focal length and aspect; the centre, in image widths
DISTORTION_SD = (0.5, 0.2, 0.002, 0.002, 0.05)
MOUNT_SD = (0.05, 0.05, 0.05, 1.0, 1.0, 1.0)
BOARD_SD = (10.0,) * 6


@dataclass(frozen=True)
class View:
    joints: Floats
    corners: Floats


def fit_on_head(
    views: list[View],
    points: Floats,
    lens: CameraModel,
    head: HeadKinematics,
    joint_sd_rad: float = JOINT_SD_RAD,
) -> tuple[CameraCalibration, Pose]:
    """``lens`` and ``head`` are first guesses. Also returns the board's pose in ``base_link``.

    Each view may correct its joint readings a little, so that backlash does not bend the lens.
    """
    first, seen = head.camera_pose(*views[0].joints), locate(views[0].corners, points, lens)
    board = Pose(first.to_parent(seen.position), first.rotation @ seen.rotation)
    joints = np.array([view.joints for view in views])
    corners = np.array([view.corners for view in views])
    sds = np.r_[LENS_SD, DISTORTION_SD, MOUNT_SD, BOARD_SD, [joint_sd_rad] * joints.size]

    def unpack(scores: Floats) -> tuple[CameraModel, Pose, Pose, Floats]:
        optics, mount, place, slips = np.split(scores * sds, [9, 15, 21])
        return _changed(lens, optics), _moved(head.camera, mount), _moved(board, place), slips

    def misses(scores: Floats) -> Floats:
        optics, mount, place, slips = unpack(scores)
        placed, mounted = place.to_parent(points), replace(head, camera=mount)
        true_joints = joints + slips.reshape(-1, 2)
        ahead = np.array([mounted.camera_pose(*j).from_parent(placed) for j in true_joints])
        return (optics.project(ahead) - corners).ravel()

    scores = least_squares(
        lambda scores: np.append(misses(scores) / CORNER_SD_PX, scores),
        np.zeros(len(sds)),
        x_scale="jac",
        ftol=1e-6,
        max_nfev=60,
    ).x
    optics, mount, place, slips = unpack(scores)
    found = CameraCalibration(
        lens=optics,
        mount=mount,
        views=len(views),
        error_px=math.sqrt(2 * np.mean(misses(scores) ** 2)),
        joint_error_rad=math.sqrt(np.mean(slips**2)),
    )
    return found, place


def _changed(lens: CameraModel, change: Floats) -> CameraModel:
    zoom, aspect, across, down, *distortion = change.tolist()
    return replace(
        lens,
        fx=lens.fx * math.exp(zoom),
        fy=lens.fy * math.exp(zoom + aspect),
        cx=lens.cx + across * lens.width,
        cy=lens.cy + down * lens.width,
        distortion=tuple(distortion),
    )


def _moved(pose: Pose, change: Floats) -> Pose:
    turn = Rotation.from_rotvec(change[3:]).as_matrix()
    return Pose(pose.position + change[:3], pose.rotation @ turn)
