"""Trains the ellipsoid model on labelled photos."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.table import read_table
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.perception.appearance import upright_view
from mirrorhead.perception.detection import NetworkDetector
from mirrorhead.perception.ellipsoid import EllipsoidModel, head_features
from mirrorhead.perception.recordings import photo_camera
from mirrorhead.perception.skin import skin_regions
from mirrorhead.perception.sources import read_photo
from mirrorhead.perception.view import Square

MIN_PHOTOS = 10
FILE_COLUMN = ("file", "filename", "image", "photo", "source")
ANGLE_COLUMNS = ("yaw_deg", "yaw", "pan_deg", "pan"), ("pitch_deg", "pitch", "tilt_deg", "tilt")

_network_detector = cache(NetworkDetector)


def read_labels(path: Path, folder: Path | None = None) -> list[tuple[Path, Floats]]:
    """Each photo with its yaw and pitch in radians. Raises FileError for a bad row."""
    table = read_table(path, FILE_COLUMN)
    columns = []
    for names in (FILE_COLUMN, *ANGLE_COLUMNS):
        if (column := table.find(*names)) is None:
            raise FileError(path, f"has no column {names[0]}", line=table.header_line)
        columns.append(column)
    angles = table.numbers(columns[1:])
    for row, axis in np.argwhere(~(np.abs(angles) <= 180)):
        raise table.error(row, columns[1 + axis], "needs an angle from -180 to 180 degrees")
    photos = [(folder or path.parent) / name for name in table.texts(columns[0])]
    for row, photo in enumerate(photos):
        if not photo.is_file():
            raise table.error(row, columns[0], f"there is no {photo}; see --photos")
    return list(zip(photos, np.radians(angles), strict=True))


def box_features(detector: str, image: Pixels, camera: CameraModel) -> Floats | None:
    """The features in the first box that the "skin" or the "network" detector finds, if any."""
    size = np.array([camera.width, camera.height])
    whole = Square((size - 1) / 2, size.max())
    boxes = (
        skin_regions(image) if detector == "skin" else _network_detector().detect(image, whole, 0.1)
    )
    return head_features(image, upright_view(camera, boxes[0])) if boxes else None


def train(labelled: Iterable[tuple[Path, Floats]], detector: str) -> tuple[EllipsoidModel, int]:
    """The model, and the number of photos in which a face was found."""
    features, poses = [], []
    for path, pose in labelled:
        frame = read_photo(path)
        if (found := box_features(detector, frame.pixels, photo_camera(frame))) is not None:
            features.append(found)
            poses.append(pose)
    if len(poses) < MIN_PHOTOS:
        raise MirrorheadError(f"found a face in {len(poses)} photos; training needs {MIN_PHOTOS}")
    return EllipsoidModel.fit(np.array(features), np.array(poses)), len(poses)
