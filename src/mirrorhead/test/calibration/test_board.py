import numpy as np
import pytest

from mirrorhead.calibration.board import corner_points, find_corners, locate, write_board
from mirrorhead.errors import FileError
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.geometry.rotations import rotation_from_angles
from mirrorhead.perception.sources import read_photo


@pytest.mark.parametrize("angles_deg", [(0, 0, 0), (30, 10, 90), (-20, 25, 180), (0, 55, -100)])
def test_the_printed_board_is_found_whichever_way_up(photograph, webcam, angles_deg):
    board = Pose(np.array([0.55, 0.12, -0.05]), rotation_from_angles(*np.radians(angles_deg)))
    corners = find_corners(photograph(board))
    assert corners == pytest.approx(webcam.project(board.to_parent(corner_points())), abs=0.4)
    found = locate(corners, corner_points(), webcam)
    assert found.position == pytest.approx(board.position, abs=0.002)
    assert found.rotation == pytest.approx(board.rotation, abs=0.01)


def test_a_large_image_gives_pixels_of_its_own_size(tmp_path):
    write_board(tmp_path / "board.png", "letter")
    corners = find_corners(read_photo(tmp_path / "board.png").pixels)
    assert corners[0] == pytest.approx((1397 - 960, 1079.5 - 600), abs=1.5)
    assert corners[1, 0] - corners[0, 0] == pytest.approx(240, abs=0.5)


def test_half_a_board_is_no_board(photograph):
    assert find_corners(photograph(Pose(np.array([0.55, 0.45, 0]), np.eye(3)))) is None


def test_the_pdf_is_one_a4_page(tmp_path):
    write_board(tmp_path / "board.pdf")
    assert b"/MediaBox [ 0 0 841.8" in (tmp_path / "board.pdf").read_bytes()
    with pytest.raises(FileError, match=r"should end in \.pdf"):
        write_board(tmp_path / "board.docx")
