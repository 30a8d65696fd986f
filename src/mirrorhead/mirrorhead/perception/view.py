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

    def crop(self, image: Pixels, side: int, *, grey: bool = False) -> Pixels:
        """The view's picture. Only the part of a BGR ``image`` that it shows is touched."""
        # A large face's pixels are averaged first: sampling few of them would turn noise to jitter.
        factor = max(int(self.side_px / side / 1.25 + 0.6 * grey), 1)
        xs, ys = self._corners.T.tolist()
        left, width = _span(min(xs), max(xs), image.shape[1], factor)
        top, height = _span(min(ys), max(ys), image.shape[0], factor)
        region = image[top : top + height * factor, left : left + width * factor]
        if grey:
            region = cv2.cvtColor(region, cv2.COLOR_BGR2GRAY)
        if factor > 1:
            region = cv2.resize(region, (width, height), interpolation=cv2.INTER_AREA)
        middle, step, first = (factor - 1) / 2, 2 / side, 1 / side - 1
        to_region = np.array([[1, 0, -left - middle], [0, 1, -top - middle], [0, 0, factor]])
        from_crop = np.array([[step, 0, first], [0, step, first], [0, 0, 1]])
        return cv2.warpPerspective(
            region,
            to_region @ self._to_image @ from_crop,
            (side, side),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    @cached_property
    def _corners(self) -> Floats:
        rays = self.rays(_CORNERS)
        # A huge view at the image's edge may reach behind the camera.
        np.maximum(rays[:, 0], 0.05, out=rays[:, 0])
        return self.camera.project(rays).astype(np.float32)

    @cached_property
    def _to_image(self) -> Floats:
        return cv2.getPerspectiveTransform(_CORNERS, self._corners)


def _span(low: float, high: float, size: int, factor: int) -> tuple[int, int]:
    """The first pixel, and the number of blocks of ``factor`` pixels, that cover low to high."""
    first = int(max(min(low - factor, size - factor), 0))
    return first, max((int(min(high + 2 * factor + 1, size)) - first) // factor, 1)
