"""A small virtual camera aimed at one face, which undoes perspective, distortion and roll."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.rotations import rotation_from_angles


@dataclass(frozen=True)
class Square:
    """A part of an image, in pixels."""

    centre: Floats
    side_px: float
    roll_rad: float = 0.0  # clockwise


# Within a view, x runs right and y runs down, each from -1 to 1.
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32)


class View:
    """``rotation`` is its body frame in the real camera's; ``reach`` is tan(half its angle)."""

    def __init__(self, camera: CameraModel, axis: Floats, roll_rad: float, reach: float) -> None:
        x, y, z = axis.tolist()
        self.camera = camera
        self.reach = reach
        self.roll_rad = roll_rad
        self.rotation = rotation_from_angles(
            math.atan2(y, x), math.atan2(-z, math.hypot(x, y)), roll_rad
        )

    @classmethod
    def around(cls, camera: CameraModel, square: Square, margin: float = 1.0) -> Self:
        axis, below = camera.rays(square.centre + np.array([[0.0, 0.0], [0.0, 1.0]]))
        return cls(
            camera, axis, square.roll_rad, math.dist(axis, below) * square.side_px * margin / 2
        )

    @property
    def axis(self) -> Floats:
        return self.rotation[:, 0]

    @property
    def square(self) -> Square:
        return Square(self._corners.mean(0), self.side_px, self.roll_rad)

    def moved(self, step: Floats) -> "View":
        return View(self.camera, self.axis + step, self.roll_rad, self.reach)

    def offset_to(self, other: "View") -> float:
        """The distance between the centres, in halves of the larger view's side."""
        return math.dist(self.axis, other.axis) / max(self.reach, other.reach)

    def rays(self, points: Floats) -> Floats:
        """Directions (..., 3), in the real camera's frame, of points (..., 2) of the view."""
        return self.rotation[:, 0] - points @ (self.reach * self.rotation[:, 1:].T)

    def pixels(self, points: Floats) -> Floats:
        """Where points (N, 2) of the view are in the real image."""
        return cv2.perspectiveTransform(points[None], self._to_image)[0]

    @cached_property
    def side_px(self) -> float:
        return math.dist(self._corners[0], self._corners[3])

    def crop(self, image: Pixels, side: int) -> Pixels:
        step, first = 2 / side, 1 / side - 1
        warp = self._to_image @ np.array([[step, 0, first], [0, step, first], [0, 0, 1]])
        if self.side_px > 2.5 * side:
            image, warp = self._shrunk(image, warp, int(self.side_px / side / 1.25))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(
            image, warp, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )

    def _shrunk(self, image: Pixels, warp: Floats, factor: int) -> tuple[Pixels, Floats]:
        """Average a large face's pixels first: sampling few of them would turn noise to jitter."""
        size = np.array(image.shape[1::-1])
        left, top = np.clip(self._corners.min(0), 0, size).astype(int)
        right, bottom = np.clip(self._corners.max(0) + factor, 0, size).astype(int)
        width, height = (right - left) // factor, (bottom - top) // factor
        if not (width and height):
            return image, warp
        region = image[top : top + height * factor, left : left + width * factor]
        middle = (factor - 1) / 2
        shrink = np.array([[1, 0, -left - middle], [0, 1, -top - middle], [0, 0, factor]])
        return cv2.resize(region, (width, height), interpolation=cv2.INTER_AREA), shrink @ warp

    @cached_property
    def _corners(self) -> Floats:
        return self.camera.project(self.rays(_CORNERS)).astype(np.float32)

    @cached_property
    def _to_image(self) -> Floats:
        return cv2.getPerspectiveTransform(_CORNERS, self._corners)
