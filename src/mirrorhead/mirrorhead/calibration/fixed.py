"""Calibrates a fixed camera: the lens from a board that is waved, the pose from one that stands."""

import math

import cv2
import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.calibration.board import locate
from mirrorhead.calibration.result import CameraCalibration
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import Pose

MIN_VIEWS, MAX_VIEWS = 10, 40
MIN_CHANGE = 0.02  # of the image's width, at some corner
MAX_FOCAL_SD = 0.01
MIN_SLANT_RAD = math.radians(15)
MAX_SURPRISE_RAD = math.radians(60)


class LensViews:
    """Collects views of the board until they settle the lens."""

    def __init__(self, size: tuple[int, int], points: Floats) -> None:
        self._size, self._points = size, points
        self.views: list[Floats] = []
        self.wanted = "show it to the camera"  # what to do with the board next; empty when done

    def offer(self, corners: Floats) -> bool:
        """Keep a view that differs from the earlier ones."""
        change = min((np.abs(corners - view).max() for view in self.views), default=math.inf)
        if change < MIN_CHANGE * self._size[0]:
            return False
        # Somebody who is slow to reach an edge must not use up the views meanwhile.
        is_bare = len(self.views) >= MIN_VIEWS and self._bare_side(self.views)
        if is_bare and self._bare_side([*self.views, corners]) == is_bare:
            return False
        self.views.append(corners)
        self.wanted = self._bare_side(self.views) or self._fit()
        if self.wanted and len(self.views) >= MAX_VIEWS:
            raise MirrorheadError(f"{MAX_VIEWS} views did not settle the lens: {self.wanted}")
        return True

    def place(self, corners: Floats, board: Pose, believed: Pose) -> CameraCalibration:
        """Finish with a view of the board at a known pose in ``base_link``."""
        seen = locate(corners, self._points, self._lens)
        rotation = board.rotation @ seen.rotation.T
        if np.trace(believed.rotation.T @ rotation) < 1 + 2 * math.cos(MAX_SURPRISE_RAD):
            raise MirrorheadError(
                "that would turn the camera over 60 degrees from its rpy_deg: "
                "is the board's TOP where it should be?"
            )
        mount = Pose(board.position - rotation @ seen.position, rotation)
        return CameraCalibration(
            lens=self._lens, mount=mount, views=len(self.views), error_px=self._error_px
        )

    def _bare_side(self, views: list[Floats]) -> str:
        shares = np.concatenate(views) / self._size
        (left, top), (right, bottom) = shares.min(axis=0), 1 - shares.max(axis=0)
        gaps = {"left": left, "right": right, "top": top, "bottom": bottom}
        side = max(gaps, key=gaps.__getitem__)
        return f"take it near the image's {side} edge" if gaps[side] > 0.2 else ""

    def _fit(self) -> str:
        slant = "slant it by 30 degrees, each way in turn"
        if len(self.views) < MIN_VIEWS:
            return slant
        flat = np.float32(self._points[:, [1, 2, 0]])
        self._error_px, k, distortion, turns, _, sds, *_ = cv2.calibrateCameraExtended(
            [flat] * len(self.views),
            [np.float32(view) for view in self.views],
            self._size,
            None,
            None,
            flags=cv2.CALIB_FIX_K3 | cv2.CALIB_ZERO_TANGENT_DIST,
        )
        (fx, _, cx), (_, fy, cy), _ = k.tolist()
        width, height = self._size
        terms = tuple(distortion.ravel().tolist())
        self._lens = CameraModel(
            width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, distortion=terms
        )
        # Parallel boards say nothing of the focal length, whatever deviation OpenCV reports.
        normals = np.array([cv2.Rodrigues(turn)[0][:2, 2] for turn in turns])
        slanted = np.ptp(normals, axis=0).min() > math.sin(MIN_SLANT_RAD)
        return "" if slanted and sds[:4].max() < MAX_FOCAL_SD * fx else slant
