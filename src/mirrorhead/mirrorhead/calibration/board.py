"""The printed chessboard. Upright and facing a camera, its frame has the camera's own axes."""

from pathlib import Path

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.errors import FileError
from mirrorhead.files.atomic import replacing
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import Pose

# Inner corners. With one count odd and one even, the board looks different upside down.
COLUMNS, ROWS = 9, 6
SQUARE_MM = 24.0
PAPERS_MM = {"a4": (297.0, 210.0), "letter": (279.4, 215.9)}
SEARCH_WIDTH = 1280
OPTICAL_FROM_BODY = np.array([[0.0, -1, 0], [0, 0, -1], [1, 0, 0]])


def corner_points(square_mm: float = SQUARE_MM) -> Floats:
    """Metres from the centre, in reading order."""
    down, right = np.mgrid[:ROWS, :COLUMNS].reshape(2, -1)
    left, up = (COLUMNS - 1) / 2 - right, (ROWS - 1) / 2 - down
    return np.column_stack([0 * left, left, up]) * square_mm / 1000


def write_board(path: Path, paper: str = "a4") -> None:
    """One page, with the pattern in its centre, in the format that the suffix names."""
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle

    if path.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise FileError(path, "should end in .pdf, .svg or .png")
    width, height = PAPERS_MM[paper]
    figure = Figure(figsize=(width / 25.4, height / 25.4))
    page = figure.add_axes((0, 0, 1, 1), xlim=(-width / 2, width / 2))
    page.set_ylim(height / 2, -height / 2)
    page.set_axis_off()
    left, top = -(COLUMNS + 1) * SQUARE_MM / 2, -(ROWS + 1) * SQUARE_MM / 2
    for row, column in np.ndindex(ROWS + 1, COLUMNS + 1):
        if (row + column) % 2 == 0:
            corner = (left + column * SQUARE_MM, top + row * SQUARE_MM)
            page.add_patch(Rectangle(corner, SQUARE_MM, SQUARE_MM, color="black", linewidth=0))
    note = f"Print at 100%: ten squares are {10 * SQUARE_MM:g} mm. Glue it to something flat."
    for y, words in ((top - 12, "TOP"), (12 - top, note)):
        page.text(0, y, words, ha="center", va="center", fontsize=8, color="0.45")
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=254)


def find_corners(bgr: Pixels) -> Floats | None:
    """Pixels in the order of `corner_points`, or None unless the whole board is in view."""
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    scale = min(SEARCH_WIDTH / grey.shape[1], 1.0)
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found, corners = cv2.findChessboardCornersSB(small, (COLUMNS, ROWS))
    if not found:
        return None
    grid = _in_reading_order((corners.reshape(ROWS, COLUMNS, 2) + 0.5) / scale - 0.5, grey)
    spacing = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
    window = (max(int(0.4 * spacing), 2),) * 2
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.005)
    listed = np.ascontiguousarray(grid.reshape(-1, 1, 2), np.float32)
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.0)
    return cv2.cornerSubPix(smooth, listed, window, (-1, -1), until).reshape(-1, 2).astype(float)


def locate(corners: Floats, points: Floats, lens: CameraModel) -> Pose:
    """The board in the camera's body frame."""
    _, turn, shift = cv2.solvePnP(points, corners, lens.matrix, np.array(lens.distortion))
    return Pose(shift.ravel() @ OPTICAL_FROM_BODY, OPTICAL_FROM_BODY.T @ cv2.Rodrigues(turn)[0])


def _in_reading_order(grid: Floats, grey: Pixels) -> Floats:
    """OpenCV may start at any corner. The top left square is black."""
    (right_x, right_y), (down_x, down_y) = grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]
    if right_x * down_y < right_y * down_x:
        grid = grid[::-1]
    x, y = np.rint((grid[1:, 1:] + grid[:-1, :-1]) / 2).astype(int).transpose(2, 0, 1)
    like_first = np.add(*np.indices(x.shape)) % 2 == 0
    upright = grey[y, x][like_first].mean() < grey[y, x][~like_first].mean()
    return grid if upright else grid[::-1, ::-1]
