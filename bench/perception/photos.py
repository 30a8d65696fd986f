"""Gaze on Pointing'04, with each subject left out of the fits that score them."""

import itertools

import numpy as np

from bench.perception import _pointing
from bench.perception._face_shape import face_shape_of
from bench.perception._peer import facemesh
from bench.results import Result, at_least, at_most, between
from mirrorhead.perception.calibration import GazeCalibration, Look, Looks
from mirrorhead.perception.gaze_model import FROM_MESH
from mirrorhead.perception.mesh_pipeline import MeshPipeline
from mirrorhead.perception.sources import read_photo

CHI_SQUARED_95 = {1: 3.841, 2: 5.991}


def measure(full):
    labels = _pointing.labels()
    core = labels.core
    appearance = _pointing.AppearanceData("network", step=1 if full else 4)
    faces = []
    for subject in np.unique(labels.subject):
        own = labels.subject == subject
        with face_shape_of(~own):
            faces += _pointing.first_faces(MeshPipeline(appearance.fit(~own)), own)
    sights = _pointing.Sights.of(faces)
    found = sights.found
    subjects = np.unique(labels.subject)
    models = {s: _pointing.fit_gaze_model(sights, labels.subject != s) for s in subjects}
    gaze, variance = sights.to_camera.copy(), sights.filter_variance.copy()
    for subject, model in models.items():
        own = labels.subject == subject
        away, unsure = GazeCalibration(model=model).predict(sights.sight[own])
        gaze[own] += away
        variance[own] += unsure
    errors = _pointing.errors_deg(gaze)

    yield at_least("core photos with a face found, %", 100 * found[core].mean(), 98)
    yield at_least("all photos with a face found, %", 100 * found.mean(), 99)
    yield at_most("gaze error on core poses, deg", errors[core & found].mean(), 9.5)
    yield at_most("gaze error on all poses, deg", errors[found].mean(), 13.5)
    yield Result("  of those without a mesh, deg", errors[sights.sight[:, FROM_MESH] == 0].mean())
    for name, draws in _calibration_draws().items():
        error = np.mean([_personal_error(sights, models, shown) for shown in draws])
        yield at_most(f"gaze error after 9 {name} calibration looks, deg", error, 6.5)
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
    shut = _shut_after_facing_the_camera(down)
    yield at_most("  the same, right after a frontal photo of that person, %", 100 * shut, 5)
    yield from _peer_results()


def _calibration_draws():
    """Nine core poses of each sitting: drawn at random five times, and as a 3 x 3 grid."""
    labels, rng = _pointing.labels(), np.random.default_rng(0)
    draws = np.full((5, len(labels.paths)), False)
    for draw, sitting in itertools.product(draws, np.unique(labels.sitting)):
        draw[rng.choice(np.flatnonzero(labels.core & (labels.sitting == sitting)), 9, False)] = True
    grid = np.isin(np.degrees(labels.gaze).round(), (-30, 0, 30)).all(1)
    return {"random": draws, "evenly spread": [grid]}


def _personal_error(sights, models, shown):
    labels = _pointing.labels()
    truth, gaze = labels.gaze - sights.to_camera, sights.to_camera.copy()
    for sitting in np.unique(labels.sitting):
        here = labels.sitting == sitting
        looks = [
            Look(sight=sights.sight[i].tolist(), gaze=truth[i].tolist())
            for i in np.flatnonzero(here & shown & sights.found)
        ]
        calibration = GazeCalibration(Looks(looks=looks), models[labels.subject[here][0]])
        gaze[here] += calibration.predict(sights.sight[here])[0]
    return _pointing.errors_deg(gaze)[labels.core & ~shown & sights.found].mean()


def _shut_after_facing_the_camera(photos):
    """As in a video, the eyes are compared with the same person's when they faced the camera."""
    labels, pipeline, shut = _pointing.labels(), MeshPipeline(), []
    for photo in photos:
        (frontal,) = np.flatnonzero((labels.sitting == labels.sitting[photo]) & ~labels.gaze.any(1))
        before, after = (
            pipeline.survey(read_photo(labels.paths[i]).pixels, _pointing.photo_camera())[0]
            for i in (frontal, photo)
        )
        after.succeed(before)
        shut.append(after.observation(1).eyes_open < 0.5)
    return np.mean(shut)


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

    core = labels.core
    yield Result("FaceMesh: photos with a face found, %", 100 * found.mean())
    yield Result(
        "FaceMesh: core poses, deg", linear_error(labels.subject, lambda o: ~o & core, core)
    )
    yield Result("FaceMesh: all poses, deg", linear_error(labels.subject, lambda o: ~o, found))
    for name, draws in _calibration_draws().items():
        errors = [linear_error(labels.sitting, shown.__and__, core & ~shown) for shown in draws]
        yield Result(f"FaceMesh: after 9 {name} calibration looks, deg", np.mean(errors))
