"""What a camera calibration found, and how it enters the head's file."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from mirrorhead.errors import MirrorheadError
from mirrorhead.files.atomic import replacing, write_text
from mirrorhead.files.yaml_edit import with_values
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.camera_file import CameraFile
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.geometry.rotations import angle_between

MAX_ERROR_RAD = math.radians(0.15)


@dataclass(frozen=True, kw_only=True)
class CameraCalibration:
    """``mount`` is in the tilt link, or in ``base_link`` for a fixed camera."""

    lens: CameraModel
    mount: Pose
    views: int
    error_px: float
    joint_error_rad: float = 0.0

    @property
    def hfov_deg(self) -> float:
        edges = np.array([(-0.5, self.lens.cy), (self.lens.width - 0.5, self.lens.cy)])
        return math.degrees(angle_between(*self.lens.rays(edges)))

    @property
    def settings(self) -> dict[str, object]:
        """As the head's file has them."""
        rpy_deg = Rotation.from_matrix(self.mount.rotation).as_euler("xyz", degrees=True)
        return {
            "position": (self.mount.position.round(4) + 0.0).tolist(),
            "rpy_deg": (rpy_deg.round(2) + 0.0).tolist(),
            "hfov_deg": round(self.hfov_deg, 1),
        }

    def check_sharpness(self) -> None:
        if not self.error_px <= MAX_ERROR_RAD * self.lens.fx:
            raise MirrorheadError(
                f"the corners miss the best fit by {self.error_px:.1f} pixels: "
                "keep the board flat and still, and switch off autofocus"
            )

    def save(self, head_file: Path, side: str) -> list[Path]:
        """Write the lens beside the head's file, and edit that. Returns the files, copies last."""
        lens_file = head_file.with_name(f"{head_file.stem}.{side}_camera.yaml")
        text = with_values(
            head_file, ("cameras", side), self.settings | {"camera_info": lens_file.name}
        )
        copies = [_keep_copy(path) for path in (head_file, lens_file) if path.exists()]
        CameraFile.of(self.lens, side).save(lens_file)
        write_text(head_file, text)
        return [head_file, lens_file, *copies]


def _keep_copy(path: Path) -> Path:
    number = 1
    while (copy := path.with_name(f"{path.name}.{number}.bak")).exists():
        number += 1
    with replacing(copy) as scratch:
        scratch.write_bytes(path.read_bytes())
    return copy
