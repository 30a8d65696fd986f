"""A gesture as one pan/tilt head can perform it: within its limits, with the face in view."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.goals.track import Track, resampled

STEP_S = 0.02
# Shares of the head's limits and of its camera's half view that a performance may use.
EFFORT, VIEW = 0.9, 0.75
# A gesture that is too quick is slowed by up to this, then shrunk down to these, then slowed again.
LEISURELY = 1.5
LEAST_SIZE, LEAST_REACH_RAD = 0.6, math.radians(8)
NOTICEABLY_SLOWER = 2.5
SMOOTHING_S = 0.06


class JointLimits(Protocol):
    min_deg: float
    max_deg: float
    max_speed_deg_s: float
    max_acceleration_deg_s2: float


@dataclass(frozen=True)
class Performance:
    """``track`` holds yaw, pitch and roll from the starting pose, and begins and ends at rest."""

    track: Track
    size: float
    slowed: float
    warnings: tuple[str, ...]


def from_start(gesture: Track) -> Track:
    return Track(gesture.times_s, gesture.states - gesture.states[0])


def fit_to_head(
    gesture: Track, pan: JointLimits, tilt: JointLimits, hfov_deg: float | None
) -> Performance:
    """Shrink and slow an evenly sampled gesture. ``hfov_deg`` is None for a fixed camera."""
    shown = from_start(gesture).states
    angles = _eased(shown[:, :2], gesture.duration_s)
    reach = np.abs(angles).max(axis=0) + 1e-9
    room = np.radians([(joint.max_deg - joint.min_deg) / 2 for joint in (pan, tilt)])
    if hfov_deg:
        half_width = math.tan(math.radians(hfov_deg) / 2)
        # The image's height is not in the head's file; 16:9 is the least that is usual.
        room = np.minimum(room, VIEW * np.arctan([half_width, half_width * 9 / 16]))
    fits = min(1.0, float((room / reach).min()))

    speeds = np.radians([pan.max_speed_deg_s, tilt.max_speed_deg_s])
    accelerations = np.radians([pan.max_acceleration_deg_s2, tilt.max_acceleration_deg_s2])
    too_fast = (np.abs(np.diff(angles, axis=0)) / STEP_S / speeds).max() / EFFORT
    too_hard = (np.abs(np.diff(angles, 2, axis=0)) / STEP_S**2 / accelerations).max() / EFFORT
    unhurried = 1 / max(too_fast / LEISURELY, too_hard / LEISURELY**2, 1.0)
    size = min(fits, max(unhurried, LEAST_SIZE, LEAST_REACH_RAD / reach.max()))
    slowed = max(1.0, size * too_fast, math.sqrt(size * too_hard))

    steps = math.ceil((len(angles) - 1) * slowed)
    states = np.pad(size * resampled(angles, steps + 1), ((0, 0), (0, 1)))
    warnings = []
    if np.ptp(shown[:, 2]) > 0.5 * np.ptp(shown[:, :2], axis=0).max():
        warnings.append("the head cannot roll, which is much of this gesture")
    if fits < LEAST_SIZE:
        warnings.append(f"the head has room for {fits:.0%} of its size with the face in view")
    if slowed > NOTICEABLY_SLOWER:
        warnings.append(f"the head needs {slowed:.1f} times as long")
    return Performance(Track.evenly(states, steps * STEP_S), size, slowed, tuple(warnings))


def _eased(angles: Floats, duration_s: float) -> Floats:
    """At ``STEP_S``, from rest to rest, and without the jitter that a motor should not follow."""
    even = resampled(angles, max(round(duration_s / STEP_S), 2) + 1)
    half = round(3 * SMOOTHING_S / STEP_S)
    bell = np.hanning(2 * half + 1) ** 2
    padded = np.pad(even, ((2 * half, 2 * half), (0, 0)), "edge")
    return np.column_stack([np.convolve(x, bell / bell.sum(), "valid") for x in padded.T])
