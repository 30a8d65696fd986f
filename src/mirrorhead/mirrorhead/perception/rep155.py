"""What REP-155 asks about a face, beyond its pose: 70 landmarks, a crop and whom it looks at."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.geometry.facing import direction_from_facing
from mirrorhead.geometry.rotations import angle_between
from mirrorhead.perception.estimate import HeadEstimate

MESH_POINTS = 468

# The mesh's points in dlib's order, which starts on the person's right.
_JAW = (127, 234, 93, 132, 58, 172, 150, 176, 152, 400, 379, 397, 288, 361, 323, 454, 356)
_BROWS = (70, 63, 105, 66, 107, 336, 296, 334, 293, 300)
_NOSE = (168, 197, 5, 4, 75, 97, 2, 326, 305)
_EYES = (33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380)
_OUTER_LIPS = (61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181)
_INNER_LIPS = (78, 82, 13, 312, 308, 317, 14, 87)
_DLIB = [*_JAW, *_BROWS, *_NOSE, *_EYES, *_OUTER_LIPS, *_INNER_LIPS]


def standard_landmarks(mesh_px: Floats, width: int, height: int) -> Floats:
    """Rows (70, 3) of x, y and confidence, each in 0..1.

    The mesh has no pupils: the eyes' centres stand in, with a confidence of zero, as for a point
    outside the image.
    """
    pupils = mesh_px[list(_EYES)].reshape(2, -1, 2).mean(1)
    points = np.vstack([mesh_px[_DLIB], pupils]) / (width, height)
    seen = ((points >= 0) & (points <= 1)).all(1) & (np.arange(len(points)) < len(_DLIB))
    return np.column_stack([np.clip(np.nan_to_num(points), 0, 1), seen])


def normalised_box(box_px: Floats, width: int, height: int) -> Floats:
    return np.clip(np.nan_to_num(box_px) / (width, height, width, height), 0, 1)


def cropped_face(image: Pixels, box_px: Floats, width: int, height: int) -> Pixels:
    """The box scaled to fit, centred and padded with zeros."""
    size = image.shape[1::-1]
    left, top, right, bottom = np.round(normalised_box(box_px, *size) * (size * 2)).astype(int)
    region, crop = image[top:bottom, left:right], np.zeros((height, width, 3), np.uint8)
    if region.size:
        scale = min(width / region.shape[1], height / region.shape[0])
        rows, columns = (max(round(side * scale), 1) for side in region.shape[:2])
        y, x = (height - rows) // 2, (width - columns) // 2
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        crop[y : y + rows, x : x + columns] = cv2.resize(
            region, (columns, rows), None, 0, 0, method
        )
    return crop


def looked_at(head: HeadEstimate, others: Mapping[str, Floats], within_rad: float) -> str | None:
    """The name of the position nearest to the line of sight, if any is that near to it."""
    gaze = direction_from_facing(head.gaze)
    misses = {name: angle_between(gaze, place - head.position) for name, place in others.items()}
    name = min(misses, key=misses.__getitem__, default="")
    return name if head.eyes_open >= 0.5 and misses.get(name, math.inf) <= within_rad else None
