"""Fits everything in mirrorhead/perception/fitted on Pointing'04.

./run python -m bench.perception._fit_defaults [shape] [appearance] [gaze]
"""

import sys

import numpy as np

from bench.perception import _pointing
from bench.perception._face_shape import fit_face_shape
from mirrorhead.perception.mesh import FITTED
from mirrorhead.perception.mesh_pipeline import MeshPipeline

EVERYONE = np.full(len(_pointing.labels().paths), True)


def shape():
    fit_face_shape(EVERYONE).save(FITTED / "face_shape.json")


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
