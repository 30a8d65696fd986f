"""What can be looked at, and where a line of sight ends if it meets none of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import yaml
from pydantic import ValidationError

from mirrorhead.arrays import Floats
from mirrorhead.attention.scene_file import SceneFile, Target
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.atomic import write_text

DEFAULT_RANGE_M = 2.0
MAX_SURFACE_RANGE_M = 3.0


@dataclass(frozen=True)
class Scene:
    """An edit returns a new scene, or raises MirrorheadError."""

    targets: Mapping[str, Target] = field(default_factory=dict)
    surface_heights: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.of(SceneFile.load(path))

    @classmethod
    def of(cls, file: SceneFile) -> Self:
        return cls(file.targets, {name: s.height for name, s in file.surfaces.items()})

    def save(self, path: Path) -> None:
        content = {
            "targets": {name: t.model_dump(mode="json") for name, t in self.targets.items()},
            "surfaces": {name: {"height": z} for name, z in self.surface_heights.items()},
        }
        text = yaml.safe_dump(content, default_flow_style=None, sort_keys=False, allow_unicode=True)
        write_text(path, text)

    @property
    def positions(self) -> Floats:
        return np.array([target.position for target in self.targets.values()]).reshape(-1, 3)

    def add(self, name: str, position: Sequence[float], saliency: float = 1.0) -> Self:
        if name in self.targets:
            raise MirrorheadError(f"the scene already has {name!r}; move it or remove it")
        return self._with(name, position, saliency)

    def move(self, name: str, position: Sequence[float], saliency: float | None = None) -> Self:
        self.require(name)
        return self._with(name, position, saliency or self.targets[name].saliency)

    def remove(self, name: str) -> Self:
        self.require(name)
        return replace(self, targets={n: t for n, t in self.targets.items() if n != name})

    def require(self, name: str) -> None:
        if name not in self.targets:
            known = ", ".join(self.targets) or "no targets"
            raise MirrorheadError(f"the scene has no {name!r}; it has {known}")

    def end_of_ray(self, origin: Floats, direction: Floats) -> Floats:
        """Where a unit ray meets the nearest surface, or else a default range along it."""
        rise = float(direction[2]) or 1e-12
        ranges = [(height - origin[2]) / rise for height in self.surface_heights.values()]
        hits = [distance for distance in ranges if 0 < distance <= MAX_SURFACE_RANGE_M]
        return origin + min(hits, default=DEFAULT_RANGE_M) * direction

    def _with(self, name: str, position: Sequence[float], saliency: float) -> Self:
        target = {"position": tuple(position), "saliency": saliency}
        try:
            checked = SceneFile.model_validate({"targets": {**self.targets, name: target}})
        except ValidationError as error:
            first = error.errors()[0]
            cause = first.get("ctx", {}).get("error")
            raise MirrorheadError(
                str(cause or f"{first['loc'][2]} of {name!r}: {first['msg']}, got {first['input']}")
            ) from error
        return replace(self, targets=checked.targets)
