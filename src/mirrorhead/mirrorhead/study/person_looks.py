"""Codes what the person looked at.

A gaze estimate has a gain and a bias that differ from person to person. Afterwards, unlike live,
they can be fitted to all of a session's looks at once.
"""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from mirrorhead.arrays import Floats
from mirrorhead.attention.reading import AIM_SD_RAD, MAX_GAP_S
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead.study.gaps import usable
from mirrorhead.study.looks import PERSON, Look, Trace
from mirrorhead.study.session import Session

ROBOT_SHARE, ELSEWHERE_SHARE = 0.35, 0.1
ELSEWHERE_AREA_RAD2 = math.radians(140) * math.radians(90)
# How habits differ between people: yaw and pitch, where two are given.
PITCH_GAIN_SD = 0.25
BIAS_SD_RAD = np.radians([5, 10])
# How one person's looks differ from each other.
LOOK_GAIN_SD = np.array([0.08, 0.13])
PITCH_WEIGHT = 0.25  # Its noise is twice the yaw's.
MAX_FITTED_RESTS = 300
FIT_STEPS = 10
FIT_STARTS = (0.0, -1.5, 1.5)
BLOCK = 1000


def person_looks(session: Session) -> list[Look]:
    frames = session.frames[usable(session)]
    to_robot = facing_from_direction(session.robot_eye - frames["position"])
    trace = Trace(frames["time_s"], _wrapped(frames["gaze"] - to_robot), MAX_GAP_S, PITCH_WEIGHT)
    if not len(trace.rests):
        return []
    angles, eyes, gain_sds = (
        trace.centres(x) for x in (trace.angles, frames["position"], frames["gain_sd"])
    )
    scene_of = session.scene_indices(trace.times_s[trace.rests[:, 0]])

    def rests(chosen: Any) -> _Rests:
        scene = session.scenes[scene_of[chosen[0]]][1]
        return _Rests.among(
            scene, session.robot_eye, eyes[chosen], angles[chosen], gain_sds[chosen]
        )

    commonest = np.flatnonzero(scene_of == np.bincount(scene_of).argmax())
    habit = rests(commonest[:: math.ceil(len(commonest) / MAX_FITTED_RESTS)]).fit_habit()
    targets, confidences = [], []
    breaks = {*range(BLOCK, len(angles), BLOCK), *(np.flatnonzero(np.diff(scene_of)) + 1)}
    for chosen in np.split(np.arange(len(angles)), sorted(breaks)):
        block = rests(chosen)
        posterior = softmax(block.log_joint(habit), axis=1)
        targets += [block.names[best] for best in posterior.argmax(axis=1)]
        confidences += posterior.max(axis=1).tolist()
    gains = 1 + habit[0] * np.median(gain_sds) + np.array([0, habit[1] * PITCH_GAIN_SD])
    return trace.looks(PERSON, targets, np.array(confidences), gains.clip(0.5, 2))


@dataclass(frozen=True)
class _Rests:
    """A habit is four standard normal numbers: the gain, that of pitch alone, and two biases."""

    names: list[str]
    log_prior: Floats  # (goals,), which end with ROBOT and ELSEWHERE
    misses: Floats  # (rests, goals - 1, 2): measured less expected
    effects: Floats  # (rests, goals - 1, 2, 4): of a habit on what is measured
    sds: Floats  # (rests, goals - 1, 2)

    @classmethod
    def among(
        cls, scene: Scene, robot: Floats, eyes: Floats, angles: Floats, gain_sds: Floats
    ) -> "_Rests":
        directions = facing_from_direction(np.vstack([scene.positions, robot]) - eyes[:, None])
        turns = _wrapped(directions - directions[:, -1:])
        effects = np.zeros((*turns.shape, 4))
        effects[..., 0] = turns * gain_sds[:, None, None]
        effects[..., 1, 1] = turns[..., 1] * PITCH_GAIN_SD
        effects[..., 2:] = BIAS_SD_RAD * np.eye(2)
        saliency = np.array([target.saliency for target in scene.targets.values()])
        prior = [
            *saliency / (saliency.sum() or 1) * (1 - ROBOT_SHARE - ELSEWHERE_SHARE),
            ROBOT_SHARE,
            ELSEWHERE_SHARE,
        ]
        sds = np.hypot(AIM_SD_RAD, LOOK_GAIN_SD * turns)
        return cls(
            [*scene.targets, ROBOT, ELSEWHERE], np.log(prior), angles[:, None] - turns, effects, sds
        )

    def log_joint(self, habit: Floats) -> Floats:
        errors = (self.misses - self.effects @ habit) / self.sds
        listed = -(errors**2 / 2 + np.log(self.sds)).sum(axis=2) - math.log(math.tau)
        elsewhere = np.full(len(listed), -math.log(ELSEWHERE_AREA_RAD2))
        return np.column_stack([listed, elsewhere]) + self.log_prior

    def fit_habit(self) -> Floats:
        """The most probable habit, by expectation-maximisation from several starts."""
        effects, misses = self.effects / self.sds[..., None], self.misses / self.sds
        fits = []
        for gain, pitch_bias in itertools.product(FIT_STARTS, repeat=2):
            habit = np.array([gain, 0, 0, pitch_bias])
            for _ in range(FIT_STEPS):
                shares = softmax(self.log_joint(habit), axis=1)[:, :-1, None, None]
                weighted = (shares * effects).reshape(-1, 4).T
                habit = np.linalg.solve(
                    np.eye(4) + weighted @ effects.reshape(-1, 4), weighted @ misses.ravel()
                )
            fits.append((logsumexp(self.log_joint(habit), axis=1).sum() - habit @ habit / 2, habit))
        return max(fits, key=lambda fit: fit[0])[1]


def _wrapped(angles: Floats) -> Floats:
    return (angles + math.pi) % math.tau - math.pi
