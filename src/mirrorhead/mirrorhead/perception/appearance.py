"""Pose from appearance alone: the paper's pipeline, and the fallback where the mesh fails."""

import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.face_frame import facing_from_rotation, rotation_from_facing
from mirrorhead.perception.ellipsoid import AXES, EllipsoidModel, head_features
from mirrorhead.perception.likelihood import SURFACE_REACH_RAD
from mirrorhead.perception.mesh import FITTED, MARGIN
from mirrorhead.perception.observation import FaceObservation
from mirrorhead.perception.skin import skin_regions
from mirrorhead.perception.view import Square, View

# Neighbouring pixels are far from independent, so their product is much too sure of itself.
TEMPERATURE = 70.0
# The detector's keypoints give a rough pose: a right angle per box's side that the nose is off.
NOSE_TO_POSE_RAD = math.radians(90)
NOSE_POSE_SD_RAD = np.radians([16.0, 11.0])
BOX_SIDE_M = 0.16
BOX_SIZE_SD = 0.25
EYES_IN_BOX = np.array([0.0, -0.3])

POSES = np.stack(np.meshgrid(*AXES), -1)

_STEP_RAD = float(AXES[0][1] - AXES[0][0])
_SURFACE_SIDE = 2 * round(SURFACE_REACH_RAD / _STEP_RAD) + 1


@cache
def default_model(detector: str) -> EllipsoidModel:
    """Each detector, "skin" or "network", frames a head in its own way."""
    return EllipsoidModel.load(FITTED / f"ellipsoid_{detector}.json")


def upright_view(camera: CameraModel, box: Square) -> View:
    return View.around(camera, Square(box.centre, box.side_px))


def pose_likelihood(model: EllipsoidModel, image: Pixels, view: View) -> Floats:
    """Over the poses (pitch, yaw) of ``ellipsoid.AXES``, with a peak of 1."""
    scores = model.log_likelihood(head_features(image, view))
    return np.exp((scores - scores.max()) / TEMPERATURE)


def nose_likelihood(nose: Floats) -> Floats:
    """Over the same poses, from where a detector puts the nose between the ears."""
    return np.exp(-(((POSES - NOSE_TO_POSE_RAD * nose) / NOSE_POSE_SD_RAD) ** 2).sum(-1) / 2) + 1e-9


class AppearanceFace:
    """A face that is only a box, so it has to be detected anew in each frame."""

    misfit = math.inf

    def __init__(
        self,
        model: EllipsoidModel,
        image: Pixels,
        camera: CameraModel,
        box: Square,
        other_evidence: Floats | float = 1.0,
    ) -> None:
        self._box = box
        self._upright = upright_view(camera, box)
        self._surface = pose_likelihood(model, image, self._upright) * other_evidence
        self.view = View.around(camera, box, MARGIN)

    def succeed(self, earlier: object) -> None:
        pass

    def follow(self, image: Pixels, step: Floats, elapsed_s: float) -> bool:
        return False

    def observation(self, face: int) -> FaceObservation:
        view, surface = self._upright, self._surface
        row, column = np.unravel_index(surface.argmax(), surface.shape)
        peak = POSES[row, column]
        middle = _SURFACE_SIDE // 2
        shift = np.array([[1.0, 0, middle - column], [0, 1.0, middle - row]])
        centred = cv2.warpAffine(surface / surface.max(), shift, (_SURFACE_SIDE, _SURFACE_SIDE))
        centre, half = self._box.centre, self._box.side_px / 2
        return FaceObservation(
            face=face,
            position=view.rays(EYES_IN_BOX) * BOX_SIDE_M / 2 / view.reach,
            range_error=BOX_SIZE_SD,
            angles=facing_from_rotation(view.rotation @ rotation_from_facing(np.append(peak, 0.0))),
            angle_sd=np.radians([15.0, 10.0]),
            likelihood=centred,
            box=np.concatenate([centre - half, centre + half]),
        )


class PaperPipeline:
    """Skin tone, aspect ratio and the ellipsoid, as in Shon et al. It needs no download."""

    def __init__(self, model: EllipsoidModel | None = None) -> None:
        self._model = model or default_model("skin")

    def survey(self, image: Pixels, camera: CameraModel) -> list[AppearanceFace]:
        return [AppearanceFace(self._model, image, camera, box) for box in skin_regions(image)]

    def search(
        self,
        image: Pixels,
        camera: CameraModel,
        time_s: float,
        followed: Sequence[View],
        lost: Sequence[View],
    ) -> list[AppearanceFace]:
        return self.survey(image, camera)
