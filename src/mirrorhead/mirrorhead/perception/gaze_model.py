"""How people in general look: gaze from the head's pose and the irises, fitted on photos.

Angles are yaw and pitch away from the line to the camera. On each axis the gaze is a sum of three
terms: an offset, the gaze that usually goes with this head pose, and what the irises add by lying
elsewhere than they usually do at this pose. A person's calibration weighs the terms anew.
"""

import math
from functools import cache, cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from mirrorhead.arrays import Floats
from mirrorhead.files.stored import Stored
from mirrorhead.perception.mesh import FITTED

# A sight is one row of these numbers.
HEAD, IRIS, IRIS_TRUST, FROM_MESH = slice(0, 2), slice(2, 4), 4, 5
SIGHT_SIZE = 6

# The curves are not trusted beyond the poses that they were fitted on.
FITTED_RANGE_RAD = np.radians([75.0, 42.0])
MAX_IRIS_SURPRISE_M = 0.006
# The head's usual share of a look, for poses that do not come from the mesh.
HEAD_SHARE = np.array([0.85, 0.55])

PerAxis = Annotated[list[list[float]], Field(min_length=2, max_length=2)]


def curve_basis(head: Floats) -> Floats:
    """(..., 2, 5), with a face's symmetry: odd in yaw for yaw, and even in yaw for pitch."""
    yaw, pitch = head[..., 0], head[..., 1]
    squared = yaw * yaw
    rows = [
        [yaw, yaw * squared, yaw * pitch, yaw * pitch * pitch, yaw * squared * squared],
        [pitch, pitch * pitch * pitch, squared, squared * pitch, 0 * pitch + 1],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def iris_weight(sights: Floats) -> Floats:
    """(..., 1). Towards a profile the irises are hard to see."""
    turn = (sights[..., HEAD] ** 2).sum(-1, keepdims=True)
    return sights[..., IRIS_TRUST, None] / (1 + (turn / math.radians(52) ** 2) ** 3)


def scatter_basis(sights: Floats, terms: Floats) -> Floats:
    """(..., 2, 5): what makes a single look less predictable."""
    usual = terms[..., 1] ** 2
    blind, no_mesh = 1 - iris_weight(sights), 1 - sights[..., FROM_MESH, None]
    one = np.ones_like(usual)
    return np.stack([one, usual, blind * one, blind * usual, no_mesh * one], -1)


class GazeModel(Stored):
    KIND = "gaze_model"

    usual_gaze: PerAxis  # weights of ``curve_basis``
    usual_iris: PerAxis  # the same, in metres
    iris_gain: tuple[float, float]  # radians per metre
    between_people: PerAxis  # standard deviations of the three terms' weights
    scatter: PerAxis  # weights of ``scatter_basis``, which sum to a variance

    def terms(self, sights: Floats) -> Floats:
        """(..., 2, 3) for sights (..., SIGHT_SIZE)."""
        usual_gaze, usual_iris, gain = self._arrays[:3]
        head = sights[..., HEAD]
        within = np.minimum(np.maximum(head, -FITTED_RANGE_RAD), FITTED_RANGE_RAD)
        basis = curve_basis(within)
        usual = (basis * usual_gaze).sum(-1) + head - within
        surprise = sights[..., IRIS] - (basis * usual_iris).sum(-1)
        terms = np.ones((*head.shape, 3))
        terms[..., 1] = np.where(sights[..., FROM_MESH, None], usual, head / HEAD_SHARE)
        bounded = MAX_IRIS_SURPRISE_M * np.tanh(surprise / MAX_IRIS_SURPRISE_M)
        terms[..., 2] = gain * iris_weight(sights) * bounded
        return terms

    def scatter_variances(self, sights: Floats, terms: Floats) -> Floats:
        return (scatter_basis(sights, terms) * self._arrays[3]).sum(-1)

    @cached_property
    def _arrays(self) -> list[Floats]:
        fields = self.usual_gaze, self.usual_iris, self.iris_gain, self.scatter
        return [np.array(field) for field in fields]


@cache
def population_model() -> GazeModel:
    return GazeModel.load(FITTED / "gaze_model.json")
