"""Fits everything in mirrorhead/perception/fitted on Pointing'04.

./run python -m bench.perception._fit_defaults [shape] [appearance] [gaze]
"""

import sys

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from bench.perception import _pointing
from mirrorhead.perception.detection import NetworkDetector
from mirrorhead.perception.eyes import CORNERS, EYE_SPACING_M
from mirrorhead.perception.mesh import FITTED, MARGIN, SELLION, FaceShape, MeshNetwork
from mirrorhead.perception.mesh_pipeline import MeshPipeline
from mirrorhead.perception.view import Square, View

EVERYONE = np.full(len(_pointing.labels().paths), True)
FLIP = (1, -1, 1)


def shape():
    """The mean mesh of people who face the camera, made symmetric. It defines the zero pose."""
    frontal = (np.abs(_pointing.labels().gaze) <= np.radians([15.1, 0.1])).all(1)
    detector, network, camera = NetworkDetector(), MeshNetwork(), _pointing.photo_camera()
    faces = []
    for photo in _pointing.photos(frontal):
        for image in (photo, cv2.flip(photo, 1)):
            box = detector.detect(
                image, Square(np.array([camera.cx, camera.cy]), camera.width), 0.3
            )
            mesh = network(
                image, network(image, View.around(camera, box[0], MARGIN)).centred().view
            )
            points = mesh.points[:, [2, 0, 1]] * (1, -1, -1) @ mesh.view.rotation.T * (-1, -1, 1)
            faces.append((points - points.mean(0)) / np.linalg.norm(points - points.mean(0)))
    mean = np.mean(faces, 0)
    for _ in range(3):
        mean = np.mean([Rotation.align_vectors(mean, face)[0].apply(face) for face in faces], 0)
    mirror = linear_sum_assignment(cdist(mean, mean * FLIP, "sqeuclidean"))[1]
    mean = (mean + mean[mirror] * FLIP) / 2
    mean *= EYE_SPACING_M / np.linalg.norm(np.diff(mean[CORNERS].mean(1), axis=0))
    points = (mean - mean[SELLION]).round(5).tolist()
    FaceShape(points=points, mirror=mirror.tolist()).save(FITTED / "face_shape.json")


def appearance():
    for detector in ("skin", "network"):
        _pointing.AppearanceData(detector).fit(EVERYONE).save(FITTED / f"ellipsoid_{detector}.json")


def gaze():
    sights = _pointing.Sights.of(_pointing.first_faces(MeshPipeline()))
    _pointing.fit_gaze_model(sights, EVERYONE).save(FITTED / "gaze_model.json")


if __name__ == "__main__":
    for part in (shape, appearance, gaze):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
