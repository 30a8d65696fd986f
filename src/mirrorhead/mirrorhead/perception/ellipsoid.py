"""The appearance model of Wu, Toyama and Huang (2000), as Shon et al. use it.

The head is an ellipsoid. Each point of its surface has a Gaussian over a few image features that
do not depend on orientation. A pose decides which point each pixel shows, and its likelihood is
the product over the pixels.
"""

import itertools
import math
from functools import cache, cached_property
from typing import Self

import cv2
import numpy as np
from pydantic import Field, PositiveFloat

from mirrorhead.arrays import Floats, Ints, Pixels
from mirrorhead.files.stored import Stored
from mirrorhead.geometry.rotations import rotation_from_angles
from mirrorhead.perception.view import View

SIDE = 32
POINTS = 600
FEATURES = 5
RADII = np.array([1.0, 0.9, 1.0])  # out of the face, across, and up
AXES = np.radians(np.arange(-90, 91, 7.5)), np.radians(np.arange(-60, 61, 7.5))  # yaw, pitch

_ACROSS, _DOWN = np.meshgrid(*[(np.arange(SIDE) + 0.5) * 2 / SIDE - 1] * 2)
_INSIDE = np.hypot(_ACROSS / RADII[1], _DOWN / RADII[2]) < 1


def head_features(image: Pixels, view: View) -> Floats:
    """(pixels, features): brightness, the density of edges, and contrast at three scales."""
    crop = cv2.resize(view.crop(image, 2 * SIDE), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    grey = np.log(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY) + np.float32(8))
    blurred = [grey, *(cv2.GaussianBlur(grey, (0, 0), sd) for sd in (0.8, 1.6, 3.2, 6.4))]
    bands = [fine - coarse for fine, coarse in itertools.pairwise(blurred)]
    edges = np.sqrt(cv2.GaussianBlur(np.abs(bands[0]), (0, 0), 1.0))
    features = np.stack([blurred[1], edges, *bands[1:]], -1)[_INSIDE]
    return (features - features.mean(0)) / (features.std(0) + 1e-6)


class EllipsoidModel(Stored):
    """Poses are yaw and pitch away from facing the camera, in radians."""

    KIND = "ellipsoid_model"

    means: list[tuple[float, float, float, float, float]] = Field(
        min_length=POINTS, max_length=POINTS
    )
    sds: list[tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat]] = (
        Field(min_length=POINTS, max_length=POINTS)
    )

    @classmethod
    def fit(cls, features: Floats, poses: Floats) -> Self:
        """Learn from ``head_features`` (N, pixels, features), and from their mirror images."""
        mirror = np.zeros((SIDE, SIDE), int)
        mirror[_INSIDE] = np.arange(_INSIDE.sum())
        values = np.concatenate([features, features[:, mirror[:, ::-1][_INSIDE]]])
        poses = np.concatenate([poses, poses * (-1, 1)])
        points = np.concatenate([points_seen(*pose) for pose in poses.round(2).tolist()])
        values = values.reshape(-1, FEATURES).T
        # A point that was never seen keeps the features' overall mean of 0 and variance of 1.
        counts = np.bincount(points, minlength=POINTS) + 3
        means = np.array([np.bincount(points, value, POINTS) for value in values]) / counts
        squares = (
            np.array([np.bincount(points, value**2, POINTS) for value in values]) + 3
        ) / counts
        return cls(
            means=means.T.round(3).tolist(), sds=np.sqrt(squares - means**2).T.round(3).tolist()
        )

    def log_likelihood(self, features: Floats) -> Floats:
        """Over the poses (pitch, yaw) of ``AXES``."""
        values = features.ravel()
        scores = self._coefficients @ np.concatenate([values**2, values, [1]], dtype=np.float32)
        return scores.reshape(len(AXES[1]), len(AXES[0]))

    def mean_face(self, yaw: float, pitch: float) -> Pixels:
        """The brightness that the model expects at a pose, as a small grey image."""
        picture = np.full((SIDE, SIDE), 128.0)
        picture[_INSIDE] += 70 * np.array(self.means)[points_seen(yaw, pitch), 0]
        return np.clip(picture, 0, 255).astype(np.uint8)

    @cached_property
    def _coefficients(self) -> Floats:
        """Each pose's log-likelihood is linear in the features and their squares."""
        points = np.array([points_seen(yaw, pitch) for pitch in AXES[1] for yaw in AXES[0]])
        means = np.array(self.means, np.float32)[points].reshape(len(points), -1)
        precisions = np.array(self.sds, np.float32)[points].reshape(len(points), -1) ** -2
        constants = (np.log(precisions) - means**2 * precisions).sum(1) / 2
        return np.column_stack([-precisions / 2, means * precisions, constants])


@cache
def _surface() -> Floats:
    """Evenly spread points on the unit sphere."""
    heights = 1 - 2 * (np.arange(POINTS) + 0.5) / POINTS
    turns = np.arange(POINTS) * math.pi * (3 - math.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.array([radii * np.cos(turns), radii * np.sin(turns), heights], np.float32)


@cache
def points_seen(yaw: float, pitch: float) -> Ints:
    """The surface point that each pixel shows."""
    left, up = _ACROSS[_INSIDE] / RADII[1], -_DOWN[_INSIDE] / RADII[2]
    towards_camera = np.column_stack([np.sqrt(1 - left**2 - up**2), left, up])
    return (
        (towards_camera @ rotation_from_angles(yaw, pitch)).astype(np.float32) @ _surface()
    ).argmax(1)
