"""Photos, video files and cameras as BGR pixels."""

import math
import os
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from mirrorhead.arrays import Ints, Pixels
from mirrorhead.errors import FileError, MirrorheadError

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mkv", ".avi", ".mov", ".webm", ".gif", ".mpg", ".mpeg", ".wmv"}
FULL_FRAME_DIAGONAL_MM = 43.27

# FFmpeg would print its own complaints between ours.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


@dataclass(frozen=True)
class Frame:
    pixels: Pixels
    index: int = 0
    time_s: float = 0.0  # since the first frame
    hfov_rad: float | None = None  # where the file records it


def eight_bit(samples: Ints) -> Pixels:
    """Sensors of 10, 12 and 14 bits fill only the low end of a 16-bit sample."""
    bits = max(int(samples.max()).bit_length(), 8)
    return (samples >> (bits + bits % 2 - 8)).astype(np.uint8)


def read_photo(path: Path) -> Frame:
    """The photo, upright as its EXIF tag asks. Raises FileError if it cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as photo:
            lens = photo.getexif().get_ifd(ExifTags.IFD.Exif)
            upright = ImageOps.exif_transpose(photo) or photo
            if upright.mode.startswith("I"):  # Pillow would clip 16 bits, not scale them.
                upright = Image.fromarray(eight_bit(np.asarray(upright)))
            pixels = cv2.cvtColor(np.asarray(upright.convert("RGB")), cv2.COLOR_RGB2BGR)
    except UnidentifiedImageError as error:
        raise FileError(path, "is not an image in a known format") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(path, f"cannot be read: {cause}") from error
    focal_mm = lens.get(ExifTags.Base.FocalLengthIn35mmFilm)
    if not (isinstance(focal_mm, int) and focal_mm >= 10):
        return Frame(pixels)
    width_mm = FULL_FRAME_DIAGONAL_MM * pixels.shape[1] / math.hypot(*pixels.shape[:2])
    return Frame(pixels, hfov_rad=2 * math.atan(width_mm / 2 / focal_mm))


def is_camera(source: str) -> bool:
    """A camera is a number, or a device such as /dev/video0 or /dev/v4l/by-id/..."""
    return (source.isdecimal() and not Path(source).exists()) or source.startswith("/dev/v")


class Video:
    """A video file or a camera. Iterating blocks on a camera, and does not pace a file.

    Raises:
        MirrorheadError: If it cannot be opened, holds no frame, or is a camera that stops.
    """

    def __init__(
        self, source: str, *, size: tuple[int, int] | None = None, fps: float | None = None
    ) -> None:
        """``size`` (width, height) and ``fps`` are requests to a camera, which may ignore them."""
        self.source = source
        self.live = is_camera(source)
        self._capture = _open_camera(source, size, fps) if self.live else _open_file(Path(source))
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps: float = rate if 0 < rate <= 1000 else 30.0
        count = self._capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self.frame_count = int(count) if 0 < count < 1e9 and not self.live else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._capture.release()

    def __iter__(self) -> Iterator[Frame]:
        index, start_s, time_s = 0, 0.0, -1 / self.fps
        while (pixels := self._capture.read()[1]) is not None:
            now_s = (
                time.monotonic() if self.live else self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1e3
            )
            start_s = start_s if index else now_s
            # Some containers have no time stamps.
            time_s = now_s - start_s if now_s - start_s > time_s else time_s + 1 / self.fps
            yield Frame(pixels, index, time_s)
            index += 1
        if self.live:
            raise MirrorheadError(f"camera {self.source} stopped sending images; is it plugged in?")
        if not index:
            raise FileError(self.source, "holds no frame that can be decoded")


def _open_file(path: Path) -> cv2.VideoCapture:
    if not path.is_file():
        raise FileError(path, "is not a file" if path.exists() else "does not exist")
    # An absolute path is never taken for an address.
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    if not capture.isOpened():
        raise FileError(path, "is not a photo or video that can be read")
    return capture


def _open_camera(source: str, size: tuple[int, int] | None, fps: float | None) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(int(source) if source.isdecimal() else source)
    if not capture.isOpened():
        raise MirrorheadError(
            f"cannot open camera {source}: check that it is plugged in and not in use, "
            "and that you are in the group `video`"
        )
    if size:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    if fps:
        capture.set(cv2.CAP_PROP_FPS, fps)
    return capture
