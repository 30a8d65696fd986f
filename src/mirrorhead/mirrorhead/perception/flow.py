"""Carries a face mesh from one frame to the next without the network, by aligning brightness.

A template holds the brightness of points spread over the mesh. Gauss-Newton then finds the rigid
motion in 3D under which a new crop shows the same values, up to a gain and an offset.
"""

import math
from functools import cache

import cv2
import numpy as np
from numba import njit

from mirrorhead.arrays import Floats, Ints, Pixels
from mirrorhead.perception.mesh import Mesh, mean_face
from mirrorhead.perception.view import View

SIDE = 64
SPACING_M = 0.0055
MAX_STEPS = 6
EVEN = 3.0  # How much a steep gradient is held back.
SETTLED = 0.004  # in view units, and radians

SKULL_CENTRE_M, SKULL_RADII_M = np.array([[-0.075, 0.0, -0.03], [0.075, 0.07, 0.11]])

SHIFTS, MOTIONS = 2, 6
_STILL = np.eye(3, 4)
_NUDGES = np.zeros((5, 3, 4))
_NUDGES[:, :2, 3] = (0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)
_MUCH, _LITTLE = cv2.getGaussianKernel(11, 2.5), cv2.getGaussianKernel(5, 0.7)


class Pyramid:
    """A view's grey crop, smoothed much for the search and a little for the alignment."""

    def __init__(self, image: Pixels, view: View) -> None:
        grey = view.crop(image, SIDE, grey=True).astype(np.float32)
        self.coarse = cv2.sepFilter2D(grey, -1, _MUCH, _MUCH)
        self.fine = cv2.sepFilter2D(grey, -1, _LITTLE, _LITTLE)


class Template:
    def __init__(self, mesh: Mesh, pyramid: Pyramid) -> None:
        pairs, normals = _surface()
        self._pairs = np.ascontiguousarray(pairs[:, normals @ mesh.rotation[0] < 0])
        points = _midpoints(mesh.points, self._pairs)
        self._coarse = _Level(pyramid.coarse, points, SHIFTS)
        self._fine = _Level(pyramid.fine, points, MOTIONS)

    def align(self, guess: Mesh, pyramid: Pyramid) -> tuple[Mesh, float]:
        """The aligned mesh, and the share of the template's contrast that is left unexplained."""
        points, motion = _midpoints(guess.points, self._pairs), _STILL.copy()
        coarse, fine = self._coarse, self._fine
        _descend(pyramid.coarse, points, *coarse.arrays, 8 * SETTLED, motion)
        left, gain = _descend(pyramid.fine, points, *fine.arrays, SETTLED, motion)
        moved = guess.points @ motion[:, :3].T + motion[:, 3]
        # A blank wall is the template at a gain of zero.
        misfit = left / (gain * fine.contrast) if gain > 0.5 else math.inf
        return Mesh(guess.view, moved, guess.presence), misfit


class _Level:
    """The template's own gradients stand in for the new crop's, so they are solved for once."""

    def __init__(self, image: Floats, points: Floats, free: int) -> None:
        x, y, z = points
        nudge = 1 / len(image)
        values, right, left, down, up = (
            _sample(image, points, _STILL + nudge * way) for way in _NUDGES
        )
        gx, gy = (right - left) / (2 * nudge), (down - up) / (2 * nudge)
        # Shift, shift, growth, and turns about x, y and z; then the gain and the offset.
        slopes = [gx, gy, gx * x + gy * y, -gy * z, gx * z, gy * x - gx * y]
        jacobian = np.array([*slopes[:free], values, np.ones_like(values)])
        # A few strong edges, such as the outline against the background, must not decide alone.
        steepness = gx * gx + gy * gy
        weighted = jacobian / (1 + EVEN * steepness / (steepness.mean() + 1e-9))
        solver = cv2.invert(weighted @ jacobian.T, flags=cv2.DECOMP_SVD)[1] @ weighted
        self.arrays = values, jacobian, solver
        self.contrast = float(values.std()) + 1e-3


@njit(cache=True)
def _midpoints(points: Floats, pairs: Ints) -> Floats:
    out = np.empty((3, pairs.shape[1]))
    for i in range(pairs.shape[1]):
        for axis in range(3):
            out[axis, i] = (points[pairs[0, i], axis] + points[pairs[1, i], axis]) / 2
    return out


@njit(cache=True, error_model="numpy")
def _sample(image: Floats, points: Floats, motion: Floats) -> Floats:
    """A view's crop at its ``points`` (3, N), after they have made the ``motion`` (3, 4)."""
    side, m, out = len(image), motion, np.empty(points.shape[1])
    for i in range(len(out)):
        x, y, z = points[0, i], points[1, i], points[2, i]
        column = (m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3]) * side / 2 + (side - 1) / 2
        row = (m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3]) * side / 2 + (side - 1) / 2
        # In this form a NaN lands inside the image too.
        column = min(column, side - 1.001) if column > 0 else 0.0
        row = min(row, side - 1.001) if row > 0 else 0.0
        c, r = int(column), int(row)
        above = image[r, c] + (column - c) * (image[r, c + 1] - image[r, c])
        below = image[r + 1, c] + (column - c) * (image[r + 1, c + 1] - image[r + 1, c])
        out[i] = above + (row - r) * (below - above)
    return out


@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _descend(
    image: Floats, points: Floats, values: Floats, jacobian: Floats, solver: Floats,
    settled: float, motion: Floats,
) -> tuple[float, float]:  # fmt: skip
    """Improve ``motion``. Return the brightness that is left unexplained, and the gain."""
    solution, step = np.empty(len(solver)), np.zeros(MOTIONS)
    for _ in range(MAX_STEPS):
        seen, size = _sample(image, points, motion), 0.0
        for k in range(len(solution)):
            total = 0.0
            for i in range(len(seen)):
                total += solver[k, i] * (values[i] - seen[i])
            solution[k] = total
        for k in range(len(solution) - 2):
            step[k] = solution[k]
            size += step[k] * step[k]
        _compose(step, motion)
        if size < settled * settled:
            break
    squares = 0.0
    for i in range(len(seen)):
        left = values[i] - seen[i]
        for k in range(len(solution)):
            left -= solution[k] * jacobian[k, i]
        squares += left * left
    return math.sqrt(squares / len(seen)), 1 - solution[-2]


@njit(cache=True, error_model="numpy")
def _compose(step: Floats, motion: Floats) -> None:
    """Follow ``motion`` by the small ``step``. Cayley's formula turns without trigonometry."""
    a, b, c = step[3] / 2, step[4] / 2, step[5] / 2
    share, growth = 2 / (1 + a * a + b * b + c * c), 1 + step[2]
    for k in range(4):
        x, y, z = motion[0, k], motion[1, k], motion[2, k]
        u, v, w = b * z - c * y, c * x - a * z, a * y - b * x
        motion[0, k] = growth * (x + share * (u + b * w - c * v))
        motion[1, k] = growth * (y + share * (v + c * u - a * w))
        motion[2, k] = growth * (z + share * (w + a * v - b * u))
    motion[0, 3] += step[0]
    motion[1, 3] += step[1]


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
