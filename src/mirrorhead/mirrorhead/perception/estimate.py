"""What perception tells the rest of the stack about one face at one instant."""

from dataclasses import dataclass

from mirrorhead.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class HeadEstimate:
    """In ``base_link``, with angles in radians as ``mirrorhead.geometry.facing`` defines them."""

    time_s: float
    face: int
    instructor: bool
    position: Floats  # (3,) between the eyes
    position_covariance: Floats  # (3, 3)
    angles: Floats  # (3,) yaw, pitch and roll of the skull
    angle_covariance: Floats  # (3, 3)
    gaze: Floats  # (2,) yaw and pitch of the line to what is looked at
    gaze_covariance: Floats  # (2, 2), the calibration's uncertainty included
    eyes_open: float  # a probability
    gain_sd: float = 0.17  # of the size of a new look away from the camera, as a share of it
