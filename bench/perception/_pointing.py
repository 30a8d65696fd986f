"""The Pointing'04 photos (Gourier, Hall and Crowley, 2004), and the fit of the gaze model."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares, minimize
from tqdm import tqdm

from bench.results import data_folder
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.perception import gaze_model
from mirrorhead.perception.ellipsoid import EllipsoidModel
from mirrorhead.perception.estimator import HeadEstimator
from mirrorhead.perception.gaze_model import FROM_MESH, HEAD, IRIS, SIGHT_SIZE, GazeModel
from mirrorhead.perception.recordings import PORTRAIT_HFOV_RAD
from mirrorhead.perception.sources import read_photo
from mirrorhead.perception.tracker import faces_in_photo
from mirrorhead.perception.training import box_features

# These people were told to turn their heads. Others use their eyes more, so gains differ more.
MIN_BETWEEN_PEOPLE = np.array([0.02, 0.13, 0.3])
ROBUST_RAD = np.radians(5)


@dataclass(frozen=True)
class Labels:
    paths: list[Path]
    gaze: np.ndarray
    subject: np.ndarray
    sitting: np.ndarray  # one number for each subject and sitting

    @property
    def core(self):
        return (np.abs(self.gaze) <= np.radians([45.1, 30.1])).all(1)


@cache
def labels():
    folder = data_folder() / "pointing04"
    with (folder / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    subject, sitting, yaw, pitch = np.array(
        [[int(row[key]) for key in ("subject", "sitting", "yaw_deg", "pitch_deg")] for row in rows]
    ).T
    paths = [folder / "images" / row["file"] for row in rows]
    return Labels(paths, np.radians([yaw, pitch]).T, subject, 10 * subject + sitting)


@dataclass(frozen=True)
class Sights:
    """One row a photo, of NaN where no face was found."""

    sight: np.ndarray
    to_camera: np.ndarray
    filter_variance: np.ndarray

    @classmethod
    def of(cls, faces):
        rows = np.full((len(faces), SIGHT_SIZE + 4), np.nan)
        for row, face in zip(rows, faces, strict=True):
            if face:
                estimator = HeadEstimator()
                (head,) = estimator.update([face], 0.0)
                sight = estimator.sight(face.face)
                variance = head.angle_covariance.diagonal()[:2] - face.angle_sd**2
                row[:] = [*sight, *(head.angles[:2] - sight[HEAD]), *variance]
        return cls(*np.split(rows, [SIGHT_SIZE, SIGHT_SIZE + 2], axis=1))

    @property
    def found(self):
        return np.isfinite(self.sight[:, 0])


def fit_gaze_model(sights, chosen):
    """Fit on the ``chosen`` photos. Core poses count for more, as most looks are among them."""
    chosen = chosen & sights.found
    sight, gaze = sights.sight[chosen], (labels().gaze - sights.to_camera)[chosen]
    weight = np.where(labels().core[chosen], 2.0, 1.0) * sight[:, FROM_MESH]
    basis = gaze_model.curve_basis(*gaze_model.fitted_range(sight.T)).transpose(2, 0, 1)
    seen = np.sqrt(gaze_model.iris_weight(sight.T))[:, None]
    usual_iris = [
        np.linalg.lstsq(basis[:, axis] * seen, sight[:, IRIS][:, axis] * seen[:, 0], rcond=None)[0]
        for axis in (0, 1)
    ]

    def model_of(values, between_people=((1.0,) * 3,) * 2, scatter=((1.0,) * 5,) * 2):
        return GazeModel(
            usual_gaze=_rounded(values[:10].reshape(2, 5)),
            usual_iris=_rounded(usual_iris),
            iris_gain=_rounded(100 * values[10:]),
            between_people=_rounded(between_people),
            scatter=_rounded(scatter),
        )

    def errors(values):
        return gaze - model_of(values).terms(sight)[0][..., 1:].sum(-1)

    start = np.array([1.2, 0.1, 0.1, 0.1, 0.1, 1.7, 0.1, 0.1, 0.1, 0.1, 0.5, 1.0])
    values = least_squares(
        lambda values: (errors(values) * weight[:, None]).ravel(),
        start,
        loss="soft_l1",
        f_scale=ROBUST_RAD,
        diff_step=1e-2,
    ).x
    terms, _ = model_of(values).terms(sight)
    spreads = [
        _fit_spreads(errors(values)[:, axis], terms[:, axis], basis, labels().sitting[chosen])
        for axis, basis in enumerate(
            gaze_model.scatter_basis(sight.T, terms[..., 1].T).swapaxes(1, 2)
        )
    ]
    return model_of(values, *zip(*spreads, strict=True))


def _fit_spreads(errors, terms, scatter_basis, sittings):
    """Maximum likelihood of one axis's variances, with each sitting's own weights summed out."""
    groups = [sittings == sitting for sitting in np.unique(sittings)]

    def cost(logs):
        between, scatter = np.exp(logs[:3]), scatter_basis @ np.exp(logs[3:])
        total = np.log(scatter).sum() + (errors**2 / scatter).sum()
        for own in groups:
            scaled = terms[own] * between / scatter[own, None]
            precision = np.eye(3) + scaled.T @ (terms[own] * between)
            evidence = scaled.T @ errors[own]
            total += np.linalg.slogdet(precision)[1] - evidence @ np.linalg.solve(
                precision, evidence
            )
        return total

    start = np.log([0.08, 0.2, 0.4, 0.004, 0.004, 0.004, 0.004, 0.1])
    bounds = [(np.log(least), 0) for least in (*MIN_BETWEEN_PEOPLE, *[1e-4] * 5)]
    best = np.exp(minimize(cost, start, bounds=bounds, options={"ftol": 1e-5}).x)
    return best[:3], best[3:]


def _rounded(values):
    return np.round(values, 7).tolist()


def photo_camera():
    return CameraModel.from_fov(384, 288, PORTRAIT_HFOV_RAD)


def photos(chosen=slice(None)):
    paths = np.array(labels().paths)[chosen]
    return (read_photo(path).pixels for path in tqdm(paths, leave=False, disable=None))


def first_faces(pipeline, chosen=slice(None)):
    """Each photo's most certain face, or None."""
    found = (faces_in_photo(pipeline, pixels, photo_camera()) for pixels in photos(chosen))
    return [faces[0] if faces else None for faces in found]


class AppearanceData:
    """The ellipsoid's features in the boxes of one detector, "skin" or "network"."""

    def __init__(self, detector, step=1):
        chosen = np.arange(0, len(labels().paths), step)
        features = [box_features(detector, pixels, photo_camera()) for pixels in photos(chosen)]
        self._photos = chosen[[row is not None for row in features]]
        self._features = np.array([row for row in features if row is not None])

    def fit(self, chosen):
        own = chosen[self._photos]
        poses = labels().gaze[self._photos] * gaze_model.HEAD_SHARE
        return EllipsoidModel.fit(self._features[own], poses[own])


def errors_deg(gaze):
    return np.degrees(np.linalg.norm(gaze - labels().gaze, axis=1))
