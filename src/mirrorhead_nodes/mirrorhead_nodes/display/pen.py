"""Smooth lines and text on BGR pixels."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from mirrorhead.arrays import Floats, Pixels

Colour = tuple[int, int, int]

BACKGROUND, PANEL, FAINT = (30, 26, 24), (48, 42, 38), (84, 76, 70)
TEXT, DIM, ALERT = (240, 238, 235), (175, 168, 160), (110, 130, 255)
FACE, GAZE, ROBOT = (140, 230, 130), (40, 200, 255), (255, 190, 90)

FAR_PX = 20_000


def write(
    canvas: Pixels, words: str, x: float, y: float, colour: Colour = TEXT, size: int = 14,
    *, align: float = 0.0, width: int = 2000,
) -> int:  # fmt: skip
    """``align`` is 0 for left, 0.5 for centre and 1 for right. Returns where the text ends."""
    ink = _ink(words[:300], size, width)
    left = round(min(max(x - align * ink.shape[1], 0), max(canvas.shape[1] - ink.shape[1], 0)))
    top = round(min(max(y, 0), canvas.shape[0] - ink.shape[0]))
    patch = canvas[top : top + ink.shape[0], left : left + ink.shape[1]]
    cover = ink[:, : patch.shape[1]]
    solid = _solid(colour)[: patch.shape[0], : patch.shape[1]]
    patch[:] = cv2.blendLinear(solid, patch, cover, 1 - cover)
    return left + ink.shape[1]


def line(canvas: Pixels, points: ArrayLike, colour: Colour, weight: int = 1) -> None:
    cv2.polylines(canvas, _fixed(points), False, colour, weight, cv2.LINE_AA, shift=4)


def fill(canvas: Pixels, points: ArrayLike, colour: Colour, opacity: float = 1.0) -> None:
    """Fill the convex hull of the points."""
    for outline in _fixed(points):
        painted = canvas if opacity == 1 else canvas.copy()
        cv2.fillConvexPoly(painted, cv2.convexHull(outline), colour, cv2.LINE_AA, shift=4)
        if opacity < 1:
            cv2.addWeighted(painted, opacity, canvas, 1 - opacity, 0, canvas)


def dot(canvas: Pixels, centre: ArrayLike, radius: float, colour: Colour, weight: int = -1) -> None:
    for point in _fixed(centre):
        cv2.circle(canvas, point[0].tolist(), round(16 * radius), colour, weight, cv2.LINE_AA, 4)


def blank(width: int, height: int, colour: Colour = PANEL) -> Pixels:
    canvas = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(canvas, (0, 0), (width, height), colour, -1)
    return canvas


def _fixed(points: ArrayLike) -> list[Floats]:
    """Sixteenths of a pixel, or nothing if a point is lost or absurdly far."""
    listed = np.reshape(points, (-1, 2))
    return [np.rint(16 * listed).astype(np.int32)] if np.abs(listed).max() < FAR_PX else []


@cache
def _solid(colour: Colour) -> Pixels:
    return blank(2000, 40, colour)


@lru_cache(maxsize=512)
def _ink(words: str, size: int, width: int) -> Floats:
    font, words = _font(size), " ".join(words.split())
    while font.getlength(words) > width and len(words) > 2:
        words = words[: -2 - int(font.getlength(words) - width) // size] + "…"
    image = Image.new("L", (int(font.getlength(words)) + 1, round(1.3 * size)))
    ImageDraw.Draw(image).text((0, 0), words, 255, font)
    return np.asarray(image, np.float32) / 255


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's font, found without the second that importing Matplotlib takes."""
    spec = find_spec("matplotlib")
    package = Path(spec.origin if spec and spec.origin else "").parent
    # Where a distribution has moved the file, Pillow looks for its name among the system's fonts.
    return ImageFont.truetype(str(package / "mpl-data/fonts/ttf/DejaVuSans.ttf"), size)
