"""Likelihoods of a head's yaw and pitch. Anything that fits the protocol plugs into the filter."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mirrorhead.arrays import Floats

SURFACE_REACH_RAD = math.radians(120)


class Likelihood(Protocol):
    @property
    def peak(self) -> Floats:
        """The most likely yaw and pitch."""

    def on_grid(self, axes: Floats, widths: Floats) -> Floats:
        """Values (pitch, yaw), at most 1, for cells whose centres and widths are (2, N)."""


@dataclass(frozen=True)
class GaussianLikelihood:
    peak: Floats
    sd: Floats

    def on_grid(self, axes: Floats, widths: Floats) -> Floats:
        # A peak that is narrower than a cell is spread over it, so that it cannot fall between two.
        sd = self.sd[:, None]
        spread = np.hypot(sd, widths / 3)
        yaw, pitch = np.exp(-0.5 * ((axes - self.peak[:, None]) / spread) ** 2) * (sd / spread)
        return pitch[:, None] * yaw


@dataclass(frozen=True)
class SurfaceLikelihood:
    """A square table (pitch, yaw) over offsets of up to 120 degrees from the peak."""

    peak: Floats
    values: Floats

    def on_grid(self, axes: Floats, widths: Floats) -> Floats:
        knots, step = np.linspace(-1, 1, len(self.values), retstep=True)
        offsets = (axes - self.peak[:, None]) / SURFACE_REACH_RAD
        yaw, pitch = np.maximum(1 - np.abs(offsets[..., None] - knots) / step, 0)
        return pitch @ self.values @ yaw.T
