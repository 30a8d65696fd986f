"""The camera_info YAML file that ROS camera drivers and calibration tools share."""

from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import yaml
from pydantic import ConfigDict, Field, field_validator, model_validator

from mirrorhead.arrays import Floats
from mirrorhead.files.atomic import write_text
from mirrorhead.files.yaml_file import Section, load_yaml
from mirrorhead.geometry.camera import CameraModel

DISTORTION_TERMS = {"plumb_bob": (4, 5), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}


class Matrix(Section):
    model_config = ConfigDict(extra="ignore")

    rows: int = Field(ge=1)
    cols: int = Field(ge=1)
    data: tuple[float, ...]

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if len(self.data) != self.rows * self.cols:
            raise ValueError(f"{self.rows} x {self.cols} does not fit {len(self.data)} numbers")
        return self

    @classmethod
    def of(cls, array: Floats) -> Self:
        rows, cols = array.shape
        return cls(rows=rows, cols=cols, data=tuple(array.round(6).ravel().tolist()))


class CameraFile(Section):
    model_config = ConfigDict(extra="ignore")  # Tools add keys of their own.

    image_width: int = Field(gt=0)
    image_height: int = Field(gt=0)
    camera_name: str = ""
    camera_matrix: Matrix
    distortion_model: Literal["plumb_bob", "rational_polynomial", "equidistant"] = "plumb_bob"
    distortion_coefficients: Matrix
    rectification_matrix: Matrix = Matrix.of(np.eye(3))
    projection_matrix: Matrix | None = None

    @model_validator(mode="before")
    @classmethod
    def _other_spellings(cls, given: Any) -> Any:
        """Some versions of the ROS calibrator write `camera_model`, or `fisheye`."""
        if not isinstance(given, dict):
            return given
        fields = {str(key).lower(): value for key, value in given.items()}
        name = fields.get("distortion_model") or fields.get("camera_model")
        name = str(name).strip().lower().replace("fisheye", "equidistant") if name else None
        return fields | {"distortion_model": name} if name else fields

    @field_validator("camera_matrix")
    @classmethod
    def _check_lens(cls, matrix: Matrix) -> Matrix:
        k = matrix.data
        if len(k) != 9 or min(k[0], k[4]) <= 0 or k[6:] != (0, 0, 1):
            raise ValueError("should be [fx, 0, cx, 0, fy, cy, 0, 0, 1], with fx and fy above 0")
        return matrix

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        sizes = {
            "distortion_coefficients": DISTORTION_TERMS[self.distortion_model],
            "rectification_matrix": (9,),
            "projection_matrix": (12,),
        }
        for name, allowed in sizes.items():
            if (matrix := getattr(self, name)) and len(matrix.data) not in allowed:
                wanted = " or ".join(map(str, allowed))
                raise ValueError(f"{name} should hold {wanted} numbers, not {len(matrix.data)}")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        return load_yaml(path, cls)

    @classmethod
    def of(cls, lens: CameraModel, name: str) -> Self:
        """For a lens with up to five terms of distortion."""
        terms = [*lens.distortion, *[0.0] * (5 - len(lens.distortion))]
        return cls(
            image_width=lens.width,
            image_height=lens.height,
            camera_name=name,
            camera_matrix=Matrix.of(lens.matrix),
            distortion_coefficients=Matrix.of(np.array([terms])),
            projection_matrix=Matrix.of(np.column_stack([lens.matrix, np.zeros(3)])),
        )

    def save(self, path: Path) -> None:
        content = self.model_dump(mode="json", exclude_none=True)
        write_text(path, yaml.safe_dump(content, default_flow_style=None, sort_keys=False))

    @property
    def lens(self) -> CameraModel:
        fx, _, cx, _, fy, cy = self.camera_matrix.data[:6]
        return CameraModel(
            width=self.image_width,
            height=self.image_height,
            fx=fx,
            fy=fy,
            cx=cx,
            cy=cy,
            distortion=self.distortion_coefficients.data,
            fisheye=self.distortion_model == "equidistant",
        )
