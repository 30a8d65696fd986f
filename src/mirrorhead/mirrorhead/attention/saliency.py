"""How much each target stands out in the camera's images: its contrast with its surround."""

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.attention.scene import Scene
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import Pose

RADII_M = (0.02, 0.04, 0.08)
SURROUND_RADII = 2.5
NEAREST_M = 0.1
# Added to each contrast, in CIE76 units, so that differences nobody can see do not count.
FAINT = 5.0
FACTOR_RANGE = (0.5, 2.0)
NEW_IMAGE_WEIGHT = 0.5


class ImageSaliency:
    """A target is measured whenever it is in view. Until then it counts as average."""

    def __init__(self) -> None:
        self._contrasts: dict[tuple[float, float, float], float] = {}

    def measure(self, scene: Scene, bgr: Pixels, camera: CameraModel, pose: Pose) -> None:
        height, width = bgr.shape[:2]
        sums = cv2.integral(cv2.cvtColor(bgr, cv2.COLOR_BGR2LAB), sdepth=cv2.CV_64F)
        known = {target.position for target in scene.targets.values()}
        self._contrasts = {at: value for at, value in self._contrasts.items() if at in known}
        for position in known:
            seen = pose.from_parent(np.array(position))
            if seen[0] < NEAREST_M:
                continue
            pixels = camera.project(seen + np.outer((0, *RADII_M), (0, 1, 0)))
            if 0 <= pixels[0, 0] < width and 0 <= pixels[0, 1] < height:
                radii = np.linalg.norm(pixels[1:] - pixels[0], axis=1)
                contrast = FAINT + max(_contrast(sums, pixels[0], radius) for radius in radii)
                old = self._contrasts.get(position, contrast)
                self._contrasts[position] = old + NEW_IMAGE_WEIGHT * (contrast - old)

    def of(self, scene: Scene) -> dict[str, float]:
        """The scene's own saliencies, each times the target's contrast over the mean contrast."""
        mean = float(np.mean([*self._contrasts.values()] or [1.0]))
        low, high = FACTOR_RANGE
        return {
            name: t.saliency * min(max(self._contrasts.get(t.position, mean) / mean, low), high)
            for name, t in scene.targets.items()
        }


def _contrast(sums: Floats, centre: Floats, radius: float) -> float:
    inner, inner_area = _box(sums, centre, radius)
    outer, outer_area = _box(sums, centre, SURROUND_RADII * radius + 1)
    if outer_area == inner_area:
        return 0.0
    lightness, a, b = inner / inner_area - (outer - inner) / (outer_area - inner_area)
    return float(np.linalg.norm([lightness * 100 / 255, a, b]))


def _box(sums: Floats, centre: Floats, radius: float) -> tuple[Floats, int]:
    size = sums.shape[1] - 1, sums.shape[0] - 1
    (left, top), (right, bottom) = np.clip([centre - radius, centre + radius + 1], 0, size).astype(
        int
    )
    total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return total, (right - left) * (bottom - top)
