"""What an instructor tends to look at, and the prior over goals that follows from it."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field

from mirrorhead.attention.scene_file import ELSEWHERE, MAX_TARGETS, ROBOT
from mirrorhead.files.stored import Stored
from mirrorhead.imitation.intent import goal_prior

FILE_NAME = "preferences.json"

ROBOT_SHARE = 0.4
ELSEWHERE_SHARE = 0.15  # of the other looks, until this instructor shows otherwise
# Old looks fade, so that a habit can change and never outweighs what is seen.
LOOKS_REMEMBERED = 100


class Preferences(Stored):
    KIND = "preferences"

    looks: dict[str, Annotated[float, Field(ge=0, le=LOOKS_REMEMBERED)]] = Field(default={})

    def after_look_at(self, goal: str) -> Self:
        kept = 1 - 1 / LOOKS_REMEMBERED
        looks = {name: kept * count for name, count in self.looks.items()}
        looks[goal] = min(looks.get(goal, 0.0) + 1, LOOKS_REMEMBERED)
        most = sorted(looks.items(), key=lambda item: -item[1])[: 2 * MAX_TARGETS]
        return type(self)(looks=dict(most))

    def describe(self) -> str:
        total = sum(self.looks.values()) or 1.0
        most = sorted(self.looks.items(), key=lambda item: -item[1])[:6]
        return ", ".join(f"{name} {count / total:.0%}" for name, count in most)

    def prior(self, saliency: Mapping[str, float]) -> dict[str, float]:
        """P(goal) for the targets in ``saliency``, then ROBOT, then ELSEWHERE."""
        unlisted = sum(saliency.values()) * ELSEWHERE_SHARE / (1 - ELSEWHERE_SHARE) or 1.0
        shares = goal_prior({**saliency, ELSEWHERE: unlisted}, self.looks)
        away = {goal: (1 - ROBOT_SHARE) * share for goal, share in shares.items()}
        elsewhere = away.pop(ELSEWHERE)
        return away | {ROBOT: ROBOT_SHARE, ELSEWHERE: elsewhere}
