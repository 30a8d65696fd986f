"""Places a target on the head's line of sight, and finds targets that would be confused."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ConfigDict

from mirrorhead.arrays import Floats
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ROBOT, Metres, SceneFile, Target
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.yaml_edit import Name, with_values
from mirrorhead.files.yaml_file import Section, load_yaml
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.heads.description import HeadDescription

# At this slope, one degree of aim moves the point by a fifth of its distance.
MIN_SLOPE_RAD = math.radians(5)


@dataclass(frozen=True)
class ClosePair:
    first: str
    second: str
    angle_rad: float


class _Instructor(Section):
    model_config = ConfigDict(extra="ignore")

    position: tuple[Metres, Metres, Metres] | None = None


class _SceneWithInstructor(SceneFile):
    instructor: _Instructor = _Instructor()


def instructor_position(scene_file: Path) -> tuple[float, float, float] | None:
    return load_yaml(scene_file, _SceneWithInstructor).instructor.position


def surface_height(surfaces: Mapping[str, float], name_or_height: str) -> float:
    if name_or_height in surfaces:
        return surfaces[name_or_height]
    try:
        return float(name_or_height)
    except ValueError:
        known = ", ".join(surfaces) or "none"
        raise MirrorheadError(
            f"{name_or_height!r} is neither a height in metres nor a surface; the scene has {known}"
        ) from None


def point_on_surface(sight: Pose, height_m: float) -> Floats:
    axis, rise = sight.rotation[:, 0], height_m - sight.position[2]
    if not axis[2] * np.sign(rise) > 0:
        raise MirrorheadError(
            f"the line of sight never reaches z = {height_m:g} m: aim again, or give a distance"
        )
    if abs(axis[2]) < math.sin(MIN_SLOPE_RAD):
        raise MirrorheadError("the line of sight only grazes that surface: give a distance")
    return sight.position + rise / axis[2] * axis


def scene_text_with(path: Path, name: str, target: Target) -> str:
    """The scene file's text with one more target."""
    if path.exists():
        Scene.load(path).add(name, target.position)
    entry = target.model_dump(mode="json", exclude_defaults=True)
    return with_values(path, ("targets",), {Name(name): entry})


def close_pairs(scene: Scene, eyes: Floats, robot: Floats, limit_rad: float) -> list[ClosePair]:
    """Pairs that lie within ``limit_rad`` as the instructor sees them, closest first."""
    names = [*scene.targets, ROBOT]
    rays = np.vstack([scene.positions, robot]) - eyes
    rays /= np.maximum(np.linalg.norm(rays, axis=1, keepdims=True), 1e-9)
    angles = np.arccos(np.clip(rays @ rays.T, -1, 1))
    close = np.argwhere(np.triu(angles < limit_rad, 1))
    pairs = [ClosePair(names[i], names[j], float(angles[i, j])) for i, j in close]
    return sorted(pairs, key=lambda pair: pair.angle_rad)


def out_of_reach(scene: Scene, head: HeadDescription) -> list[str]:
    def is_reached(point: Floats) -> bool:
        pan, tilt = head.kinematics.aim_at(point)
        return bool(head.pan.clamp(pan) == pan and head.tilt.clamp(tilt) == tilt)

    return [
        name for name, p in zip(scene.targets, scene.positions, strict=True) if not is_reached(p)
    ]
