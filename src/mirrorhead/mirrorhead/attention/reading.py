"""Reads what the instructor means from a stream of head estimates."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.attention.jitter import Jitter
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.attention.turn_intent import Expectations, TurnIntent
from mirrorhead.geometry.facing import direction_from_facing, facing_from_direction
from mirrorhead.perception.estimate import HeadEstimate

# A longer gap between frames could hide a whole turn.
MAX_GAP_S = 0.4

# Real turns and the pose filter stray from the model by about this much time.
TIMING_SD_S = 0.02
AIM_SD_RAD = math.radians(3.0)
# Beyond the gain that they share, yaw and pitch each have an error of their own.
AXIS_GAIN_SD = 0.08
# Those two shrink for a person whose calibration has shown a smaller scatter than this.
USUAL_GAZE_SD_RAD = math.radians(4.5)
LEAST_SCATTER = 0.35

# The bias is the gaze that is measured during mutual gaze. It starts within a few degrees of zero.
BIAS_SD_RAD = math.radians(5.0)
BIAS_DRIFT_RAD_SQRT_S = math.radians(0.5)
BIAS_NOISE_RAD_SQRT_S = math.radians(1.5)
MAX_BIAS_RAD = math.radians(12)

CLEAR_SD_RAD = math.radians(3)
REST_SPEED_RAD_S = math.radians(5)
EYES_TIME_S = 0.15


@dataclass(frozen=True, kw_only=True)
class Belief:
    """What is known after one frame. From ``progress`` on, it assumes that ``goal`` is right."""

    head: HeadEstimate
    probabilities: Mapping[str, float]
    goal: str
    seen_s: float  # for how long the face has been in view
    resting_s: float  # for how long the head has been under 5 degrees/s
    eyes_open: bool  # a blink does not count
    clear: bool  # this frame is fit to learn from
    progress: float  # the share of the turn that is done
    turning_s: float  # since the turn began
    remaining_rad: float
    away_rad: float  # from the line to the robot to where the turn ends
    point: Floats  # what is looked at

    @property
    def probability(self) -> float:
        return self.probabilities[self.goal]

    def with_gesture(self, probability: float) -> "Belief":
        """A gesture is meant for the robot, wherever the head points meanwhile."""
        mixed = {goal: (1 - probability) * p for goal, p in self.probabilities.items()}
        mixed[ROBOT] += probability
        return replace(self, probabilities=mixed)


class GazeReader:
    """``robot`` is the point that mutual gaze rests on; ``prior`` ends with ROBOT and ELSEWHERE."""

    def __init__(self, scene: Scene, prior: Mapping[str, float], robot: Floats) -> None:
        self._robot = robot
        self._intent: TurnIntent | None = None
        self._face = -1
        self._since_s = self._moved_s = self._time_s = -math.inf
        self._eyes_open = self._speed = 0.0
        self.set_scene(scene, prior)
        self.forget_person()

    def set_scene(self, scene: Scene, prior: Mapping[str, float]) -> None:
        self._scene, self._prior = scene, prior
        self._points = np.vstack([scene.positions, self._robot])
        if self._intent:
            self._intent.set_goals(prior)

    def forget_person(self) -> None:
        self._bias, self._bias_variance = np.zeros(2), BIAS_SD_RAD**2
        self.forget_evidence()

    def forget_evidence(self) -> None:
        self._intent = None

    def expect_recalibration(self) -> None:
        """A new calibration removes an unknown part of the bias."""
        self._bias /= 2
        self._bias_variance += (BIAS_SD_RAD / 3) ** 2 + float(self._bias @ self._bias)
        self._bias_variance = min(self._bias_variance, BIAS_SD_RAD**2)

    def update(self, head: HeadEstimate) -> Belief:
        elapsed_s = head.time_s - self._time_s
        if self._intent is None or head.face != self._face or not 0 < elapsed_s <= MAX_GAP_S:
            self._intent, elapsed_s = TurnIntent(self._prior, head.time_s), 0.0
            self._begin(head)
        self._time_s = head.time_s
        directions = facing_from_direction(self._points - head.position)
        to_robot = directions[-1]
        angles = _wrapped(head.gaze - to_robot)
        expected = self._expect(_wrapped(directions - to_robot), head)
        stated = min(max(*head.angle_covariance.diagonal()[:2], 0.0), 1.0)
        noise = self._jitter.variance(head.time_s, angles, stated)
        self._intent.update(head.time_s, angles, noise + (TIMING_SD_S * self._speed) ** 2, expected)

        self._speed = (
            self._intent.turns.speeds @ self._intent.shares @ self._intent.filter.posterior
        )
        if self._speed > REST_SPEED_RAD_S:
            self._moved_s = head.time_s
        self._eyes_open += (head.eyes_open - self._eyes_open) * -math.expm1(
            -elapsed_s / EYES_TIME_S
        )
        belief = self._belief(self._intent, head, to_robot, noise < CLEAR_SD_RAD**2)
        if belief.probabilities[ROBOT] > 0.9 and belief.resting_s > 0 and belief.clear:
            self._learn_bias(angles, elapsed_s)
        return belief

    def _begin(self, head: HeadEstimate) -> None:
        self._face, self._eyes_open, self._speed = head.face, head.eyes_open, 0.0
        self._since_s = self._moved_s = head.time_s
        self._jitter = Jitter()

    def _expect(self, turns: Floats, head: HeadEstimate) -> Expectations:
        """A wrong gain stretches a turn, so that its end is spread out along its direction."""
        stretches: Floats = turns[:, :, None] * turns[:, None]
        scatter = min(max(head.gaze_covariance[0, 0] / USUAL_GAZE_SD_RAD**2, LEAST_SCATTER), 1.0)
        covariances = stretches * (min(head.gain_sd**2, 1) + scatter * AXIS_GAIN_SD**2 * np.eye(2))
        covariances += (scatter * AIM_SD_RAD**2 + self._bias_variance) * np.eye(2)
        return Expectations(turns + self._bias, covariances)

    def _learn_bias(self, angles: Floats, elapsed_s: float) -> None:
        self._bias_variance += BIAS_DRIFT_RAD_SQRT_S**2 * elapsed_s
        weight = self._bias_variance * elapsed_s
        gain = weight / (weight + BIAS_NOISE_RAD_SQRT_S**2)
        self._bias = np.clip(self._bias + gain * (angles - self._bias), -MAX_BIAS_RAD, MAX_BIAS_RAD)
        self._bias_variance *= 1 - gain

    def _belief(
        self, intent: TurnIntent, head: HeadEstimate, to_robot: Floats, clear: bool
    ) -> Belief:
        goal, best = intent.filter.best, intent.filter.posterior.argmax()
        turns, shares = intent.turns, intent.shares[:, best]
        end = shares @ turns.ends - self._bias
        if goal == ELSEWHERE:
            point = self._scene.end_of_ray(head.position, direction_from_facing(to_robot + end))
        else:
            point = self._points[best]
        progress = turns.progress
        return Belief(
            head=head,
            probabilities=intent.filter.probabilities,
            goal=goal,
            seen_s=head.time_s - self._since_s,
            resting_s=head.time_s - self._moved_s,
            eyes_open=self._eyes_open > 0.5,
            clear=clear,
            progress=float(shares @ progress),
            turning_s=float(head.time_s - shares @ turns.onsets_s),
            remaining_rad=float(shares @ (turns.spans * (1 - progress))),
            away_rad=math.hypot(*end),
            point=point,
        )


def _wrapped(angles: Floats) -> Floats:
    return (angles + math.pi) % math.tau - math.pi
