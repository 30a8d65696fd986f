"""A pinhole camera with lens distortion. Points are in its body frame: x forward, y left, z up."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from mirrorhead.arrays import Floats

_NO_MOTION = np.zeros(3)
_UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-4)


@dataclass(frozen=True, kw_only=True)
class CameraModel:
    """Pixel (0, 0) is the centre of the top left pixel. ``distortion`` is in OpenCV's order."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @property
    def hfov_rad(self) -> float:
        return 2 * math.atan(self.width / 2 / self.fx)

    @classmethod
    def from_fov(cls, width: int, height: int, hfov_rad: float) -> Self:
        focal = width / 2 / math.tan(hfov_rad / 2)
        cx, cy = (width - 1) / 2, (height - 1) / 2
        return cls(width=width, height=height, fx=focal, fy=focal, cx=cx, cy=cy)

    def resized(self, width: int, height: int) -> Self:
        """The same lens, for images that were binned or scaled."""
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        fx, fy = self.fx * across, self.fy * down
        return replace(self, width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)

    @cached_property
    def matrix(self) -> Floats:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    def project(self, points: Floats) -> Floats:
        """Pixels (..., 2) of points (..., 3) in front of the camera."""
        points = np.asarray(points, np.float64)
        plane = points[..., 1:] / -points[..., :1]
        if self._lens is None:
            return plane * (self.fx, self.fy) + (self.cx, self.cy)
        optical = cv2.convertPointsToHomogeneous(plane.reshape(-1, 1, 2))
        project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        pixels, _ = project(optical, _NO_MOTION, _NO_MOTION, self.matrix, self._lens)
        return pixels.reshape(plane.shape)

    def rays(self, pixels: Floats) -> Floats:
        """Unit vectors (..., 3) through pixels (..., 2)."""
        pixels = np.asarray(pixels, np.float64)
        listed = pixels.reshape(-1, 1, 2)
        if self._lens is None:
            plane = (listed - (self.cx, self.cy)) / (self.fx, self.fy)
        elif self.fisheye:
            plane = cv2.fisheye.undistortPoints(listed, self.matrix, self._lens)
        else:
            plane = cv2.undistortPointsIter(
                listed, self.matrix, self._lens, None, None, _UNTIL_EXACT
            )
        rays = np.concatenate([np.ones_like(pixels[..., :1]), -plane.reshape(pixels.shape)], -1)
        return rays / np.linalg.norm(rays, axis=-1, keepdims=True)

    @cached_property
    def _lens(self) -> Floats | None:
        """The coefficients, padded to a length that OpenCV accepts."""
        if not (self.fisheye or any(self.distortion)):
            return None
        return np.array([*self.distortion, *[0.0] * 14][: 4 if self.fisheye else 14])
