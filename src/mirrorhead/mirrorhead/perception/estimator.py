"""From observations in a moving camera to filtered head poses and gazes in ``base_link``."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.geometry.face_frame import facing_from_rotation, rotation_from_facing
from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.perception.calibration import GazeCalibration, Look, Looks
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead.perception.gaze_model import FROM_MESH, HEAD
from mirrorhead.perception.instructor import InstructorChoice
from mirrorhead.perception.likelihood import GaussianLikelihood, Likelihood, SurfaceLikelihood
from mirrorhead.perception.observation import FaceObservation
from mirrorhead.perception.pose_filter import PoseFilter

FIXED_CAMERA = Pose(np.zeros(3), np.eye(3))
_DIAGONAL, _IDENTITY = np.eye(2), np.eye(3)

HISTORY_S = 15.0
MAX_MOMENTS = 2000
FACING_RAD = math.radians(11)
ASSUMED_LOOKS = 8
RESTART_AFTER_S = 0.5
RANGE_SMOOTHING_S = 0.15
SIDEWAYS_SD_M = 0.005
# The share of an observation's error that changes from frame to frame. The rest is a bias, which
# filtering cannot remove.
NOISE_SHARE = 0.12
IRIS_SMOOTHING_S = np.array([0.05, 0.15])  # Under the lids, its height is the noisier.
IRIS_MEMORY_S = 0.3  # A blink does not move the gaze.


@dataclass(frozen=True)
class _Moment:
    """What is kept of a frame, to learn from once it is known what the instructor looked at."""

    time_s: float
    face: int
    position: Floats
    to_camera: Floats
    sight: Floats


class _Head:
    """One face's filters."""

    def __init__(self) -> None:
        self.time_s = -math.inf
        self._iris = np.zeros(3)  # right, down, and the trust in them

    def update(self, seen: FaceObservation, camera: Pose, camera_sd: float, time_s: float) -> None:
        elapsed_s, self.time_s = max(time_s - self.time_s, 0.01), time_s
        angles = facing_from_rotation(camera.rotation @ rotation_from_facing(seen.angles))
        range_m = math.hypot(*seen.position)
        if seen.likelihood is None:
            noise = np.hypot(NOISE_SHARE * seen.angle_sd, camera_sd)
            self.likelihood: Likelihood = GaussianLikelihood(angles[:2], noise)
        else:
            self.likelihood = SurfaceLikelihood(angles[:2], seen.likelihood)
        if elapsed_s > RESTART_AFTER_S:
            self.filter, self.range_m = PoseFilter(self.likelihood, time_s), range_m
        else:
            self.filter.update(self.likelihood, time_s)
            self.range_m += (range_m - self.range_m) * -math.expm1(-elapsed_s / RANGE_SMOOTHING_S)

        ray = camera.rotation @ seen.position / range_m
        self.position = camera.position + ray * self.range_m
        self.to_camera = facing_from_direction(-ray)
        self.position_covariance = ray[:, None] * (ray * (seen.range_error * self.range_m) ** 2)
        self.position_covariance += _IDENTITY * (SIDEWAYS_SD_M**2 + (camera_sd * range_m) ** 2)

        self.angles = np.array([*self.filter.mode, angles[2]])
        yaw, pitch = (seen.angle_sd**2).tolist()
        self.angle_covariance = np.array([[yaw, 0, 0], [0, pitch, 0], [0, 0, min(yaw, pitch)]])
        self.angle_covariance[:2, :2] += self.filter.covariance
        self.eyes_open = seen.eyes_open
        self._smooth_iris(seen.gaze_cues, camera, elapsed_s)
        from_mesh = seen.likelihood is None
        self.sight = np.concatenate([self.filter.mode - self.to_camera, self._iris, [from_mesh]])

    def _smooth_iris(self, cues: Floats, camera: Pose, elapsed_s: float) -> None:
        right, down, trust = cues.tolist() if len(cues) == 3 else (0.0, 0.0, 0.0)
        roll = math.atan2(camera.rotation[2, 1], camera.rotation[2, 2])
        cos, sin = math.cos(roll), math.sin(roll)
        level = np.array([cos * right - sin * down, sin * right + cos * down])
        fresh = -np.expm1(-elapsed_s / IRIS_SMOOTHING_S)
        kept = self._iris[2]
        self._iris[:2] += (level - self._iris[:2]) * fresh * trust / max(trust, kept, 1e-6)
        self._iris[2] += (trust - kept) * (
            fresh[0] if trust > kept else -math.expm1(-elapsed_s / IRIS_MEMORY_S)
        )


