"""A Bayesian filter over a pan x tilt grid, for one face.

The grid moves with the prediction. Its cells are a quarter of a degree wide in the middle and
grow outwards, so 33 x 33 of them hold both a sharp posterior and a wide one with several peaks.
"""

import math

import numpy as np
from numba import njit

from mirrorhead.arrays import Floats
from mirrorhead.perception.likelihood import Likelihood

_OFFSETS = np.radians(0.6 * np.sinh(np.linspace(-6.1, 6.1, 33)))
_WIDTH = np.gradient(_OFFSETS)
_WIDTHS = np.tile(_WIDTH, (2, 1))
_FLAT = np.outer(_WIDTH, _WIDTH) / _WIDTH.sum() ** 2
CELLS = len(_OFFSETS)
SAME_PEAK_RAD = math.radians(30)

# The motion prior: a head rests, or turns on at about its last speed, or (rarely) is anywhere.
REST_SPEED_RAD_S = math.radians(4)
TURN_SPEED_RAD_S = math.radians(75)
STARTS_PER_S = 1.5
STOPS_PER_S = 6.0
JUMP_SHARE = 1e-6

# The likelihood of any pose when the frame is an outlier, relative to the peak.
OUTLIER_FLOOR = 1e-6


class PoseFilter:
    """``axes`` (2, N) are the centres of the cells, and ``turning`` is a probability."""

    def __init__(self, likelihood: Likelihood, time_s: float) -> None:
        self.axes = likelihood.peak[:, None] + _OFFSETS
        self._velocity = np.zeros(2)
        self._time_s = time_s
        self._masses = np.array([_FLAT, _FLAT])  # resting or turning, pitch, yaw
        self._weigh(likelihood, 1e-300)

    @property
    def posterior(self) -> Floats:
        """The mass of each cell (pitch, yaw)."""
        return self._masses.sum(0)

    def update(self, likelihood: Likelihood, time_s: float) -> None:
        elapsed_s = max(time_s - self._time_s, 0.01)
        self._time_s = time_s
        before, expected = self.mode, self._velocity * elapsed_s
        middle = before + self.turning * expected
        shift, self.axes = middle - self.axes[:, CELLS // 2], middle[:, None] + _OFFSETS
        self._masses = _predict(self._masses, shift, expected, elapsed_s)
        self._weigh(likelihood, OUTLIER_FLOOR)
        step = self.mode - before
        plausible = math.hypot(*step) < 8 * TURN_SPEED_RAD_S * elapsed_s and elapsed_s < 0.2
        self._velocity = step * (plausible / elapsed_s)

    def _weigh(self, likelihood: Likelihood, floor: float) -> None:
        self.turning = _multiply(self._masses, likelihood.on_grid(self.axes, _WIDTHS), floor)
        offset, self.covariance = _summarise(self._masses)
        self.mode = self.axes[:, CELLS // 2] + offset


@njit(cache=True, fastmath=True)
def _predict(masses: Floats, shift: Floats, step: Floats, elapsed_s: float) -> Floats:
    """The prior on a grid that has moved by ``shift``, if a turning head moves by ``step``."""
    start, stop = -math.expm1(-STARTS_PER_S * elapsed_s), -math.expm1(-STOPS_PER_S * elapsed_s)
    prior, mixed = np.empty_like(masses), np.empty((CELLS, CELLS))
    for turning in range(2):
        from_rest, from_turn = (start, 1 - stop) if turning else (1 - start, stop)
        for r in range(CELLS):
            for c in range(CELLS):
                mixed[r, c] = from_rest * masses[0, r, c] + from_turn * masses[1, r, c]
        sd = (TURN_SPEED_RAD_S if turning else REST_SPEED_RAD_S) * elapsed_s
        by_pitch = _spread(mixed, shift[1] - turning * step[1], sd)
        by_both = _spread(by_pitch, shift[0] - turning * step[0], sd)
        for r in range(CELLS):
            for c in range(CELLS):
                prior[turning, r, c] = by_both[r, c] + JUMP_SHARE * _FLAT[r, c]
    return prior


@njit(cache=True, fastmath=True)
def _spread(masses: Floats, shift: float, sd: float) -> Floats:
    """Blur the rows into each other by a Gaussian, and transpose, ready for the other axis."""
    out, kernel = np.zeros((CELLS, CELLS)), np.empty(CELLS)
    for old in range(CELLS):
        total = 1e-30
        for new in range(CELLS):
            gap = _OFFSETS[new] - _OFFSETS[old] + shift
            exponent = gap * gap / (2 * (sd * sd + _WIDTH[new] * _WIDTH[old] / 9))
            kernel[new] = math.exp(-exponent) * _WIDTH[new] if exponent < 30 else 0.0
            total += kernel[new]
        for new in range(CELLS):
            if kernel[new]:
                share = kernel[new] / total
                for other in range(CELLS):
                    out[new, other] += share * masses[old, other]
    return out.T.copy()


@njit(cache=True, fastmath=True)
def _multiply(masses: Floats, likelihood: Floats, floor: float) -> float:
    """Bayes' rule, in place. Returns the probability that the head turns."""
    totals = np.zeros(2)
    for turning in range(2):
        for r in range(CELLS):
            for c in range(CELLS):
                masses[turning, r, c] *= likelihood[r, c] + floor
        totals[turning] = masses[turning].sum()
    scale, cells = 1 / (totals[0] + totals[1]), masses.ravel()
    for cell in range(len(cells)):
        cells[cell] *= scale
    return totals[1] * scale


@njit(cache=True, fastmath=True)
def _summarise(masses: Floats) -> tuple[Floats, Floats]:
    """The mode, as the mean of the cells around the densest one; and the covariance about it."""
    densest, row, column = 0.0, 0, 0
    for r in range(CELLS):
        for c in range(CELLS):
            density = (masses[0, r, c] + masses[1, r, c]) / _FLAT[r, c]
            if density > densest:
                densest, row, column = density, r, c
    total = yaw = pitch = 0.0
    for r in range(CELLS):
        for c in range(CELLS):
            mass = masses[0, r, c] + masses[1, r, c]
            apart = max(abs(_OFFSETS[r] - _OFFSETS[row]), abs(_OFFSETS[c] - _OFFSETS[column]))
            if mass > 0.02 * densest * _FLAT[r, c] and apart < SAME_PEAK_RAD:
                total, yaw, pitch = (
                    total + mass,
                    yaw + mass * _OFFSETS[c],
                    pitch + mass * _OFFSETS[r],
                )
    yaw, pitch = yaw / total, pitch / total
    yy = yp = pp = 0.0
    for r in range(CELLS):
        for c in range(CELLS):
            mass, y, p = masses[0, r, c] + masses[1, r, c], _OFFSETS[c] - yaw, _OFFSETS[r] - pitch
            yy, yp, pp = yy + mass * y * y, yp + mass * y * p, pp + mass * p * p
    return np.array((yaw, pitch)), np.array(((yy, yp), (yp, pp)))
