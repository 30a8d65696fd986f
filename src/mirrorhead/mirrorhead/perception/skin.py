"""The detector of Shon et al.: regions of skin tone that have a face's proportions."""

import math

import cv2
import numpy as np

from mirrorhead.arrays import Pixels
from mirrorhead.perception.view import Square

WORKING_SIDE = 160
SKIN_YCRCB = (50, 134, 85), (255, 180, 130)
HEIGHT_OVER_WIDTH = 0.55, 2.8
MIN_AREA = 60  # pixels at the working size
MIN_FILL = 0.3
MIN_SHARE_OF_LARGEST = 0.5  # Hands are smaller than faces.
_SPECK = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))


def skin_regions(image: Pixels) -> list[Square]:
    """Largest first. This needs a colour image, and a background that is unlike skin."""
    shrink = max(image.shape) / WORKING_SIDE
    size = [max(round(side / shrink), 1) for side in image.shape[1::-1]]
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    skin = cv2.inRange(cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb), *SKIN_YCRCB)
    skin = cv2.morphologyEx(skin, cv2.MORPH_CLOSE, _SPECK)
    skin = cv2.morphologyEx(skin, cv2.MORPH_OPEN, _SPECK, iterations=2)
    _, _, boxes, centres = cv2.connectedComponentsWithStats(skin)
    width, height, area = boxes[1:, 2:].T
    lowest, tallest = HEIGHT_OVER_WIDTH
    shaped = (lowest * width <= height) & (height <= tallest * width)
    area = area * (shaped & (area >= MIN_FILL * width * height))
    smallest = max(MIN_AREA, MIN_SHARE_OF_LARGEST * area.max(initial=0))
    return [
        Square((centres[1 + index] + 0.5) * shrink - 0.5, 1.15 * shrink * math.sqrt(area[index]))
        for index in np.argsort(-area)
        if area[index] >= smallest
    ]
