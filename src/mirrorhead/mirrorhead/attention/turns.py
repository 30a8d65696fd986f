"""Where a head turn will end, from the part of it that has been seen.

A turn from A to B that starts at t0 and lasts T passes through A + (B - A) s((t - t0) / T), with s
the minimum-jerk profile, and the head sways about that path. For a given t0 and T this is linear
in A, B and the sway, so one Kalman filter for each guess at t0 and T covers every turn.
"""

import math
from dataclasses import dataclass

import numpy as np

from mirrorhead.arrays import Floats, Ints

DURATIONS_S = np.array([0.3, 0.45, 0.62, 0.8, 1.0, 1.3])
DURATION_SHARES = np.array([0.06, 0.12, 0.25, 0.28, 0.22, 0.07])
# A face that has just come into view is at rest, or at one of these phases of a turn.
FIRST_PHASES = np.arange(0.1, 0.8, 0.1)
FIRST_AT_REST = 0.7

END_SD_RAD = math.radians(35)
SWAY_SD_RAD = math.radians(1.5)
SWAY_TIME_S = 1.0

START, END, SWAY = range(3)


def minimum_jerk(phase: Floats) -> Floats:
    """The share of the way that is covered after a share of the time."""
    u = np.clip(phase, 0.0, 1.0)
    return u**3 * (10 - 15 * u + 6 * u * u)


@dataclass
class Turns:
    """Guesses at the present turn. Angles are yaw and pitch away from the line to the robot."""

    time_s: float
    onsets_s: Floats  # (guesses,)
    durations_s: Floats  # (guesses,)
    means: Floats  # (guesses, 3, 2): START, END and SWAY
    covariances: Floats  # (guesses, 3, 3), the same for yaw and pitch

    @classmethod
    def at_first_sight(cls, time_s: float) -> tuple["Turns", Floats]:
        """The guesses before any evidence, and their probabilities."""
        durations = np.append(np.tile(DURATIONS_S, len(FIRST_PHASES)), 1.0)
        phases = np.append(np.repeat(FIRST_PHASES, len(DURATIONS_S)), 1.0)
        turning = np.tile(DURATION_SHARES, len(FIRST_PHASES)) / len(FIRST_PHASES)
        variances = np.diag([END_SD_RAD**2, END_SD_RAD**2, SWAY_SD_RAD**2])
        count = len(durations)
        turns = cls(
            time_s,
            time_s - phases * durations,
            durations,
            np.zeros((count, 3, 2)),
            np.tile(variances, (count, 1, 1)),
        )
        return turns, np.append((1 - FIRST_AT_REST) * turning, FIRST_AT_REST)

    @property
    def progress(self) -> Floats:
        return minimum_jerk((self.time_s - self.onsets_s) / self.durations_s)

    @property
    def ends(self) -> Floats:
        return self.means[:, END]

    @property
    def end_variances(self) -> Floats:
        return self.covariances[:, END, END]

    @property
    def spans(self) -> Floats:
        return np.hypot(*(self.means[:, END] - self.means[:, START]).T)

    @property
    def speeds(self) -> Floats:
        u = np.clip((self.time_s - self.onsets_s) / self.durations_s, 0.0, 1.0)
        return self.spans * 30 * (u * (1 - u)) ** 2 / self.durations_s

    def branch(self, weights: Floats) -> None:
        """Append one guess for each of DURATIONS_S that a new turn starts now, from here."""
        to_new = np.zeros((len(weights), 3, 3))
        to_new[:, START, END] = self.progress
        to_new[:, START, START] = 1 - to_new[:, START, END]
        to_new[:, SWAY, SWAY] = 1
        means = to_new @ self.means
        mean = np.einsum("h,hia->ia", weights, means)
        scatter = means - mean
        covariances = to_new @ self.covariances @ to_new.transpose(0, 2, 1)
        covariances += scatter @ scatter.transpose(0, 2, 1) / 2
        covariance = np.einsum("h,hij->ij", weights, covariances)
        covariance[END, END] = END_SD_RAD**2
        count = len(DURATIONS_S)
        self.onsets_s = np.append(self.onsets_s, np.full(count, self.time_s))
        self.durations_s = np.append(self.durations_s, DURATIONS_S)
        self.means = np.concatenate([self.means, [mean] * count])
        self.covariances = np.concatenate([self.covariances, [covariance] * count])

    def update(self, time_s: float, angles: Floats, variance: float) -> Floats:
        """Take in a measurement, and return its log likelihood under each guess."""
        decay = math.exp((self.time_s - time_s) / SWAY_TIME_S)
        self.time_s = time_s
        self.means[:, SWAY] *= decay
        self.covariances[:, SWAY] *= decay
        self.covariances[:, :, SWAY] *= decay
        self.covariances[:, SWAY, SWAY] += SWAY_SD_RAD**2 * (1 - decay**2)

        progress = self.progress
        seen = np.stack([1 - progress, progress, np.ones_like(progress)], 1)
        residuals = angles - np.einsum("hi,hia->ha", seen, self.means)
        cross = np.einsum("hij,hj->hi", self.covariances, seen)
        spreads = np.einsum("hi,hi->h", cross, seen) + variance
        gains = cross / spreads[:, None]
        self.means += gains[:, :, None] * residuals[:, None]
        self.covariances -= gains[:, :, None] * cross[:, None]
        return -np.einsum("ha,ha->h", residuals, residuals) / (2 * spreads) - np.log(spreads)

    def keep(self, guesses: Ints) -> None:
        self.onsets_s, self.durations_s = self.onsets_s[guesses], self.durations_s[guesses]
        self.means, self.covariances = self.means[guesses], self.covariances[guesses]
