"""The face mesh: 468 landmarks in 3D, and the rigid pose that fits a mean face to them."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Ints, Pixels
from mirrorhead.files.stored import Stored
from mirrorhead.perception.networks import Network
from mirrorhead.perception.view import View

FITTED = Path(__file__).parent / "fitted"

# The network was trained on crops this much larger than the face.
MARGIN = 1.5
_TO_BODY = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
RIGHT_EYE_OUTER, LEFT_EYE_OUTER, SELLION = 33, 263, 168


class FaceShape(Stored):
    """The mean face in REP-155's face frame, and each landmark's counterpart in a mirror."""

    KIND = "face_shape"

    points: list[tuple[float, float, float]]
    mirror: list[int]


@cache
def mean_face() -> Floats:
    return np.array(FaceShape.load(FITTED / "face_shape.json").points)


@cache
def _mirror() -> Ints:
    return np.array(FaceShape.load(FITTED / "face_shape.json").mirror)


@cache
def _centred_face() -> Floats:
    return mean_face() - mean_face().mean(0)


@dataclass(frozen=True)
class Mesh:
    """Landmarks (468, 3) in a view: x right, y down, and depth on the same scale."""

    view: View
    points: Floats
    presence: float

    @property
    def rotation(self) -> Floats:
        """The face frame in the view's body frame."""
        return self._rotation_and_moments[0]

    @cached_property
    def scale(self) -> float:
        """The view's units per metre. The network's depths are too unsure to count for it."""
        rotation, moments = self._rotation_and_moments
        face, outline = _centred_face(), rotation[1:]
        return float(np.vdot(moments[1:], outline) / np.vdot(outline @ (face.T @ face), outline))

    @property
    def position(self) -> Floats:
        ray = self.view.rays(self.points[SELLION, :2])
        depth = 1 / (self.scale * self.view.reach) + self.rotation[0] @ _centred_face()[SELLION]
        return ray * depth

    def centred(self) -> "Mesh":
        """The same face in the view where it is in the middle, with its eyes level."""
        flat = self.points.T[:2].copy()
        (left, top), (right, bottom) = flat.min(1).tolist(), flat.max(1).tolist()
        across, down = (flat[:, LEFT_EYE_OUTER] - flat[:, RIGHT_EYE_OUTER]).tolist()
        middle = np.array([(left + right) / 2, (top + bottom) / 2, 0.0])
        size, roll = MARGIN * max(right - left, bottom - top) / 2, math.atan2(down, across)
        old = self.view
        view = View(old.camera, old.rays(middle[:2]), old.roll_rad + roll, old.reach * size)
        cos, sin = math.cos(roll) / size, math.sin(roll) / size
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1 / size]])
        return Mesh(view, self.points @ turn - middle @ turn, self.presence)

    @cached_property
    def _rotation_and_moments(self) -> tuple[Floats, Floats]:
        """Procrustes' rotation into the view's body frame."""
        moments = _TO_BODY @ (self.points.T @ _centred_face())
        _, left, right = cv2.SVDecomp(moments)
        rotation = left @ right
        if cv2.determinant(rotation) < 0:
            rotation = left * (1, 1, -1) @ right
        return rotation, moments


def turn_between(first: Floats, second: Floats) -> float:
    """The angle between the directions that two face frames point in."""
    return math.acos(min(max(float(first[:, 0] @ second[:, 0]), -1.0), 1.0))


class MeshNetwork:
    def __init__(self) -> None:
        self._network = Network("face_landmark.tflite")

    def __call__(self, image: Pixels, view: View, *, mirrored: bool = False) -> Mesh:
        """The network's errors on a face and on its mirror image are partly independent."""
        side = self._network.side
        rgb = cv2.cvtColor(view.crop(image, side), cv2.COLOR_BGR2RGB)
        landmarks, logit = self._network(cv2.flip(rgb, 1) if mirrored else rgb)
        points = landmarks.reshape(-1, 3).astype(np.float64) * (2 / side) - (1, 1, 0)
        if mirrored:
            points = points[_mirror()] * (-1, 1, 1)
        return Mesh(view, points, 0.5 + math.tanh(logit[0] / 2) / 2)
