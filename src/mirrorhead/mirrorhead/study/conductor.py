"""Runs one participant through a study's trials. It is told the time, and owns no clock."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.errors import MirrorheadError
from mirrorhead.study import markers
from mirrorhead.study.design import Condition, Study, Trial, shuffled
from mirrorhead.study.markers import Marker, Point
from mirrorhead.study.policies import Following, Misleading, Order, Schedule, dwell_of, leading
from mirrorhead.study.yoking import Yoke

MUTUAL_GAZE_S = 0.3
# A blink or a few lost frames do not end mutual gaze.
NEWS_LASTS_S = 0.3
# The policy leaves an override alone for its dwell, and for this long to get there.
TRAVEL_S = 1.0

COMMANDS = ("status", "pause", "resume", "next", "look", "note", "stop")


class Conductor:
    """``step`` returns what has happened, and the caller carries out each look and override."""

    def __init__(
        self, study: Study, participant: str, scene: Scene, yokes: Mapping[int, Yoke]
    ) -> None:
        study.check_scene(scene.targets)
        for order in (order for yoke in yokes.values() for order in yoke.orders):
            if order.target not in (ROBOT, ELSEWHERE):
                scene.require(order.target)
        self.scene = scene
        self.finished = self.paused = False
        self._study, self._participant, self._yokes = study, participant, yokes
        self._coming = deque(study.trials_for(participant))
        self._count = len(self._coming)
        self._trial: Trial | None = None
        self._policy = Schedule()
        self._events: list[Marker] = []
        self._reading = ""
        self._time_s = self._end_s = self._ready_s = self._overridden_until_s = -math.inf
        self._mutual_since_s = self._mutual_s = -math.inf

    @property
    def description(self) -> str:
        if self.finished or not (trial := self._trial or (self._coming and self._coming[0])):
            return "finished"
        waiting = f"waiting for {self._study.begin_on.replace('_', ' ')} before"
        doing = "paused before" if self.paused else "running" if self._trial else waiting
        what = ", ".join(filter(None, (trial.condition, trial.target)))
        return f"{doing} trial {trial.number} of {self._count}: {what}"

    def see(self, time_s: float, target: str, point: Point) -> None:
        """The planner's reading of the image of ``time_s``; empty while it is unsure."""
        if target == ROBOT:
            if time_s - self._mutual_s > NEWS_LASTS_S:
                self._mutual_since_s = time_s
            self._mutual_s = time_s
            # A few bad frames must not make one look count as two.
            if time_s - self._mutual_since_s < MUTUAL_GAZE_S:
                return
        elif target:
            self._mutual_s = -math.inf
        if target and target != self._reading:
            self._reading = target
            if self._trial:
                self._mark(markers.RECOGNIZED, time_s=time_s, target=target, point=point)
                self._policy.notice(time_s, target, point, self.scene)

    def step(self, time_s: float) -> list[Marker]:
        self._keep_time(time_s)
        if self._trial and time_s >= self._end_s:
            self._end_trial(markers.COMPLETED)
        if not (self._trial or self.paused or self.finished) and time_s >= self._ready_s:
            if not self._coming:
                self._finish(markers.COMPLETED)
            elif self._may_begin():
                self._begin_trial()
        for order in self._policy.take_due(time_s):
            if time_s >= self._overridden_until_s:
                self._send(markers.LOOK, order)
        events, self._events = self._events, []
        return events

    def operate(self, time_s: float, command: str, argument: str = "") -> None:
        """Carry out one of ``COMMANDS``, or raise MirrorheadError."""
        if command not in COMMANDS:
            raise MirrorheadError(f"{command!r} is no command; there are {', '.join(COMMANDS)}")
        if self.finished:
            raise MirrorheadError("the study has finished")
        self._keep_time(time_s)
        if command == "pause":
            self.pause("by the operator")
        elif command == "resume" and self.paused:
            self.paused, self._ready_s = False, time_s + self._study.interval_s
            self._mark(markers.RESUME)
        elif command == "next":
            self._next()
        elif command == "look":
            self._override(argument)
        elif command == "note":
            self._mark(markers.NOTE, detail=argument)
        elif command == "stop":
            self._end_trial("stopped")
            self._finish("stopped")

    def pause(self, cause: str) -> None:
        """The trial under way is run again from its start, after `resume`."""
        if not (self.paused or self.finished):
            if self._trial:
                self._coming.appendleft(self._trial)
            self._end_trial("paused")
            self.paused = True
            self._mark(markers.PAUSE, detail=cause)

    def refused(self, cause: str) -> None:
        """The head did not make a look, so the participant did not get this trial's condition."""
        self._mark(markers.REFUSED, detail=cause)
        self.pause(cause)

    def _keep_time(self, time_s: float) -> None:
        first, went_back = self._time_s == -math.inf, time_s < self._time_s - 1
        self._time_s = time_s
        if first:
            self._mark(markers.STUDY_START)
        if went_back:
            self._mutual_s = self._overridden_until_s = -math.inf
            self.pause("the clock went back")

    def _may_begin(self) -> bool:
        if self._time_s < self._overridden_until_s:
            return False
        if self._study.begin_on != "mutual_gaze":
            return self._study.begin_on == "timer"
        lasted = self._mutual_s - self._mutual_since_s >= MUTUAL_GAZE_S
        return lasted and self._time_s - self._mutual_s < 2 * NEWS_LASTS_S

    def _next(self) -> None:
        if self.paused:
            raise MirrorheadError("the study is paused; resume it first")
        if self._trial:
            self._end_trial("ended early")
        elif self._coming:
            self._begin_trial()

    def _override(self, target: str) -> None:
        if target != ROBOT:
            self.scene.require(target)
        condition = self._study.conditions[self._trial.condition] if self._trial else Condition()
        self._overridden_until_s = self._time_s + TRAVEL_S + condition.dwell_s
        self._send(markers.OVERRIDE, Order(self._time_s, target, dwell_of(condition)))

    def _begin_trial(self) -> None:
        trial, now_s = self._coming.popleft(), self._time_s
        condition = self._study.conditions[trial.condition]
        chance = self._study.chance(self._participant, trial.number)
        self._trial, self._end_s = trial, now_s + trial.duration_s
        self._reading, self._overridden_until_s, target = "", -math.inf, trial.target
        if condition.policy == "follow":
            self._policy = Following(condition)
        elif condition.policy == "wrong":
            self._policy = Misleading(condition, chance)
        elif condition.policy == "lead":
            target = target or next(iter(shuffled(sorted(self.scene.targets), chance)), "")
            self._policy = leading(now_s, target, condition)
        elif condition.policy == "yoked":
            yoke = self._yokes[trial.number]
            self._policy = Schedule(replace(o, time_s=now_s + o.time_s) for o in yoke.orders)
            self._end_s = now_s + yoke.duration_s
        self._mark(markers.TRIAL_START, target=target, detail=condition.policy)

    def _end_trial(self, outcome: str) -> None:
        if self._trial:
            self._mark(markers.TRIAL_END, detail=outcome)
            self._trial, self._policy = None, Schedule()
            self._ready_s = self._time_s + self._study.interval_s
            self._overridden_until_s = -math.inf
            self._send(markers.LOOK, Order(self._time_s, ROBOT))

    def _finish(self, outcome: str) -> None:
        self.finished = True
        self._mark(markers.STUDY_END, detail=outcome)

    def _send(self, event: str, order: Order) -> None:
        known = self.scene.targets.get(order.target)
        point = known.position if known else order.point
        self._mark(event, target=order.target, point=point, dwell_s=order.dwell_s)

    def _mark(self, event: str, **fields: Any) -> None:
        fields.setdefault("time_s", self._time_s)
        if self._trial:
            fields |= {"condition": self._trial.condition, "trial": self._trial.number}
        self._events.append(Marker(event=event, participant=self._participant, **fields))
