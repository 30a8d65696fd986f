"""From head pose to gaze: a Bayesian linear model, with a population prior refined per person.

All angles are yaw and pitch away from the line to the camera. On each axis,

    gaze = weights . (1, head) + scatter
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.files.stored import Stored, instructor_folder

MAX_LOOKS = 200


class StoredLooks(Stored):
    KIND = "gaze_calibration"

    looks: list[tuple[list[float], list[float], float]]


@dataclass(frozen=True)
class Look:
    features: Floats  # (2, terms)
    gaze: Floats  # (2,)
    probability: float = 1.0


def gaze_features(head: Floats, cues: Floats) -> Floats:
    return np.array([[1.0, head[0]], [1.0, head[1]]])


@dataclass(frozen=True)
class GazeCalibration:
    looks: Sequence[Look] = ()

    def with_look(self, look: Look) -> "GazeCalibration":
        return GazeCalibration([*self.looks, look][-MAX_LOOKS:])

    @property
    def gain_sd(self) -> float:
        mean, covariance = self._posterior
        return float(np.hypot(np.sqrt(covariance[0, 1, 1]) / mean[0, 1], 0.08))

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        """The gaze and its variances."""
        mean, covariance = self._posterior
        unsure = np.einsum("ai,aij,aj->a", features, covariance, features)
        return (features * mean).sum(1), unsure + _scatter(features)

    @cached_property
    def _posterior(self) -> tuple[Floats, Floats]:
        prior = np.array([[0.0, 1.38], [0.0, 1.38]])
        precision = np.array([np.diag([0.04**-2, 0.2**-2]), np.diag([0.07**-2, 0.25**-2])])
        evidence = np.einsum("aij,aj->ai", precision, prior)
        for look in self.looks:
            weighted = look.features * (look.probability / _scatter(look.features))[:, None]
            precision = precision + weighted[:, :, None] * look.features[:, None, :]
            evidence = evidence + weighted * look.gaze[:, None]
        covariance = np.linalg.inv(precision)
        return np.einsum("aij,aj->ai", covariance, evidence), covariance

    @classmethod
    def load(cls, instructor: str) -> "GazeCalibration":
        """The population's calibration, for a name that has none yet."""
        if not _path(instructor).exists():
            return cls()
        looks = StoredLooks.load(_path(instructor)).looks
        return cls([Look(np.reshape(f, (2, -1)), np.array(gaze), p) for f, gaze, p in looks])

    def save(self, instructor: str) -> None:
        looks = [(x.features.ravel().tolist(), x.gaze.tolist(), x.probability) for x in self.looks]
        StoredLooks(looks=looks).save(_path(instructor))


def _scatter(features: Floats) -> Floats:
    return 0.04**2 + (0.11 * features[:, 1]) ** 2


def _path(instructor: str) -> Path:
    return instructor_folder(instructor) / "gaze_calibration.json"
