"""Range from a second camera, which corrects the assumption that every face has the mean size."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.perception.observation import FaceObservation
from mirrorhead.perception.view import View

PATCH_M = 0.08  # the eyes, the brows and the top of the nose
PATCH_SIDE = 32
MIN_CORRELATION = 0.6
SIZES = 0.55, 1.5  # of a face, relative to the mean
BASELINES_M = 0.02, 0.5
MAX_MISS_M = 0.03
MATCH_SD_M = 0.0015
MEASUREMENTS_KEPT = 5


def stereo_range(
    position: Floats,
    left: tuple[Pixels, CameraModel],
    right: tuple[Pixels, CameraModel],
    right_pose: Pose,
) -> float | None:
    """The range of a face that the left camera alone puts at ``position``; None without a match."""
    guess_m, baseline = math.hypot(*position), right_pose.position
    from_right = right_pose.from_parent(position)
    if from_right[0] < 0.1 or not BASELINES_M[0] < math.hypot(*baseline) < BASELINES_M[1]:
        return None
    side = PATCH_SIDE * (2 + math.ceil(1.6 * math.hypot(*baseline) / PATCH_M))
    left_view = View(left[1], position, 0.0, PATCH_M / 2 / guess_m)
    _, up_y, up_z = right_pose.rotation.T @ left_view.rotation[:, 2]
    reach = PATCH_M / 2 / math.hypot(*from_right) * side / PATCH_SIDE
    right_view = View(right[1], from_right, math.atan2(-up_y, up_z), reach)
    patch = cv2.cvtColor(left_view.crop(left[0], PATCH_SIDE), cv2.COLOR_BGR2GRAY)
    scene = cv2.cvtColor(right_view.crop(right[0], side), cv2.COLOR_BGR2GRAY)
    scores = cv2.matchTemplate(scene, patch, cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    if best < MIN_CORRELATION or not 0 < min(x, y) <= max(x, y) < len(scores) - 1:
        return None
    peak = np.array([x + _vertex(scores[y, x - 1 : x + 2]), y + _vertex(scores[y - 1 : y + 2, x])])
    ray = right_pose.rotation @ right_view.rays((2 * peak + PATCH_SIDE) / side - 1)
    rays = np.column_stack([position / guess_m, -ray])
    ranges = np.linalg.lstsq(rays, baseline, rcond=None)[0]
    meet = math.dist(rays @ ranges, baseline) < MAX_MISS_M * max(guess_m, 1)
    return float(ranges[0]) if meet and SIZES[0] < ranges[0] / guess_m < SIZES[1] else None


def _vertex(three: Floats) -> float:
    """Where the parabola through three samples peaks, from the middle one."""
    before, middle, after = three.tolist()
    return (after - before) / max(2 * (2 * middle - before - after), 1e-9)


class FaceSizes:
    """Each face's size as stereo measures it. Applying it never waits for the right image."""

    def __init__(self) -> None:
        self._sizes: dict[int, list[float]] = {}
        self._range_error = 0.0

    def measure(
        self,
        faces: Sequence[FaceObservation],
        left: tuple[Pixels, CameraModel],
        right: tuple[Pixels, CameraModel],
        right_pose: Pose,
    ) -> None:
        """``faces`` come from the left image, and ``right_pose`` is in the left camera's frame."""
        self._range_error = max(MATCH_SD_M / max(math.hypot(*right_pose.position), 0.01), 0.015)
        self._sizes = {seen.face: self._sizes.get(seen.face, []) for seen in faces}
        for seen in faces:
            if range_m := stereo_range(seen.position, left, right, right_pose):
                sizes = [*self._sizes[seen.face], range_m / math.hypot(*seen.position)]
                self._sizes[seen.face] = sizes[-MEASUREMENTS_KEPT:]

    def knows(self, seen: FaceObservation) -> bool:
        return bool(self._sizes.get(seen.face))

    def apply(self, seen: FaceObservation) -> FaceObservation:
        if not self.knows(seen):
            return seen
        position = seen.position * statistics.median(self._sizes[seen.face])
        return replace(seen, position=position, range_error=self._range_error)
