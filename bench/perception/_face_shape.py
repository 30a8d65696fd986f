"""The mean mesh of people who face the camera, made symmetric."""

from functools import cache
from unittest.mock import patch

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from bench.perception import _pointing
from mirrorhead.perception import mesh
from mirrorhead.perception.detection import NetworkDetector
from mirrorhead.perception.eyes import CORNERS, EYE_SPACING_M
from mirrorhead.perception.view import Square, View

FLIP = (1, -1, 1)
# These people hold their heads this much higher than the zero of AFLW2000's fitted labels: the
# median difference on 16 of its photos.
RAISED_DEG = 4.0


def fit_face_shape(chosen):
    faces = [face for photo, face in _frontal_faces() if chosen[photo]]
    mean = np.mean(faces, 0)
    for _ in range(3):
        mean = np.mean([Rotation.align_vectors(mean, face)[0].apply(face) for face in faces], 0)
    mirror = linear_sum_assignment(cdist(mean, mean * FLIP, "sqeuclidean"))[1]
    mean = (mean + mean[mirror] * FLIP) / 2
    mean *= EYE_SPACING_M / np.linalg.norm(np.diff(mean[CORNERS].mean(1), axis=0))
    lower = Rotation.from_euler("y", RAISED_DEG, degrees=True)
    points = lower.apply(mean - mean[mesh.SELLION]).round(5).tolist()
    return mesh.FaceShape(points=points, mirror=mirror.tolist())


def face_shape_of(chosen):
    """Within this context, poses are fitted with the mean face of the ``chosen`` photos."""
    points = np.array(fit_face_shape(chosen).points)
    centred = points - points.mean(0)
    return patch.object(mesh, "_centred_face", lambda: centred)


@cache
def _frontal_faces():
    frontal = np.flatnonzero((np.abs(_pointing.labels().gaze) <= np.radians([15.1, 0.1])).all(1))
    detector, network, camera = NetworkDetector(), mesh.MeshNetwork(), _pointing.photo_camera()
    whole, faces = Square(np.array([camera.cx, camera.cy]), camera.width), []
    for index, photo in zip(frontal, _pointing.photos(frontal), strict=True):
        for image in (photo, cv2.flip(photo, 1)):
            view = View.around(camera, detector.detect(image, whole, 0.3)[0], mesh.MARGIN)
            seen = network(image, network(image, view).centred().view)
            points = seen.points[:, [2, 0, 1]] * (1, -1, -1) @ seen.view.rotation.T * (-1, -1, 1)
            points -= points.mean(0)
            faces.append((index, points / np.linalg.norm(points)))
    return faces
