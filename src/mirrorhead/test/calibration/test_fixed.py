import numpy as np
import pytest

from mirrorhead.calibration.board import corner_points, find_corners
from mirrorhead.calibration.fixed import LensViews
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.geometry.rotations import rotation_from_angles

CAMERA = Pose(np.array([0.05, -0.2, 0.3]), rotation_from_angles(0.15, 0.3, 0.03))
BELIEVED = Pose(np.zeros(3), np.eye(3))


def waved(webcam, slant_rad):
    rng, lens = np.random.default_rng(1), LensViews((640, 480), corner_points())
    while lens.wanted:
        position = rng.uniform((0.45, -0.22, -0.18), (0.55, 0.22, 0.18))
        board = Pose(position, rotation_from_angles(*rng.uniform(-slant_rad, slant_rad, 2)))
        lens.offer(rng.normal(webcam.project(board.to_parent(corner_points())), 0.15))
    return lens


def seen_from_camera(board):
    return Pose(CAMERA.from_parent(board.position), CAMERA.rotation.T @ board.rotation)


@pytest.mark.parametrize(("centre", "pitch"), [((0.6, -0.1, 0.1), 0), ((0.45, -0.1, 0), np.pi / 2)])
def test_a_standing_or_lying_board_places_the_camera(webcam, photograph, centre, pitch):
    board = Pose(np.array(centre), rotation_from_angles(0, pitch))
    corners = find_corners(photograph(seen_from_camera(board)))
    found = waved(webcam, 0.5).place(corners, board, BELIEVED)
    assert found.lens.fx == pytest.approx(webcam.fx, rel=0.015)
    assert found.mount.position == pytest.approx(CAMERA.position, abs=0.01)
    assert found.mount.rotation == pytest.approx(CAMERA.rotation, abs=0.015)


def test_a_board_that_is_upside_down_is_noticed(webcam, photograph):
    centre = np.array([0.6, -0.1, 0.1])
    photo = photograph(seen_from_camera(Pose(centre, rotation_from_angles(0, 0, np.pi))))
    with pytest.raises(MirrorheadError, match="TOP"):
        waved(webcam, 0.5).place(find_corners(photo), Pose(centre, np.eye(3)), BELIEVED)


def test_a_board_that_is_never_slanted_gives_no_lens(webcam, monkeypatch):
    monkeypatch.setattr("mirrorhead.calibration.fixed.MAX_VIEWS", 14)
    with pytest.raises(MirrorheadError, match="slant it"):
        waved(webcam, 0.01)


def test_the_same_view_counts_once(webcam):
    lens, corners = LensViews((640, 480), corner_points()), np.full((54, 2), 300.0)
    assert lens.offer(corners)
    assert not lens.offer(corners + 2)
