"""Finds faces with the full-range BlazeFace network."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.perception.networks import Network
from mirrorhead.perception.view import Square

_STRIDE = 4
_SAME_FACE = 0.5  # Centres nearer than this share of a box's side.


@dataclass(frozen=True, kw_only=True)
class Detection(Square):
    score: float
    nose: Floats  # (right, down) from between the ears, in sides of the box


class NetworkDetector:
    def __init__(self) -> None:
        self._network = Network("face_detection_full_range_sparse.tflite", low=-1.0)
        cells = (np.arange(self._network.side // _STRIDE) + 0.5) * _STRIDE
        self._anchors = np.stack(np.meshgrid(cells, cells), -1).reshape(-1, 2)

    def detect(self, image: Pixels, window: Square, min_score: float) -> list[Detection]:
        """The faces in one window of a BGR image, best first."""
        side = self._network.side
        cos, sin = math.cos(window.roll_rad), math.sin(window.roll_rad)
        to_image = np.array([[cos, -sin], [sin, cos]]) * window.side_px / side
        corner = window.centre - to_image @ (side / 2, side / 2)
        # Sampled at twice the size and then averaged, against aliasing.
        warp = np.column_stack([to_image / 2, corner + to_image @ (0.25, 0.25)])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        doubled = cv2.warpAffine(image, warp, (2 * side, 2 * side), flags=flags)
        square = cv2.resize(doubled, (side, side), interpolation=cv2.INTER_AREA)
        boxes, logits = self._network(cv2.cvtColor(square, cv2.COLOR_BGR2RGB))

        found = np.flatnonzero(logits > math.log(min_score / (1 - min_score)))
        found = found[np.argsort(-logits[found])]
        # Each box is its centre and size, then two eyes, the nose, the mouth and two ears.
        boxes = boxes.reshape(-1, 8, 2)[found]
        centres = (self._anchors[found] + boxes[:, 0]) @ to_image.T + corner
        sides = boxes[:, 1].mean(1, keepdims=True) * window.side_px / side
        eye_lines = (boxes[:, 3] - boxes[:, 2]) @ to_image.T
        noses = (boxes[:, 4] - boxes[:, 6:].mean(1)) @ to_image.T
        return _merged(
            np.hstack([centres, sides, eye_lines, noses]), 1 / (1 + np.exp(-logits[found]))
        )


def _merged(boxes: Floats, scores: Floats) -> list[Detection]:
    """Average the boxes that neighbouring anchors give for one face."""
    detections = []
    while len(scores):
        same = np.linalg.norm(boxes[:, :2] - boxes[0, :2], axis=1) <= _SAME_FACE * abs(boxes[0, 2])
        box = np.average(boxes[same], axis=0, weights=scores[same])
        if (side := float(box[2])) > 1:
            roll, nose = math.atan2(box[4], box[3]), box[5:] / side
            detections.append(Detection(box[:2], side, roll, score=float(scores[0]), nose=nose))
        boxes, scores = boxes[~same], scores[~same]
    return detections
