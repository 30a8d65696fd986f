"""The study file, and the order of trials that its seed fixes for each participant."""

import itertools
import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from mirrorhead.errors import MirrorheadError
from mirrorhead.files.yaml_file import Section, load_yaml

MAX_TRIALS = 10_000

T = TypeVar("T")
_AnyCase = BeforeValidator(
    lambda word: str(word).strip().lower().replace(" ", "_").replace("-", "_")
)
Names = Annotated[tuple[str, ...], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]
Duration = Annotated[float, Field(ge=0.5, le=36_000)]


class Condition(Section):
    policy: Annotated[Literal["follow", "ignore", "wrong", "yoked", "lead"], _AnyCase] = "follow"
    delay_s: float = Field(default=0.0, ge=0, le=60)
    dwell_s: float = Field(default=1.0, ge=0.1, le=60)
    check_back: bool = True
    recording: Path | None = None
    from_condition: str | None = None

    @model_validator(mode="after")
    def _refuse_what_has_no_effect(self) -> Self:
        timing, yoking = {"delay_s", "dwell_s", "check_back"}, {"recording", "from_condition"}
        allowed = {"yoked": yoking, "ignore": set()}.get(self.policy, timing)
        if idle := sorted(self.model_fields_set - allowed - {"policy"}):
            raise ValueError(f"{idle[0]} has no effect under the policy {self.policy}")
        return self


class TrialGroup(Section):
    """Every condition with every target, ``repeat`` times."""

    condition: Names = Field(min_length=1)
    target: Names = Field(default=("",), min_length=1)
    repeat: int = Field(default=1, ge=1, le=MAX_TRIALS)
    duration_s: Duration | None = None


@dataclass(frozen=True)
class Trial:
    """``target`` is what the robot leads to, or else what the participant is asked to look at."""

    number: int
    condition: str
    target: str
    duration_s: float


class Study(Section):
    seed: int = Field(default=0, ge=0, le=2**32)
    order: Annotated[Literal["shuffled", "blocked", "listed"], _AnyCase] = "shuffled"
    begin_on: Annotated[Literal["mutual_gaze", "operator", "timer"], _AnyCase] = "mutual_gaze"
    duration_s: Duration = 6.0
    interval_s: float = Field(default=1.0, ge=0, le=3600)
    learn: bool = False
    lock_instructor: bool = True
    conditions: dict[str, Annotated[Condition, BeforeValidator(lambda x: x or {})]] = Field(
        min_length=1
    )
    trials: tuple[TrialGroup, ...] = Field(min_length=1)

    @field_validator("trials")
    @classmethod
    def _check_trials(cls, groups: Sequence[TrialGroup], info: ValidationInfo) -> Any:
        known = info.data.get("conditions", {})
        for name in (name for group in groups for name in group.condition):
            if known and name not in known:
                raise ValueError(f"{name!r} is no condition; there are {', '.join(known)}")
        count = sum(len(g.condition) * len(g.target) * g.repeat for g in groups)
        if count > MAX_TRIALS:
            raise ValueError(f"a study holds up to {MAX_TRIALS} trials, not {count}")
        return groups

    @classmethod
    def load(cls, path: Path) -> Self:
        return load_yaml(path, cls)

    def trials_for(self, participant: str) -> list[Trial]:
        rows = [
            (condition, target, group.duration_s or self.duration_s)
            for group in self.trials
            for _, condition, target in itertools.product(
                range(group.repeat), group.condition, group.target
            )
        ]
        chance = self.chance(participant, "order")
        if self.order != "listed":
            rows = shuffled(rows, chance)
        if self.order == "blocked":
            blocks = shuffled(list(self.conditions), chance)
            rows.sort(key=lambda row: blocks.index(row[0]))
        return [Trial(number, *row) for number, row in enumerate(rows, 1)]

    def chance(self, participant: str, purpose: object) -> random.Random:
        return random.Random(f"{self.seed}/{participant}/{purpose}")

    def check_scene(self, targets: Collection[str]) -> None:
        """Raise MirrorheadError unless every trial can be run among these targets."""
        for group in self.trials:
            if missing := [name for name in group.target if name and name not in targets]:
                raise MirrorheadError(
                    f"the study names the target {missing[0]!r}, and the scene has "
                    f"{', '.join(targets) or 'none'}"
                )
            for name in group.condition:
                needed = {"wrong": 2, "lead": 1}.get(self.conditions[name].policy, 0)
                if len(targets) < needed:
                    raise MirrorheadError(f"the condition {name!r} needs {needed} or more targets")


def shuffled(items: Sequence[T], chance: random.Random) -> list[T]:
    """Python keeps only ``random()`` the same from version to version, and not ``shuffle``."""
    return sorted(items, key=lambda _: chance.random())
