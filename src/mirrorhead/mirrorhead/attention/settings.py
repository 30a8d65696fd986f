"""What a user can choose and tune in the planner."""

from dataclasses import dataclass

MODES = ("follow", "mirror", "perform", "linear", "directed", "idle")


@dataclass(frozen=True, kw_only=True)
class Settings:
    threshold: float = 0.9
    dwell_s: float = 0.8
    wait_for_rest: bool = False
    mirrored: bool = True
    # Shon et al.'s linear map from the instructor's yaw and pitch to the robot's pan and tilt.
    pan_gain: float = -1.0
    tilt_gain: float = 1.0
    pan_offset_deg: float = 0.0
    tilt_offset_deg: float = 0.0
