"""What one image says about one face, before any filtering."""

from dataclasses import dataclass, field

import numpy as np

from mirrorhead.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class FaceObservation:
    """In the camera's body frame, with angles as ``mirrorhead.geometry.facing`` defines them."""

    face: int
    position: Floats  # (3,) between the eyes
    range_error: float  # standard deviation of the range, as a share of it
    angles: Floats  # (3,) the most likely yaw, pitch and roll
    angle_sd: Floats  # (2,) of yaw and pitch
    box: Floats  # (4,) left, top, right and bottom, in pixels
    eyes_open: float = 0.5
    # Over offsets from the most likely yaw and pitch (see likelihood.py); None if Gaussian.
    likelihood: Floats | None = None
    gaze_cues: Floats = field(default_factory=lambda: np.zeros(0))
    landmarks: Floats = field(default_factory=lambda: np.zeros((0, 2)))  # in pixels