class HeadEstimator:
    """Filters every face, picks the instructor, and applies ``calibration`` to the instructor.

    Faces and lighting shift the uncalibrated gaze by up to 15 degrees. With ``assume_mutual_gaze``,
    an instructor who first rests facing the camera is taken to look at it, until real looks tell.
    """

    def __init__(self, *, assume_mutual_gaze: bool = False) -> None:
        self.calibration = self._population = GazeCalibration()
        self._assuming = assume_mutual_gaze
        self._assumed: list[Look] = []
        self.instructor = InstructorChoice()
        self._heads: dict[int, _Head] = {}
        self._history: deque[_Moment] = deque(maxlen=MAX_MOMENTS)
        self._person = self.instructor.person
        self._time_s = -math.inf

    def update(
        self,
        observations: Sequence[FaceObservation],
        time_s: float,
        camera: Pose = FIXED_CAMERA,
        camera_sd_rad: float = 0.0,
    ) -> list[HeadEstimate]:
        """``camera`` is where the camera was at ``time_s``, give or take ``camera_sd_rad``."""
        if time_s < self._time_s:
            self._heads.clear()
            self._history.clear()
        self._time_s = time_s
        self._heads = {f: h for f, h in self._heads.items() if time_s - h.time_s <= RESTART_AFTER_S}
        observations = [seen for seen in observations if seen.is_sound()]
        for seen in observations:
            self._heads.setdefault(seen.face, _Head()).update(seen, camera, camera_sd_rad, time_s)
        positions = {seen.face: self._heads[seen.face].position for seen in observations}
        self.instructor.update(positions, camera, time_s)
        if self.instructor.person != self._person:
            self.start_anew(self._population)
        self._remember(time_s)
        return [self._estimate(seen, time_s) for seen in observations]

    def start_anew(self, calibration: GazeCalibration) -> None:
        """Take the instructor for another person, to whom earlier looks do not belong."""
        self.calibration, self._person = calibration, self.instructor.person
        self._history.clear()
        self._assumed = []

    def recalibrate(self, looks: Looks) -> None:
        """Use these looks for the same person."""
        self.calibration = GazeCalibration(looks, assumed=self._assumed[: _room_to_assume(looks)])

    def look(
        self, point: Floats, start_s: float, end_s: float, face: int = 0, probability: float = 1.0
    ) -> Look | None:
        """The instructor's look at ``point``, or None if they were not seen in that time."""
        moments = [
            moment
            for moment in self._history
            if start_s - 1e-6 <= moment.time_s <= end_s + 1e-6 and face in (0, moment.face)
        ]
        if not (moments and np.isfinite(point).all() and probability > 0):
            return None
        gazes = [facing_from_direction(point - m.position) - m.to_camera for m in moments]
        return Look(
            sight=np.median([moment.sight for moment in moments], 0).round(5).tolist(),
            gaze=np.median(gazes, 0).round(5).tolist(),
            probability=min(probability, 1.0),
        )

    def sight(self, face: int) -> Floats:
        """What the gaze of a face in view was last predicted from; see ``gaze_model``."""
        return self._heads[face].sight

    def likelihood_surface(self, face: int, axes: Floats) -> Floats:
        """The newest likelihood (pitch, yaw) of a face, on evenly spaced ``axes`` (2, N)."""
        return self._heads[face].likelihood.on_grid(axes, 6 * np.gradient(axes, axis=1))

    def _remember(self, time_s: float) -> None:
        face = self.instructor.face
        if face in self._heads and (head := self._heads[face]).time_s == time_s:
            self._history.append(_Moment(time_s, face, head.position, head.to_camera, head.sight))
            if self._assuming and len(self._assumed) < _room_to_assume(self.calibration.looks):
                self._assume_mutual_gaze(head)
        while self._history and self._history[0].time_s < time_s - HISTORY_S:
            self._history.popleft()

    def _assume_mutual_gaze(self, head: _Head) -> None:
        facing = math.hypot(*head.sight[HEAD]) < FACING_RAD and head.sight[FROM_MESH]
        if facing and head.filter.turning < 0.6 and head.eyes_open > 0.5:
            self._assumed.append(Look(sight=head.sight.tolist(), gaze=(0, 0), probability=0.9))
            self.recalibrate(self.calibration.looks)

    def _estimate(self, seen: FaceObservation, time_s: float) -> HeadEstimate:
        head = self._heads[seen.face]
        instructor = seen.face == self.instructor.face
        calibration = self.calibration if instructor else self._population
        gaze, variances = calibration.predict(head.sight)
        return HeadEstimate(
            time_s=time_s,
            face=seen.face,
            instructor=instructor,
            position=head.position,
            position_covariance=head.position_covariance,
            angles=head.angles,
            angle_covariance=head.angle_covariance,
            gaze=head.to_camera + gaze,
            gaze_covariance=_DIAGONAL * variances + head.filter.covariance,
            eyes_open=seen.eyes_open,
            gain_sd=calibration.gain_sd,
        )


def _room_to_assume(looks: Looks) -> int:
    """Each real look replaces an assumed one, and one that a user gave replaces them all."""
    if len(looks.looks) >= ASSUMED_LOOKS or any(look.probability == 1 for look in looks.looks):
        return 0
    return ASSUMED_LOOKS - len(looks.looks)
