"""The paper's pipeline on Pointing'04, leaving one subject out."""

import numpy as np

from bench.perception import _pointing
from bench.results import Result
from mirrorhead.perception.appearance import PaperPipeline
from mirrorhead.perception.calibration import GazeCalibration


def measure(full):
    labels, appearance, faces = _pointing.labels(), _pointing.AppearanceData("skin"), []
    for subject in np.unique(labels.subject):
        own = labels.subject == subject
        faces += _pointing.first_faces(PaperPipeline(appearance.fit(~own)), own)
    sights = _pointing.Sights.of(faces)
    gaze, variance = GazeCalibration().predict(sights.sight)
    gaze, variance, found = gaze + sights.to_camera, variance + sights.filter_variance, sights.found
    errors = _pointing.errors_deg(gaze)
    inside = ((gaze - labels.gaze) ** 2 / variance).sum(1) < 5.991
    yield Result("skin and ellipsoid: photos with a face found, %", 100 * found.mean())
    yield Result(
        "skin and ellipsoid: gaze error on core poses, deg", errors[found & labels.core].mean()
    )
    yield Result("skin and ellipsoid: gaze error on all poses, deg", errors[found].mean())
    yield Result("skin and ellipsoid: labels inside the 95% ellipse, %", 100 * inside[found].mean())
    yield Result("always straight ahead: error on all poses, deg", _pointing.errors_deg(0).mean())
