"""Head poses from photos, folders, videos and cameras, without ROS."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.perception.calibration import GazeCalibration
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead.perception.estimator import HeadEstimator
from mirrorhead.perception.mesh_pipeline import MeshPipeline
from mirrorhead.perception.observation import FaceObservation
from mirrorhead.perception.sources import PHOTO_SUFFIXES, VIDEO_SUFFIXES, Frame, is_camera
from mirrorhead.perception.tracker import FaceTracker, Pipeline, faces_in_photo

WEBCAM_HFOV_RAD = math.radians(70)
WEBCAM_SIZES = {(320, 240), (640, 360), (640, 480), (1280, 720), (1920, 1080)}
# Other photos are mostly crops or portraits. A narrow lens also keeps a wrong guess from turning
# a face's place in the picture into a large error of its angles.
PORTRAIT_HFOV_RAD = math.radians(25)


@dataclass(frozen=True)
class PosedFrame:
    """Estimates are in the camera's body frame, in the order of ``faces``."""

    frame: Frame
    camera: CameraModel
    faces: list[FaceObservation]
    estimates: list[HeadEstimate]


class PoseReader:
    """``hfov_rad`` overrides what a file records, and what is assumed where it records nothing."""

    def __init__(
        self,
        pipeline: Pipeline | None = None,
        calibration: GazeCalibration | None = None,
        hfov_rad: float | None = None,
    ) -> None:
        self._pipeline = pipeline or MeshPipeline()
        self._calibration = calibration or GazeCalibration()
        self._hfov_rad = hfov_rad

    def photo(self, frame: Frame) -> PosedFrame:
        camera = photo_camera(frame, self._hfov_rad)
        faces = faces_in_photo(self._pipeline, frame.pixels, camera)
        return PosedFrame(frame, camera, faces, self._estimator().update(faces, 0.0))

    def video(
        self, frames: Iterator[Frame], lens: CameraModel | None = None
    ) -> Iterator[PosedFrame]:
        tracker = FaceTracker(self._pipeline)
        estimator = self._estimator()
        for frame in frames:
            height, width = frame.pixels.shape[:2]
            camera = lens or CameraModel.from_fov(width, height, self._hfov_rad or WEBCAM_HFOV_RAD)
            if (camera.width, camera.height) != (width, height):
                raise MirrorheadError(
                    f"the video is {width}x{height}, but the camera was calibrated at "
                    f"{camera.width}x{camera.height}: give its field of view with --hfov-deg"
                )
            faces = tracker.update(frame.pixels, camera, frame.time_s)
            yield PosedFrame(frame, camera, faces, estimator.update(faces, frame.time_s))

    def _estimator(self) -> HeadEstimator:
        estimator = HeadEstimator()
        estimator.start_anew(self._calibration)
        return estimator


def photo_camera(frame: Frame, hfov_rad: float | None = None) -> CameraModel:
    height, width = frame.pixels.shape[:2]
    portrait_rad = 2 * math.atan(math.tan(PORTRAIT_HFOV_RAD / 2) * width / max(width, height))
    assumed_rad = WEBCAM_HFOV_RAD if (width, height) in WEBCAM_SIZES else portrait_rad
    return CameraModel.from_fov(width, height, hfov_rad or frame.hfov_rad or assumed_rad)


def is_photo(source: str) -> bool:
    return Path(source).suffix.lower() in PHOTO_SUFFIXES


def list_sources(inputs: Sequence[str]) -> list[str]:
    """Replace each folder by its photos and videos. Raises FileError if one is missing."""
    sources = []
    for given in inputs:
        path = Path(given)
        if path.is_dir():
            found = [
                str(file)
                for file in sorted(path.rglob("*"))
                if file.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES
                and file.is_file()
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
            ]
            if not found:
                raise FileError(path, "holds no photos or videos")
            sources += found
        elif path.exists() or is_camera(given):
            sources.append(given)
        else:
            raise FileError(path, "does not exist")
    return sources
