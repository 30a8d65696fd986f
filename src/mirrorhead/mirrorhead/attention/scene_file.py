"""The YAML file that lists what can be looked at."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field

from mirrorhead.files.yaml_file import Section, load_yaml

ROBOT = "robot"
ELSEWHERE = "elsewhere"

MAX_TARGETS = 500
MAX_NAME_LENGTH = 64
MAX_RANGE_M = 20.0

Metres = Annotated[float, Field(ge=-MAX_RANGE_M, le=MAX_RANGE_M)]


def _check_names(targets: dict[str, "Target"]) -> dict[str, "Target"]:
    if len(targets) > MAX_TARGETS:
        raise ValueError(f"a scene holds up to {MAX_TARGETS} targets, not {len(targets)}")
    for name in targets:
        if name.strip().lower() in (ROBOT, ELSEWHERE):
            raise ValueError(f"{name!r} is a reserved name; call that target something else")
        if len(name) > MAX_NAME_LENGTH or not (name.isprintable() and any(map(str.isalnum, name))):
            raise ValueError(f"{name!r:.80} cannot be a name: use 1 to {MAX_NAME_LENGTH} letters")
    return targets


class Target(Section):
    """A point of ``base_link``. Twice the saliency makes a look at it twice as likely."""

    position: tuple[Metres, Metres, Metres]
    saliency: float = Field(default=1.0, gt=0, le=1000)


class Surface(Section):
    """A horizontal plane, on which a look at no listed target can land."""

    height: Metres


class SceneFile(Section):
    targets: Annotated[dict[str, Target], AfterValidator(_check_names)] = Field(default={})
    surfaces: dict[str, Surface] = Field(default={}, max_length=20)
    instructor: Any = None  # Belongs to the simulator.

    @classmethod
    def load(cls, path: Path) -> Self:
        return load_yaml(path, cls)
