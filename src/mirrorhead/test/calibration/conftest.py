import math

import cv2
import numpy as np
import pytest

from mirrorhead.calibration.board import PAPERS_MM, write_board
from mirrorhead.geometry.camera import CameraModel


@pytest.fixture(scope="session")
def webcam():
    """78 degrees across, with barrel distortion and its centre off the middle."""
    focal = 320 / math.tan(math.radians(39))
    return CameraModel(
        width=640, height=480, fx=focal, fy=focal, cx=327, cy=233, distortion=(-0.12, 0.03, 0, 0, 0)
    )


@pytest.fixture(scope="session")
def photograph(tmp_path_factory, webcam):
    """Traces each pixel's ray onto the printed page, given that page's pose from the camera."""
    path = tmp_path_factory.mktemp("board") / "board.png"
    write_board(path)
    page = cv2.resize(cv2.imread(str(path)), None, fx=0.1, fy=0.1, interpolation=cv2.INTER_AREA)
    page = cv2.GaussianBlur(page, (0, 0), 0.8)
    rays = webcam.rays(np.dstack(np.meshgrid(np.arange(640), np.arange(480))))

    def take(board):
        origin, directions = board.from_parent(np.zeros(3)), rays @ board.rotation
        hits = origin - directions * origin[0] / directions[..., :1]
        millimetres = np.array(PAPERS_MM["a4"]) / 2 - 1000 * hits[..., 1:]
        place = np.float32(millimetres - 0.5)
        return cv2.remap(page, place, None, cv2.INTER_LINEAR, borderValue=(90, 120, 150))

    return take
