"""What one image says about one face, before any filtering."""

import math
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
    # The irises' offset (right, down) in metres, and the trust in it from 0 to 1; or empty.
    gaze_cues: Floats = field(default_factory=lambda: np.zeros(0))
    landmarks: Floats = field(default_factory=lambda: np.zeros((0, 2)))  # in pixels

    def is_sound(self) -> bool:
        """Whether it can be filtered: any node may publish faces."""
        numbers = [
            *self.angles.tolist(),
            *self.gaze_cues.tolist(),
            self.range_error,
            self.eyes_open,
        ]
        return (
            all(abs(number) < 7 for number in numbers)
            and all(1e-4 < sd < 7 for sd in self.angle_sd.tolist())
            and 0.01 < math.hypot(*self.position.tolist()) < 100
            and (
                self.likelihood is None
                or (self.likelihood.min() >= 0 and 0 < self.likelihood.max() <= 1.001)
            )
        )
