"""One person's gaze: Bayesian regression on their looks, with the population as the prior."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from mirrorhead.arrays import Floats
from mirrorhead.files.stored import Stored, instructor_folder
from mirrorhead.perception.gaze_model import SIGHT_SIZE, GazeModel, population_model

MAX_LOOKS = 200
# Even a look that somebody vouches for goes astray now and then, to anywhere in 120 x 80 degrees.
MAX_PROBABILITY = 0.97
STRAY_DENSITY = 1 / (math.radians(120) * math.radians(80))
# The population's scatter counts as much as this many of the person's looks.
SCATTER_PRIOR_LOOKS = 10
MIN_GAIN_SD = 0.06
ROUNDS = 6

Angle = Annotated[float, Field(ge=-7, le=7)]


class Look(BaseModel):
    """What was seen, and the true gaze at that time, as ``gaze_model`` defines them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    sight: list[Angle] = Field(min_length=SIGHT_SIZE, max_length=SIGHT_SIZE)
    gaze: tuple[Angle, Angle]
    probability: float = Field(default=1.0, gt=0, le=1)


class Looks(Stored):
    KIND = "gaze_calibration"

    looks: list[Look] = Field(default_factory=list, max_length=MAX_LOOKS)

    def with_look(self, look: Look) -> "Looks":
        """When full, the oldest look goes; but looks that a user gave outlast the robot's own."""
        looks = [*self.looks, look]
        if len(looks) > MAX_LOOKS:
            older = looks[: MAX_LOOKS // 2]
            del looks[next((i for i, old in enumerate(older) if old.probability < 1), 0)]
        return Looks(looks=looks)


def calibration_path(instructor: str) -> Path:
    return instructor_folder(instructor) / "gaze_calibration.json"


class GazeCalibration:
    """``assumed`` looks count like the others, but are not for keeping; ``in_use`` has both."""

    def __init__(
        self,
        looks: Looks | None = None,
        model: GazeModel | None = None,
        assumed: Sequence[Look] = (),
    ) -> None:
        self.looks = looks or Looks()
        self._model = model = model or population_model()
        self._prior = np.array([[0.0, 1.0, 1.0]] * 2)
        self._prior_precision = np.array(
            [np.diag(np.array(sd) ** -2) for sd in model.between_people]
        )
        self._weights, self._covariance = self._prior, np.linalg.inv(self._prior_precision)
        self._scatter_scale = np.ones(2)
        self.in_use = Looks(looks=[*self.looks.looks, *assumed])
        if self.in_use.looks:
            self._learn(self.in_use.looks)

    def predict(self, sight: Floats) -> tuple[Floats, Floats]:
        """The gaze and its variances, which grow along a turn because its gain is uncertain."""
        terms, scatter = self._model.terms(sight)
        return (terms * self._weights).sum(-1), self._unsure(terms) + self._scatter_scale * scatter

    @cached_property
    def gain_sd(self) -> float:
        """Of the size of a new look, as a share of it."""
        of_gain = self._covariance[:, 1, 1].mean() / max(self._weights[:, 1].mean(), 0.5) ** 2
        return math.sqrt(of_gain + MIN_GAIN_SD**2)

    def _unsure(self, terms: Floats) -> Floats:
        return np.einsum("...ai,aij,...aj->...a", terms, self._covariance, terms)

    def _learn(self, looks: list[Look]) -> None:
        """Weigh each look by the chance that it is true, judged by the prior and the others."""
        sights, gazes = np.array([x.sight for x in looks]), np.array([x.gaze for x in looks])
        claimed = np.minimum([look.probability for look in looks], MAX_PROBABILITY)
        terms, usual_scatter = self._model.terms(sights)
        prior_evidence = np.einsum("aij,aj->ai", self._prior_precision, self._prior)
        precisions = np.zeros_like(gazes)
        for _ in range(ROUNDS):
            scatter, unsure = self._scatter_scale * usual_scatter, self._unsure(terms)
            others = 1 - precisions * unsure  # Dividing by this leaves the look itself out.
            variances = scatter + unsure / others
            surprises = ((gazes - (terms * self._weights).sum(-1)) / others) ** 2 / variances
            true = claimed * np.exp(-surprises.sum(1) / 2) / (math.tau * np.sqrt(variances.prod(1)))
            trust = true / (true + (1 - claimed) * STRAY_DENSITY)

            mean_surprise = (SCATTER_PRIOR_LOOKS / self._scatter_scale + trust @ surprises) / (
                SCATTER_PRIOR_LOOKS + trust.sum()
            )
            self._scatter_scale = self._scatter_scale * mean_surprise
            precisions = trust[:, None] / (self._scatter_scale * usual_scatter)
            weighted = terms * precisions[..., None]
            precision = self._prior_precision + np.einsum("nai,naj->aij", weighted, terms)
            evidence = prior_evidence + np.einsum("nai,na->ai", weighted, gazes)
            self._covariance = np.linalg.inv(precision)
            self._weights = np.einsum("aij,aj->ai", self._covariance, evidence)
