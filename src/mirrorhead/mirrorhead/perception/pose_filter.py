"""A Bayesian filter over a pan x tilt grid, for one face.

The grid moves with the prediction. Its cells are a quarter of a degree wide in the middle and
grow outwards, so 33 x 33 of them hold both a sharp posterior and a wide one with several peaks.
"""

import math
from functools import lru_cache

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.perception.likelihood import Likelihood

_OFFSETS = np.radians(0.6 * np.sinh(np.linspace(-6.1, 6.1, 33)))
_WIDTHS = np.tile(np.gradient(_OFFSETS), (2, 1))
_AREAS = np.outer(*_WIDTHS)
_FLAT = _AREAS / _AREAS.sum()
_GAPS = (_OFFSETS[:, None] - _OFFSETS).astype(np.float32)
_SAME_PEAK = np.abs(_GAPS) < math.radians(30)
_POWERS = _OFFSETS ** np.arange(3)[:, None]
_ONES = np.ones((1, len(_OFFSETS)))

# The motion prior: a head rests, or turns on at about its last speed, or (rarely) is anywhere.
REST_SPEED_RAD_S = math.radians(4)
TURN_SPEED_RAD_S = math.radians(75)
STARTS_PER_S = 1.5
STOPS_PER_S = 6.0
JUMP_SHARE = 1e-6

# The likelihood of any pose when the frame is an outlier, relative to the peak.
OUTLIER_FLOOR = 1e-6


@lru_cache(maxsize=32)
def _sharpness(elapsed_s: float) -> Floats:
    """-1 / (2 variance) of a step between two cells, at rest and in a turn."""
    sd = np.array([REST_SPEED_RAD_S, TURN_SPEED_RAD_S])[:, None, None, None] * elapsed_s
    return (-0.5 / (sd**2 + _AREAS / 9)).astype(np.float32)


class PoseFilter:
    """``posterior`` holds the mass of each cell (pitch, yaw); ``axes`` (2, N) are their centres."""

    def __init__(self, likelihood: Likelihood, time_s: float) -> None:
        self.axes = likelihood.peak[:, None] + _OFFSETS
        self._velocity = np.zeros(2)
        self._time_s = time_s
        self._settle(
            np.multiply.outer([0.5, 0.5], _FLAT * likelihood.on_grid(self.axes, _WIDTHS) + 1e-300)
        )

    def update(self, likelihood: Likelihood, time_s: float) -> None:
        elapsed_s = max(time_s - self._time_s, 0.01)
        self._time_s = time_s
        before = self.mode
        prior = self._predict(elapsed_s)
        self._settle(prior * (likelihood.on_grid(self.axes, _WIDTHS) + OUTLIER_FLOOR))
        step = self.mode - before
        plausible = math.hypot(*step) < 8 * TURN_SPEED_RAD_S * elapsed_s and elapsed_s < 0.2
        self._velocity = step / elapsed_s * plausible

    def _predict(self, elapsed_s: float) -> Floats:
        """Move the grid, and return the prior (resting or turning, pitch, yaw) on it."""
        step = self._velocity * elapsed_s
        old_axes = self.axes
        self.axes = (self.mode + self.turning * step)[:, None] + _OFFSETS

        start, stop = -math.expm1(-STARTS_PER_S * elapsed_s), -math.expm1(-STOPS_PER_S * elapsed_s)
        switch = np.array([[1 - start, stop], [start, 1 - stop]])
        masses = (switch @ self._masses.reshape(2, -1)).reshape(self._masses.shape)

        # Kernels are (resting or turning, yaw or pitch, new cell, old cell).
        shift = self.axes[:, 0] - old_axes[:, 0]
        shifts = np.array([shift, shift - step], np.float32)[..., None, None]
        exponents = np.square(_GAPS + shifts) * _sharpness(round(elapsed_s, 3))
        kernels = np.exp(np.maximum(exponents, -60)) * _WIDTHS[0, :, None]
        kernels /= _ONES @ kernels
        return kernels[:, 1] @ masses @ kernels[:, 0].swapaxes(1, 2) + JUMP_SHARE * _FLAT

    def _settle(self, masses: Floats) -> None:
        self._masses = masses / masses.sum()
        self.posterior = self._masses[0] + self._masses[1]
        self.turning = float(self._masses[1].sum())

        # The mode to a fraction of a cell: the mean of the cells around the densest one.
        density = self.posterior / _AREAS
        row, column = divmod(int(density.argmax()), len(_OFFSETS))
        near = self.posterior * (density > 0.02 * density[row, column])
        near *= _SAME_PEAK[row, :, None] * _SAME_PEAK[column]
        (total, yaw), (pitch, _) = (_POWERS[:2] @ near @ _POWERS[:2].T).tolist()
        yaw, pitch = yaw / total, pitch / total
        self.mode = self.axes[:, len(_OFFSETS) // 2] + (yaw, pitch)

        # Second moments about the mode, from those about the grid's middle.
        (_, y, yy), (p, yp, _), (pp, _, _) = (_POWERS @ self.posterior @ _POWERS.T).tolist()
        across = yp - yaw * p - pitch * y + yaw * pitch
        self.covariance = np.array(
            [[yy - 2 * yaw * y + yaw**2, across], [across, pp - 2 * pitch * p + pitch**2]]
        )
