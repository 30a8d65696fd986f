"""Follows faces from frame to frame."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from mirrorhead.arrays import Pixels
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.face_frame import facing_from_rotation
from mirrorhead.perception.detection import NetworkDetector
from mirrorhead.perception.mesh import MARGIN, Mesh, MeshNetwork
from mirrorhead.perception.observation import FaceObservation
from mirrorhead.perception.view import View

SEARCH_PERIOD_S = 0.5
MEMORY_S = 1.5


@dataclass(eq=False)
class _Track:
    face: int
    mesh: Mesh
    seen_s: float


class FaceTracker:
    def __init__(self) -> None:
        self._detector = NetworkDetector()
        self._network = MeshNetwork()
        self.reset()

    def reset(self) -> None:
        self._tracks: list[_Track] = []
        self._ids = itertools.count(1)
        self._searched_s = -math.inf

    def photo(self, image: Pixels, camera: CameraModel) -> list[FaceObservation]:
        """The faces in an image that has no past."""
        self.reset()
        return self.update(image, camera, 0.0)

    def update(self, image: Pixels, camera: CameraModel, time_s: float) -> list[FaceObservation]:
        self._tracks = [track for track in self._tracks if abs(time_s - track.seen_s) < MEMORY_S]
        seen: list[_Track] = []
        for track in self._tracks:
            mesh = self._network(image, track.mesh.next_view())
            if mesh.presence > 0.5 and not any(_apart(t.mesh.view, mesh.view) < 0.5 for t in seen):
                track.mesh, track.seen_s = mesh, time_s
                seen.append(track)
        if (
            len(seen) < max(len(self._tracks), 1)
            or abs(time_s - self._searched_s) > SEARCH_PERIOD_S
        ):
            self._searched_s = time_s
            self._search(image, camera, time_s, seen)
        return [_observation(track) for track in seen]

    def _search(
        self, image: Pixels, camera: CameraModel, time_s: float, seen: list[_Track]
    ) -> None:
        for found in self._detector.detect(image, 0.5):
            view = View.around(camera, found.centre, found.side_px * MARGIN, found.roll_rad)
            if any(_apart(track.mesh.view, view) < 0.7 for track in seen):
                continue
            mesh = self._network(image, self._network(image, view).next_view())
            if mesh.presence < 0.5:
                continue
            lost = [t for t in self._tracks if t not in seen and _apart(t.mesh.view, view) < 3]
            if lost:
                track = min(lost, key=lambda t: _apart(t.mesh.view, view))
                track.mesh, track.seen_s = mesh, time_s
            else:
                track = _Track(next(self._ids), mesh, time_s)
                self._tracks.append(track)
            seen.append(track)


def _apart(first: View, second: View) -> float:
    return math.dist(first.rotation[:, 0], second.rotation[:, 0]) / first.reach


def _observation(track: _Track) -> FaceObservation:
    mesh = track.mesh
    landmarks = mesh.view.pixels(mesh.points[:, :2])
    return FaceObservation(
        face=track.face,
        position=mesh.position,
        range_error=0.08,
        angles=facing_from_rotation(mesh.rotation),
        angle_sd=np.radians([3.0, 3.0]),
        box=np.concatenate([landmarks.min(0), landmarks.max(0)]),
        eyes_open=1.0,
        landmarks=landmarks,
    )
