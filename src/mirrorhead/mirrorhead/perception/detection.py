"""Finds faces with the full-range BlazeFace network."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.perception.networks import Network

_STRIDE = 4
_SAME_FACE = 0.5  # Centres nearer than this share of a box's side.


@dataclass(frozen=True)
class Detection:
    """A square box in pixels."""

    centre: Floats
    side_px: float
    score: float
    roll_rad: float = 0.0  # clockwise in the image
    keypoints: Floats | None = None  # (6, 2): eyes, nose, mouth and ears


class NetworkDetector:
    def __init__(self) -> None:
        self._network = Network("face_detection_full_range_sparse.tflite", low=-1.0)
        cells = (np.arange(self._network.side // _STRIDE) + 0.5) * _STRIDE
        self._anchors = np.stack(np.meshgrid(cells, cells), -1).reshape(-1, 2)

    def detect(self, image: Pixels, min_score: float) -> list[Detection]:
        """The faces in a BGR image, best first."""
        side = self._network.side
        size = np.array(image.shape[1::-1])
        fitted = np.maximum(np.round(size * side / size.max()).astype(int), 1)
        left, top = (side - fitted) // 2
        square = np.zeros((side, side, 3), np.uint8)
        square[top : top + fitted[1], left : left + fitted[0]] = _resized(image, fitted)[..., ::-1]
        boxes, logits = self._network(square)

        scores = expit(logits)
        found = np.flatnonzero(scores > min_score)
        found = found[np.argsort(-scores[found])]
        scores, boxes = scores[found], boxes.reshape(-1, 8, 2)[found] * (size / fitted)
        origins = (self._anchors[found] - (left, top)) * (size / fitted) - 0.5
        boxes[:, [0, *range(2, 8)]] += origins[:, None]
        return _merged(boxes, scores)


def _resized(image: Pixels, size: Floats) -> Pixels:
    """As smooth as INTER_AREA, which is slow unless the factor is whole."""
    doubled = cv2.resize(image, tuple(2 * size))
    return cv2.resize(doubled, tuple(size), interpolation=cv2.INTER_AREA)


def _merged(boxes: Floats, scores: Floats) -> list[Detection]:
    """Average the neighbouring anchors' boxes, which are rows of centre, size and keypoints."""
    detections = []
    while len(scores):
        reach = _SAME_FACE * abs(boxes[0, 1].mean())
        same = np.linalg.norm(boxes[:, 0] - boxes[0, 0], axis=1) <= reach
        box = np.average(boxes[same], axis=0, weights=scores[same])
        across, down = box[3] - box[2]
        roll = math.atan2(down, across)
        if box[1].min() > 1:
            detections.append(Detection(box[0], box[1].mean(), float(scores[0]), roll, box[2:]))
        boxes, scores = boxes[~same], scores[~same]
    return detections
