"""The simulated instructor as a study's participant, who hears each trial's cue."""

import math
from collections import deque

import numpy as np
from mirrorhead_msgs.msg import StudyMarker

from mirrorhead.errors import MirrorheadError
from mirrorhead.study import markers
from mirrorhead_sim.stage import Stage, Steps
from mirrorhead_sim.trials import ON_TARGET_RAD

REACTION_S = (0.3, 0.6)
HOLD_S = (1.5, 2.5)
PATIENCE_S = 30.0
WIND_UP_S = 0.3
HEARD = (markers.TRIAL_START, markers.TRIAL_END, markers.PAUSE, markers.STUDY_END)


def take_part(stage: Stage, interval_s: float) -> Steps[Stage]:
    """Look at the robot, and once in each trial at its target, until the study ends."""
    heard: deque[StudyMarker] = deque()

    def hear(marker: StudyMarker) -> None:
        if marker.event in HEARD:
            heard.append(marker)

    stage.node.create_subscription(StudyMarker, "study/markers", hear, 100)
    while (yield from stage.until(lambda: heard, interval_s + PATIENCE_S)):
        marker = heard.popleft()
        if marker.event == markers.STUDY_END:
            yield from stage.wait(WIND_UP_S)
            return stage
        if marker.event == markers.PAUSE:
            raise MirrorheadError(f"the simulated study was paused: {marker.detail}")
        if marker.event == markers.TRIAL_START:
            yield from _trial(stage, marker, heard)
    raise MirrorheadError(f"no trial began within {PATIENCE_S:g} s: does the robot see the face?")


def _trial(stage: Stage, start: StudyMarker, ended: deque[StudyMarker]) -> Steps[None]:
    rng, targets = stage.rng, stage.scene.targets
    point = np.array(targets[start.target or rng.choice(list(targets))].position)
    reaction_s, hold_s = rng.uniform(*REACTION_S), rng.uniform(*HOLD_S)

    def robot_shows_it() -> bool:
        return stage.pointing_error_rad(point, stage.robot_joints.angles[-1]) < ON_TARGET_RAD

    if start.detail == "lead":
        yield from stage.until(lambda: ended or robot_shows_it(), math.inf)
    if not (yield from stage.until(lambda: ended, reaction_s)):
        turned_s = stage.instructor.look_at(point, stage.time_s)
        yield from stage.until(lambda: ended, turned_s + hold_s - stage.time_s)
        stage.instructor.look_at_robot(stage.time_s)
    yield from stage.until(lambda: ended, math.inf)
