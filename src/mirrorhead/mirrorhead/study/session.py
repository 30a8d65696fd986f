"""What looks are coded from, whether it comes from a recording or from a video."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.attention.scene import Scene
from mirrorhead.geometry.kinematics import HeadKinematics
from mirrorhead.study.markers import Marker

# A row for each image. Where it shows no instructor, `face` is 0 and the rest means nothing.
FRAME = np.dtype(
    [
        ("time_s", "f8"),
        ("face", "u4"),
        ("position", "f4", 3),
        ("gaze", "f4", 2),
        ("gain_sd", "f4"),
        ("eyes_open", "f4"),
    ]
)
JOINTS = np.dtype([("time_s", "f8"), ("angles", "f4", 2)])

Table = np.ndarray[Any, Any]


@dataclass(kw_only=True)
class Session:
    """Times rise, and are ROS time, or the time since a video's first frame.

    Attributes:
        scenes: Each scene, after the time from which it holds.
        head: None where there is no robot.
        robot_eye: The point that a look at the robot, or at the camera, rests on.
        utc: Rows of a time and the Unix time at that moment; none if that is unknown.
        notes: What the user should know about the source.
    """

    frames: Table
    scenes: list[tuple[float, Scene]]
    joints: Table = field(default_factory=lambda: np.zeros(0, JOINTS))
    head: HeadKinematics | None = None
    robot_eye: Floats = field(default_factory=lambda: np.zeros(3))
    markers: list[Marker] = field(default_factory=list)
    participant: str = ""
    utc: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    provenance: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def span_s(self) -> tuple[float, float]:
        ends = [
            float(t["time_s"][i]) for t in (self.frames, self.joints) if len(t) for i in (0, -1)
        ]
        ends += [marker.time_s for marker in self.markers]
        return min(ends, default=0.0), max(ends, default=0.0)

    def scene_indices(self, times_s: Floats) -> Any:
        return np.searchsorted([since_s for since_s, _ in self.scenes[1:]], times_s, side="right")
