"""The YAML file that describes one head: its back end, joints, geometry and cameras."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, field_validator, model_validator

from mirrorhead.errors import MirrorheadError
from mirrorhead.files.stored import checked_name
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
    """Angles are REP-103's: angle = ``sign`` x the device's own angle + ``offset_deg``."""

    name: str = Field(min_length=1)
    min_deg: Degrees
    max_deg: Degrees
    max_speed_deg_s: float = Field(gt=0)
    max_acceleration_deg_s2: float = Field(gt=0)
    sign: int = 1
    offset_deg: Degrees = 0.0
    park_deg: Degrees = 0.0

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if self.min_deg >= self.max_deg:
            raise ValueError(f"min_deg ({self.min_deg:g}) must be below max_deg ({self.max_deg:g})")
        if self.sign not in (1, -1):
            raise ValueError(f"sign must be 1 or -1, got {self.sign}")
        return self

    def clamp(self, angle_rad: float) -> float:
        return min(max(angle_rad, math.radians(self.min_deg)), math.radians(self.max_deg))

    def to_device(self, angle_rad: float) -> float:
        return self.sign * (angle_rad - math.radians(self.offset_deg))

    def from_device(self, angle_rad: float) -> float:
        return self.sign * angle_rad + math.radians(self.offset_deg)


class CameraMount(Section):
    """A camera's body frame: in the tilt link if on the head, in ``base_link`` if fixed."""

    mount: Literal["head", "fixed"] = "head"
    position: tuple[Metres, Metres, Metres]
    rpy_deg: tuple[Degrees, Degrees, Degrees] = (0.0, 0.0, 0.0)
    hfov_deg: float = Field(default=70.0, gt=10, lt=170)
    latency_s: float = Field(default=0.0, ge=0, le=1)
    camera_info: str = ""  # A camera_info YAML file, relative to the head's file.

    def lens_file(self, head_file: Path) -> Path | None:
        given = Path(self.camera_info).expanduser()
        return head_file.resolve().parent / given if self.camera_info else None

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
    verge: Joint | None = None
    tilt_axis_height_m: Metres
    cameras: Cameras

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        try:
            return checked_name(name)
        except MirrorheadError as error:
            raise ValueError(str(error)) from error

    @model_validator(mode="after")
    def _check_joint_names(self) -> Self:
        if len({joint.name for joint in self.joints}) < len(self.joints):
            raise ValueError("two joints have the same name")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        return load_yaml(path, cls)

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Pan, tilt and, where the head has it, verge."""
        return (self.pan, self.tilt, self.verge) if self.verge else (self.pan, self.tilt)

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
