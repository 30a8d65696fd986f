"""What `mirrorhead pose` writes: the table, and annotated copies."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from mirrorhead.arrays import Pixels
from mirrorhead.errors import FileError
from mirrorhead.files.atomic import replacing
from mirrorhead.files.spreadsheet import as_text_cell
from mirrorhead.perception.drawing import draw_face
from mirrorhead.perception.recordings import PosedFrame, is_photo
from mirrorhead.perception.sources import PHOTO_SUFFIXES, is_camera

COLUMNS = (
    *("source", "frame", "time_s", "face", "x_m", "y_m", "z_m", "yaw_deg", "pitch_deg", "roll_deg"),
    *("gaze_yaw_deg", "gaze_pitch_deg", "gaze_yaw_sd_deg", "gaze_pitch_sd_deg"),
    *("yaw_sd_deg", "pitch_sd_deg", "eyes_open"),
)
CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


def table_rows(source: str, posed: PosedFrame) -> Iterator[list[object]]:
    for head in posed.estimates:
        variances = [*head.gaze_covariance.diagonal(), *head.angle_covariance.diagonal()[:2]]
        angles = [*head.angles, *head.gaze, *map(math.sqrt, variances)]
        yield [
            *(as_text_cell(source), posed.frame.index, f"{head.time_s:.3f}", head.face),
            *(f"{metres:z.4f}" for metres in head.position.tolist()),
            *(f"{math.degrees(angle):z.2f}" for angle in angles),
            f"{head.eyes_open:.2f}",
        ]


def annotated_paths(sources: Sequence[str], out: Path) -> list[Path]:
    """Where each source's copy goes: ``out`` itself if it names a file, or into that folder."""
    if out.suffix.lower() in PHOTO_SUFFIXES | set(CODECS) and not out.is_dir():
        if len(sources) > 1:
            raise FileError(out, f"names one file, for {len(sources)} inputs; name a folder")
        if is_photo(sources[0]) != is_photo(out.name):
            endings = sorted(PHOTO_SUFFIXES) if is_photo(sources[0]) else CODECS
            raise FileError(out, f"should end in one of {', '.join(endings)}")
        return [out]
    paths: dict[Path, None] = {}
    for index, source in enumerate(sources):
        stem = "camera" if is_camera(source) else Path(source).stem
        suffix = Path(source).suffix if is_photo(source) else ".mp4"
        path = out / f"{stem}_pose{suffix}"
        paths[out / f"{stem}_pose_{index}{suffix}" if path in paths else path] = None
    return list(paths)


def write_photo(path: Path, posed: PosedFrame) -> None:
    with replacing(path) as scratch:
        if not cv2.imwrite(str(scratch), _annotated(posed)):
            raise FileError(path, "cannot be written")


def writing_video(path: Path, fps: float, frames: Iterator[PosedFrame]) -> Iterator[PosedFrame]:
    """Pass the frames on, and write each to a video that appears when they end."""
    writer = cv2.VideoWriter()
    codec = cv2.VideoWriter_fourcc(*CODECS[path.suffix.lower()])
    with replacing(path) as scratch:
        try:
            for posed in frames:
                size = posed.camera.width, posed.camera.height
                if not (writer.isOpened() or writer.open(str(scratch), codec, round(fps, 2), size)):
                    raise FileError(path, "cannot be written")
                writer.write(_annotated(posed))
                yield posed
        finally:
            writer.release()


def _annotated(posed: PosedFrame) -> Pixels:
    canvas = np.array(posed.frame.pixels)
    for face, estimate in zip(posed.faces, posed.estimates, strict=True):
        draw_face(canvas, posed.camera, face, estimate.gaze)
    return canvas
