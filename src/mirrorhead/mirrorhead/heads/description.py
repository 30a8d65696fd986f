"""The YAML file that describes one head: its back end, joints, geometry and cameras."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from mirrorhead.files.yaml_file import Section, load_yaml
from mirrorhead.geometry.kinematics import HeadKinematics, Pose
from mirrorhead.geometry.rotations import rotation_from_angles

Degrees = Annotated[float, Field(ge=-360, le=360)]
Metres = Annotated[float, Field(ge=-20, le=20)]


class Backend(Section):
    """Keys other than ``type`` belong to that back end, which checks them."""

    model_config = ConfigDict(extra="allow")

    type: str


class Joint(Section):
    name: str
    min_deg: Degrees
    max_deg: Degrees
    max_speed_deg_s: float = Field(gt=0)
    max_acceleration_deg_s2: float = Field(gt=0)

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.min_deg >= self.max_deg:
            raise ValueError(f"min_deg ({self.min_deg:g}) must be below max_deg ({self.max_deg:g})")
        return self


class CameraMount(Section):
    """A camera's body frame: in the tilt link if on the head, in ``base_link`` if fixed."""

    mount: Literal["head", "fixed"] = "head"
    position: tuple[Metres, Metres, Metres]
    rpy_deg: tuple[Degrees, Degrees, Degrees] = (0.0, 0.0, 0.0)
    hfov_deg: float = Field(default=70.0, gt=10, lt=170)
    latency_s: float = Field(default=0.0, ge=0, le=1)

    @property
    def pose(self) -> Pose:
        roll, pitch, yaw = np.radians(self.rpy_deg)
        return Pose(np.array(self.position), rotation_from_angles(yaw, pitch, roll))


class Cameras(Section):
    left: CameraMount
    right: CameraMount | None = None


class HeadDescription(Section):
    name: str
    backend: Backend
    pan: Joint
    tilt: Joint
    tilt_axis_height_m: Metres
    cameras: Cameras

    @classmethod
    def load(cls, path: Path) -> Self:
        return load_yaml(path, cls)

    @property
    def joint_names(self) -> tuple[str, str]:
        return self.pan.name, self.tilt.name

    @property
    def kinematics(self) -> HeadKinematics:
        return HeadKinematics(
            tilt_axis_height_m=self.tilt_axis_height_m,
            camera=self.cameras.left.pose,
            camera_on_head=self.cameras.left.mount == "head",
        )
