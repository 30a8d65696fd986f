"""Watches one live stream of states: recognises goals in it, and takes lessons from it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.errors import MirrorheadError
from mirrorhead.files.remembered import Remembered
from mirrorhead.files.stored import checked_name
from mirrorhead.goals.calibration import Calibration
from mirrorhead.goals.lesson import Lesson
from mirrorhead.goals.metric import Metric
from mirrorhead.goals.recognition import Recognizer
from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.stream import GoalStream, Reading


class GoalWatcher:
    """Only ``learned`` is slow. It changes nothing, so another thread may run it meanwhile."""

    def __init__(
        self, memory: Remembered[Repertoire], *, rest_radius: float | None, gestures: bool
    ) -> None:
        self.memory, self.gestures = memory, gestures
        self.lesson: Lesson | None = None
        self._rest_radius = rest_radius
        self._features: tuple[str, ...] = ()
        self._adopt()

    @staticmethod
    def warm_up(repertoire: Repertoire) -> None:
        """Run all compiled code once, so that no later call has to wait for the compiler."""
        track = repertoire.generate(repertoire.goals[0])
        metric = Metric.fit([track])
        Calibration.fit([[metric.ticks(track)] * 2], metric)
        GoalStream(repertoire.expectations).update(0.0, track.states[0])

    @property
    def repertoire(self) -> Repertoire:
        return self.memory.value

    def in_order(self, state: Mapping[str, float]) -> list[float]:
        """The values of the features that the goals were taught with."""
        if not (self.repertoire.taught or (self.lesson and self._features)):
            self._features = tuple(state)
        if missing := [name for name in self._features if name not in state]:
            raise MirrorheadError(f"the goals need {', '.join(missing)}, which it does not hold")
        return [state[name] for name in self._features]

    def observe(self, time_s: float, state: ArrayLike | None) -> Reading | None:
        """None while no goal is known. A demonstration is never reported as recognised."""
        watching = self.lesson and not self.lesson.complete
        if self.lesson and watching and state is not None:
            self.lesson.add(time_s, state)
        reading = self._stream.update(time_s, state) if self._stream else None
        return replace(reading, recognized=None) if reading and watching else reading

    def interrupt(self) -> None:
        """The states that follow are another person's."""
        if self._stream:
            self._stream.reset()

    def refresh(self) -> None:
        if self.memory.refresh():
            self._adopt()

    def forget(self, goal: str) -> None:
        self._require_no_lesson()
        self.keep(self.repertoire.forget(goal))

    def keep(self, repertoire: Repertoire) -> None:
        try:
            self.memory.keep(repertoire)
        finally:
            self._adopt()

    @contextmanager
    def teaching(self, goal: str, demonstrations: int) -> Iterator[Lesson]:
        self._require_no_lesson()
        self.memory.require_thawed()
        self.lesson = Lesson(
            checked_name(goal),
            demonstrations,
            rest_radius=self._rest_radius,
            round_trips=self.gestures,
        )
        try:
            yield self.lesson
        finally:
            self.lesson = None

    def learned(self, lesson: Lesson) -> tuple[Repertoire, list[str]]:
        """The repertoire with the lesson's goal, and warnings of goals that look like it."""
        old = self.repertoire
        base = old if old.taught or old.preset else Repertoire(features=self._features)
        new = base.teach(lesson.goal, lesson.demonstrations)
        recognizer = Recognizer(new.expectations)
        shares = np.mean([recognizer.read(shown).given_known for shown in lesson.demonstrations], 0)
        return new, [
            f"it is easily mistaken for {name}"
            for name, share in zip(new.goals, shares, strict=True)
            if name != lesson.goal and share > 0.15
        ]

    def _require_no_lesson(self) -> None:
        if self.lesson:
            raise MirrorheadError(f"{self.lesson.goal} is being taught; wait, or cancel that")

    def _adopt(self) -> None:
        known = self.repertoire
        self._stream = GoalStream(known.expectations) if known.taught else None
        self._features = known.features if known.taught else self._features
