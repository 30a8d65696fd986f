"""Carries a face mesh from one frame to the next without the network, by aligning brightness.

A template holds the brightness of points spread over the mesh. Gauss-Newton then finds the rigid
motion in 3D under which a new crop shows the same values, up to a gain and an offset.
"""

import math
from functools import cache

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Ints, Pixels
from mirrorhead.perception.mesh import Mesh, mean_face
from mirrorhead.perception.view import View

SIDE = 128
SPACING_M = 0.0055
MAX_STEPS = 6
EVEN = 3.0  # How much a steep gradient is held back.
SETTLED = 0.004  # in view units, and radians

SKULL_CENTRE_M, SKULL_RADII_M = np.array([[-0.075, 0.0, -0.03], [0.075, 0.07, 0.11]])

_SHIFTS = [0, 1]
_STILL = np.eye(4)


class Pyramid:
    """A view's grey crop, smoothed much for the search and a little for the alignment."""

    def __init__(self, image: Pixels, view: View) -> None:
        self.grey = view.crop(image, SIDE, grey=True).astype(np.float32)
        half = cv2.resize(self.grey, (SIDE // 2, SIDE // 2), interpolation=cv2.INTER_AREA)
        self.coarse = cv2.GaussianBlur(half, (11, 11), 2.5)
        self.fine = cv2.GaussianBlur(half, (5, 5), 0.7)


def sample(image: Floats, places: Floats) -> Floats:
    """Values at places (2, ...) of a view, whose crop ``image`` is."""
    side = len(image)
    x, y = (
        (places * (side / 2) + (side - 1) / 2).astype(np.float32).reshape(2, -1, places.shape[-1])
    )
    values = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(places.shape[1:])


class Template:
    def __init__(self, mesh: Mesh, pyramid: Pyramid) -> None:
        pairs, normals = _surface()
        self._pairs = pairs[:, normals @ mesh.rotation[0] < 0]
        points = self._points(mesh)
        self._coarse = _Level(pyramid.coarse, points, _SHIFTS)
        self._fine = _Level(pyramid.fine, points, list(range(6)))

    def align(self, guess: Mesh, pyramid: Pyramid) -> tuple[Mesh, float]:
        """The aligned mesh, and the share of the template's contrast that is left unexplained."""
        points = self._points(guess)
        motion = _STILL.copy()
        for _ in range(MAX_STEPS):
            step = self._coarse.step(sample(pyramid.coarse, motion[:2] @ points))
            motion[:2, 3] += step
            if math.hypot(*step) < 8 * SETTLED:
                break
        for _ in range(MAX_STEPS):
            step = self._fine.step(sample(pyramid.fine, motion[:2] @ points))
            motion = _motion(step) @ motion
            if math.hypot(*step) < SETTLED:
                break
        moved = guess.points @ motion[:3, :3].T + motion[:3, 3]
        return Mesh(guess.view, moved, guess.presence), self._fine.misfit

    def _points(self, mesh: Mesh) -> Floats:
        """Homogeneous coordinates (4, N)."""
        first, second = mesh.points.take(self._pairs, 0)
        points = np.ones((4, len(first)))
        points[:3] = (first + second).T / 2
        return points


class _Level:
    """The template's own gradients stand in for the new crop's, so they are solved for once."""

    def __init__(self, image: Floats, points: Floats, free: list[int]) -> None:
        x, y, z, one = points
        nudge = 1 / len(image)
        nudges = np.array([[0, nudge, -nudge, 0, 0], [0, 0, 0, nudge, -nudge]])
        values, right, left, down, up = sample(image, points[:2, None] + nudges[..., None])
        gx, gy = (right - left) / (2 * nudge), (down - up) / (2 * nudge)
        # Shift, shift, growth, and turns about x, y and z.
        slopes = [gx, gy, gx * x + gy * y, -gy * z, gx * z, gy * x - gx * y]
        self._values = values
        self._jacobian = np.array([*(slopes[index] for index in free), values, one])
        # A few strong edges, such as the outline against the background, must not decide alone.
        steepness = gx * gx + gy * gy
        weighted = self._jacobian / (1 + EVEN * steepness / (steepness.mean() + 1e-9))
        self._solver = cv2.invert(weighted @ self._jacobian.T, flags=cv2.DECOMP_SVD)[1] @ weighted
        self._contrast = float(values.std()) + 1e-3
        self._difference = values

    def step(self, values: Floats) -> Floats:
        self._difference = self._values - values
        return self._solver[:-2] @ self._difference

    @property
    def misfit(self) -> float:
        solution = self._solver @ self._difference
        left = self._difference - solution @ self._jacobian
        # A blank wall is the template at a gain of zero.
        gain = 1 - solution[-2]
        return (
            math.sqrt(left @ left / len(left)) / (gain * self._contrast) if gain > 0.5 else math.inf
        )


def _motion(step: Floats) -> Floats:
    motion = _STILL.copy()
    motion[:3, :3] = cv2.Rodrigues(step[3:])[0] * (1 + step[2])
    motion[:2, 3] = step[:2]
    return motion


@cache
def _surface() -> tuple[Ints, Floats]:
    """Evenly spread midpoints of pairs (2, N) of landmarks, and a skull's normals there.

    They reach the face's outline: its depth is what tells a turn from a shift. They leave out the
    eyes, which turn by themselves.
    """
    face = mean_face()
    squares = (face * face).sum(1)
    neighbours = np.argsort(squares - 2 * face @ face.T, axis=1, kind="stable")[:, :7]
    pairs = np.array([np.tile(np.arange(len(face)), 7), neighbours.T.ravel()])
    points = face[pairs].mean(0)
    chosen = np.unique(np.round(points / SPACING_M).astype(int), axis=0, return_index=True)[1]
    _, left, up = points[chosen].T
    chosen = chosen[np.hypot((np.abs(left) - 0.0315) / 0.015, (up + 0.005) / 0.008) > 1]
    return pairs[:, chosen], (points[chosen] - SKULL_CENTRE_M) / SKULL_RADII_M**2
