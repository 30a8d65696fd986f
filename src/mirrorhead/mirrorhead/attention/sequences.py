"""A sequence of looks: watched, split at its rests, remembered, and repeated in order."""

from collections.abc import Callable, Sequence
from itertools import groupby
from statistics import mode

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from mirrorhead.attention.activity import Activity, Script
from mirrorhead.attention.body import Body
from mirrorhead.attention.directing import look_at
from mirrorhead.attention.reading import Belief
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.attention.watching import Watcher
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.remembered import Remembered
from mirrorhead.files.stored import Stored, checked_name
from mirrorhead.imitation.segmentation import find_rests

FILE_NAME = "sequences.json"

REST_RADIUS_RAD = np.radians(4)
MIN_REST_S = 0.4
CLOSING_GAZE_S = 1.5
SEGMENT_EVERY_S = 0.5
FIRST_LOOK_TIMEOUT_S = 30.0
MAX_LENGTH_S = 120.0
DWELL_RANGE_S = (0.8, 5.0)


class SequenceLook(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    target: str
    point: tuple[float, float, float]
    duration_s: float


class Sequences(Stored):
    KIND = "sequences"

    looks: dict[str, list[SequenceLook]] = Field(default={})

    def describe(self) -> str:
        return ", ".join(f"{name} ({len(looks)} looks)" for name, looks in self.looks.items())


def split_into_looks(beliefs: Sequence[Belief]) -> list[SequenceLook]:
    """The rests of a demonstration, those on the robot included. Closed eyes look at nothing."""
    beliefs = [belief for belief in beliefs if belief.eyes_open]
    times = np.array([belief.head.time_s for belief in beliefs])
    gazes = np.reshape([belief.head.gaze for belief in beliefs], (-1, 2))
    rests = []
    for rest in find_rests(times, gazes, radius=REST_RADIUS_RAD, min_duration_s=MIN_REST_S):
        first, last = np.searchsorted(times, [rest.start_s, rest.end_s])
        during = beliefs[first : last + 1]
        goal = mode(belief.goal for belief in during)
        x, y, z = np.median([belief.point for belief in during if belief.goal == goal], axis=0)
        rests.append(
            SequenceLook(target=goal, point=(x, y, z), duration_s=rest.end_s - rest.start_s)
        )
    looks = []
    for target, run in groupby(rests, lambda look: look.target):
        parts = list(run)
        whole = parts[0].model_copy(update={"duration_s": sum(p.duration_s for p in parts)})
        looks += parts if target == ELSEWHERE else [whole]
    return looks


class Imitation(Activity):
    """Watches a sequence, or recalls the one stored as ``name``, and then repeats it.

    A target that has moved since is looked at where it is now.
    """

    def __init__(
        self,
        body: Body,
        watcher: Watcher,
        scene: Callable[[], Scene],
        memory: Remembered[Sequences],
        *,
        name: str = "",
        recall: bool = False,
    ) -> None:
        super().__init__(body)
        self._watcher, self._scene, self._memory = watcher, scene, memory
        self._name = name and checked_name(name)
        self._beliefs: list[Belief] = []
        self.looks: list[SequenceLook] = []
        self.replaying = recall
        memory.refresh()
        if recall:
            if name not in memory.value.looks:
                known = memory.problem or f"there are: {', '.join(memory.value.looks) or 'none'}"
                raise MirrorheadError(f"no sequence is remembered as {name!r}; {known}")
            self.looks = memory.value.looks[name]
        elif name:
            memory.require_thawed()

    @property
    def targets(self) -> list[str]:
        return [look.target for look in self.looks]

    def see(self, belief: Belief) -> None:
        newer = not self._beliefs or belief.head.time_s > self._beliefs[-1].head.time_s
        if newer and not self.replaying:
            self._beliefs.append(belief)

    def script(self) -> Script:
        if not self.replaying:
            yield from self._watch()
            self._remember()
        self.replaying = True
        for look in self.looks:
            self._point_of(look)  # A missing target stops it before the first move.
        for look in self.looks:
            dwell_s = float(np.clip(look.duration_s, *DWELL_RANGE_S))
            yield from look_at(self, look.target, np.array(self._point_of(look)), dwell_s)

    def _watch(self) -> Script:
        start_s = self.time_s
        while self.time_s - start_s < (MAX_LENGTH_S if self.looks else FIRST_LOOK_TIMEOUT_S):
            due_s = self.time_s + SEGMENT_EVERY_S
            while self.time_s < due_s:
                yield self._watcher.aim()
            rests = split_into_looks(self._beliefs)
            self.looks = [look for look in rests if look.target != ROBOT]
            if self.looks and rests[-1].target == ROBOT and rests[-1].duration_s >= CLOSING_GAZE_S:
                return
        if not self.looks:
            missing = "no look at anything" if self._beliefs else "no face"
            raise MirrorheadError(f"saw {missing} in {FIRST_LOOK_TIMEOUT_S:g} s")

    def _remember(self) -> None:
        if self._name:
            self._memory.refresh()
            looks = self._memory.value.looks | {self._name: self.looks}
            self._memory.keep(Sequences(looks=looks))

    def _point_of(self, look: SequenceLook) -> tuple[float, float, float]:
        if look.target == ELSEWHERE:
            return look.point
        self._scene().require(look.target)
        return self._scene().targets[look.target].position
