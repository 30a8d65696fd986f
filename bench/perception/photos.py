"""Gaze on Pointing'04, with each subject left out of the fits that score them."""

import numpy as np

from bench.perception import _pointing
from bench.perception._peer import facemesh
from bench.results import Result, at_least, at_most, between
from mirrorhead.perception.calibration import GazeCalibration, Look, Looks
from mirrorhead.perception.gaze_model import FROM_MESH
from mirrorhead.perception.mesh_pipeline import MeshPipeline

CHI_SQUARED_95 = {1: 3.841, 2: 5.991}


def measure(full):
    labels = _pointing.labels()
    core, scored = labels.core, labels.core & ~labels.calibration_looks
    appearance = _pointing.AppearanceData("network", step=1 if full else 4)
    faces = []
    for subject in np.unique(labels.subject):
        own = labels.subject == subject
        faces += _pointing.first_faces(MeshPipeline(appearance.fit(~own)), own)
    sights = _pointing.Sights.of(faces)
    found = sights.found
    gaze, variance, personal = _left_out(sights)
    errors = _pointing.errors_deg(gaze)

    yield at_least("core photos with a face found, %", 100 * found[core].mean(), 98)
    yield at_least("all photos with a face found, %", 100 * found.mean(), 99)
    yield at_most("gaze error on core poses, deg", errors[core & found].mean(), 9.5)
    yield at_most("gaze error on all poses, deg", errors[found].mean(), 13.5)
    yield Result("  of those without a mesh, deg", errors[sights.sight[:, FROM_MESH] == 0].mean())
    personal_errors = _pointing.errors_deg(personal)[scored & found]
    yield at_most("gaze error after 9 calibration looks, deg", personal_errors.mean(), 6.5)
    surprises = (gaze - labels.gaze) ** 2 / variance
    for name, chosen in (("core", core & found), ("all", found)):
        inside = surprises[chosen].sum(1) < CHI_SQUARED_95[2]
        yield between(f"{name} labels inside the 95% gaze ellipse, %", 100 * inside.mean(), 92, 98)
        inside = surprises[chosen] < CHI_SQUARED_95[1]
        yield between(
            f"{name} labels inside each axis's 95% interval, %", 100 * inside.mean(), 92, 98
        )

    pose = np.array([face.angles[:2] if face else (np.nan, np.nan) for face in faces])
    turned = core[:, None] & (np.abs(labels.gaze) > np.radians(29))
    agree = (np.sign(pose) == np.sign(labels.gaze))[turned]
    yield at_least("pose signs that match core labels of 30 deg or more, %", 100 * agree.mean(), 98)
    profile = found & (np.abs(labels.gaze[:, 0]) > np.radians(74))
    towards = pose[profile, 0] * np.sign(labels.gaze[profile, 0])
    yield Result("profiles that read as frontal or flipped, %", 100 * (towards < 0.35).mean())
    down = np.flatnonzero(found & np.isclose(labels.gaze[:, 1], np.radians(30)))
    shut = np.mean([faces[index].eyes_open < 0.5 for index in down])
    yield at_most("open eyes looking 30 deg down, taken as closed, %", 100 * shut, 5)
    yield from _peer_results()


def _left_out(sights):
    labels = _pointing.labels()
    truth = labels.gaze - sights.to_camera
    gaze, variance, personal = np.zeros((3, *truth.shape))
    for subject in np.unique(labels.subject):
        own = labels.subject == subject
        model = _pointing.fit_gaze_model(sights, ~own)
        gaze[own], variance[own] = GazeCalibration(model=model).predict(sights.sight[own])
        for sitting in np.unique(labels.sitting[own]):
            here = labels.sitting == sitting
            shown = np.flatnonzero(here & labels.calibration_looks & sights.found)
            looks = [Look(sight=sights.sight[i].tolist(), gaze=truth[i].tolist()) for i in shown]
            personal[here] = GazeCalibration(Looks(looks=looks), model).predict(sights.sight[here])[
                0
            ]
    return gaze + sights.to_camera, variance + sights.filter_variance, personal + sights.to_camera


def _peer_results():
    labels = _pointing.labels()
    angles, _ = facemesh("photos", labels.paths)
    found = np.isfinite(angles[:, 0])
    inputs = np.column_stack([angles, np.ones(len(angles))])

    def linear_error(groups, fitted_on, scored):
        gaze = np.zeros_like(angles)
        for group in np.unique(groups):
            own = groups == group
            shown = fitted_on(own) & found
            gaze[own] = inputs[own] @ np.linalg.lstsq(inputs[shown], labels.gaze[shown], None)[0]
        return _pointing.errors_deg(gaze)[scored & found].mean()

    core, looks = labels.core, labels.calibration_looks
    yield Result("FaceMesh: photos with a face found, %", 100 * found.mean())
    yield Result(
        "FaceMesh: core poses, deg", linear_error(labels.subject, lambda o: ~o & core, core)
    )
    yield Result("FaceMesh: all poses, deg", linear_error(labels.subject, lambda o: ~o, found))
    personal = linear_error(labels.sitting, lambda own: own & looks, core & ~looks)
    yield Result("FaceMesh: after 9 calibration looks, deg", personal)
