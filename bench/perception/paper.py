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
    # Without a mesh the gaze is the pose over a fixed share: only its variance is fitted.
    gaze, found = GazeCalibration().predict(sights.sight)[0] + sights.to_camera, sights.found
    errors = _pointing.errors_deg(gaze)
    yield Result("skin and ellipsoid: photos with a face found, %", 100 * found.mean())
    yield Result(
        "skin and ellipsoid: gaze error on core poses, deg", errors[found & labels.core].mean()
    )
    yield Result("skin and ellipsoid: gaze error on all poses, deg", errors[found].mean())
    yield Result("always straight ahead: error on all poses, deg", _pointing.errors_deg(0).mean())
