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


# The functions below take one sight, or (SIGHT_SIZE, N) for many, whose N then stays the last axis.


def curve_basis(yaw: Floats, pitch: Floats) -> Floats:
    """(2, 5), with a face's symmetry: odd in yaw for yaw, and even in yaw for pitch."""
    squared = yaw * yaw
    return np.array(
        [
            [yaw, yaw * squared, yaw * pitch, yaw * pitch * pitch, yaw * squared * squared],
            [pitch, pitch * pitch * pitch, squared, squared * pitch, 0 * pitch + 1],
        ]
    )


def fitted_range(sight: Floats) -> Floats:
    return np.minimum(np.maximum(sight[HEAD].T, -FITTED_RANGE_RAD), FITTED_RANGE_RAD).T


def iris_weight(sight: Floats) -> Floats:
    """Towards a profile the irises are hard to see."""
    turn = sight[0] ** 2 + sight[1] ** 2
    return sight[IRIS_TRUST] / (1 + (turn / math.radians(52) ** 2) ** 3)


def scatter_basis(sight: Floats, usual_gaze: Floats) -> Floats:
    """(2, 5): what makes a single look less predictable."""
    blind, no_mesh = 1 - iris_weight(sight), 1 - sight[FROM_MESH]
    return np.array(
        [[0 * size + 1, size, blind, blind * size, no_mesh] for size in usual_gaze * usual_gaze]
    )


class GazeModel(Stored):
    KIND = "gaze_model"

    usual_gaze: PerAxis  # weights of ``curve_basis``
    usual_iris: PerAxis  # the same, in metres
    iris_gain: tuple[float, float]  # radians per metre
    between_people: PerAxis  # standard deviations of the three terms' weights
    scatter: PerAxis  # weights of ``scatter_basis``, which sum to a variance

    def terms(self, sights: Floats) -> tuple[Floats, Floats]:
        """Terms (..., 2, 3) and the scatter's variances (..., 2) of sights (..., SIGHT_SIZE)."""
        curves, gain, scatter = self._arrays
        sight, head = sights.T, sights[..., HEAD]
        within = fitted_range(sight)
        usual, usual_iris = np.einsum("cak,ak...->c...a", curves, curve_basis(*within))
        surprise = np.tanh((sights[..., IRIS] - usual_iris) / MAX_IRIS_SURPRISE_M)
        terms = np.empty((*head.shape, 3))
        terms[..., 0] = 1
        terms[..., 1] = np.where(
            sight[FROM_MESH], (usual + head).T - within, (head / HEAD_SHARE).T
        ).T
        terms[..., 2] = (surprise.T * (MAX_IRIS_SURPRISE_M * iris_weight(sight))).T * gain
        return terms, np.einsum("ak,ak...->...a", scatter, scatter_basis(sight, terms[..., 1].T))

    @cached_property
    def _arrays(self) -> list[Floats]:
        fields = (self.usual_gaze, self.usual_iris), self.iris_gain, self.scatter
        return [np.array(field) for field in fields]


@cache
def population_model() -> GazeModel:
    return GazeModel.load(FITTED / "gaze_model.json")
