"""The simulator's part of a scene file: who the instructor is and how they behave."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from mirrorhead.attention.scene_file import SceneFile
from mirrorhead.files.yaml_file import Section
from mirrorhead.heads.description import Metres

Probability = Annotated[float, Field(ge=0, le=1)]
Share = Annotated[float, Field(ge=0.1, le=1.2)]
Channel = Annotated[int, Field(ge=0, le=255)]

DISTANCES_M = (0.3, 4.0)


class InstructorOptions(Section):
    position: tuple[Metres, Metres, Metres] = (1.0, 0.0, 0.40)
    head_share: tuple[Share, Share] = (0.6, 0.9)
    head_share_sd: float = Field(default=0.03, ge=0, le=0.3)
    aim_sd_deg: float = Field(default=1.5, ge=0, le=10)
    sway_deg: float = Field(default=0.7, ge=0, le=10)
    blinks_per_minute: float = Field(default=12, ge=0, le=60)
    skin_rgb: tuple[Channel, Channel, Channel] = (214, 165, 138)
    preferences: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    changes_of_mind: Probability = 0.0
    unlisted_looks: Probability = 0.0
    closed_eyes: Probability = 0.0

    @field_validator("head_share", mode="before")
    @classmethod
    def _one_share_is_a_range(cls, given: Any) -> Any:
        return given if isinstance(given, list | tuple) else (given, given)

    @field_validator("position")
    @classmethod
    def _check_distance(cls, position: tuple[float, float, float]) -> tuple[float, float, float]:
        nearest, farthest = DISTANCES_M
        if not nearest <= position[0] <= farthest:
            raise ValueError(f"x should be {nearest} to {farthest} m, in front of the robot")
        return position


class SimulatedScene(SceneFile):
    instructor: InstructorOptions = InstructorOptions()

    @model_validator(mode="after")
    def _check_preferences(self) -> Self:
        if not self.targets:
            raise ValueError("the simulated instructor needs at least one entry under `targets`")
        if unknown := set(self.instructor.preferences) - set(self.targets):
            raise ValueError(
                f"instructor.preferences names no target: {', '.join(sorted(unknown))}"
            )
        if not any(self.instructor.preferences.get(name, 1) for name in self.targets):
            raise ValueError("instructor.preferences are all zero")
        return self

    @property
    def table_height_m(self) -> float:
        return min((surface.height for surface in self.surfaces.values()), default=0.0)
