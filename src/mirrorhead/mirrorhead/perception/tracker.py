"""Gives each face an id that lasts through crossings and short occlusions."""

import itertools
import math
from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.perception.observation import FaceObservation
from mirrorhead.perception.view import View

USUAL_STEP_S = 1 / 30
MEMORY_S = 2.0
EAGER_S = 0.4  # A lost face is looked for in every frame at first, and then in a few.
RETRY_PERIOD_S = 0.15
COASTING_S = 1.0
SAME_FACE = 0.5
MAX_COST = 6.0
COLOUR_PERIOD_S = 1.0


class Face(Protocol):
    """One face as a pipeline sees it."""

    @property
    def view(self) -> View: ...

    @property
    def misfit(self) -> float:
        """How unlike the last frame's face this one looks."""

    def follow(self, image: Pixels, step: Floats, elapsed_s: float) -> bool: ...

    def succeed(self, earlier: object) -> None: ...

    def observation(self, face: int) -> FaceObservation: ...


class Pipeline(Protocol):
    def survey(self, image: Pixels, camera: CameraModel) -> Sequence[Face]:
        """Every face in a photo."""

    def search(
        self,
        image: Pixels,
        camera: CameraModel,
        time_s: float,
        followed: Sequence[View],
        lost: Sequence[View],
    ) -> Sequence[Face]:
        """Faces other than the ``followed`` ones in a video's frame, at a bounded cost."""


class _Track:
    def __init__(self, number: int, face: Face, image: Pixels, time_s: float) -> None:
        self.number, self.face = number, face
        self.born_s = self.seen_s = time_s
        self.axis = face.view.axis
        self.velocity = np.zeros(3)
        self.colours, self._coloured_s = _colours(image, face.view), time_s

    def step(self, time_s: float) -> Floats:
        return self.velocity * min(time_s - self.seen_s, COASTING_S)

    def saw(self, image: Pixels, time_s: float) -> None:
        axis, elapsed_s = self.face.view.axis, time_s - self.seen_s
        measured = (axis - self.axis) / max(elapsed_s, 0.005)
        self.velocity += (measured - self.velocity) * -math.expm1(-elapsed_s / 0.025)
        self.axis, self.seen_s = axis, time_s
        if time_s - self._coloured_s > COLOUR_PERIOD_S:
            self.colours = (self.colours + _colours(image, self.face.view)) / 2
            self._coloured_s = time_s

    def cost(self, view: View, colours: Floats, time_s: float) -> float:
        """How unlikely it is that a face which was just found is this lost one."""
        own = self.face.view
        # It may have walked on, or stopped behind whatever hid it.
        offset = min(view.offset_to(own.moved(self.step(time_s))), view.offset_to(own) + 0.5)
        return (
            offset / (0.7 + 1.5 * (time_s - self.seen_s))
            + 3 * abs(math.log(view.reach / own.reach))
            + 7 * cv2.compareHist(self.colours, colours, cv2.HISTCMP_BHATTACHARYYA)
        )


class FaceTracker:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._numbers = itertools.count(1)
        self._tracks: list[_Track] = []
        self._camera: CameraModel | None = None
        self._stamp_s = self._time_s = self._retried_s = 0.0

    def update(self, image: Pixels, camera: CameraModel, time_s: float) -> list[FaceObservation]:
        """The faces in a stream's next BGR image."""
        first = camera != self._camera
        if first:
            self._tracks, self._camera = [], camera
        # Stamps may stand still or start again, so only their steps are used.
        step_s, self._stamp_s = time_s - self._stamp_s, time_s
        last_s = self._time_s
        step_s *= not first
        time_s = self._time_s = last_s + (min(step_s, MEMORY_S) if step_s > 0 else USUAL_STEP_S)
        self._tracks = [
            t for t in self._tracks if time_s - t.seen_s < MEMORY_S or t.seen_s == last_s
        ]
        seen = self._follow([t for t in self._tracks if t.seen_s == last_s], image, time_s)
        lost = [track for track in self._tracks if track not in seen]
        if first:
            found = self._pipeline.survey(image, camera)
        else:
            followed = [track.face.view for track in seen]
            sought = self._worth_seeking(lost, time_s)
            found = self._pipeline.search(image, camera, time_s, followed, sought)
        seen += self._identify(found, lost, image, time_s)
        seen.sort(key=lambda track: track.number)
        return [track.face.observation(track.number) for track in seen]

    def _follow(self, tracks: list[_Track], image: Pixels, time_s: float) -> list[_Track]:
        present = [t for t in tracks if t.face.follow(image, t.step(time_s), time_s - t.seen_s)]
        seen: list[_Track] = []
        # When one face passes behind another, both tracks end up on the one in front.
        for track in sorted(present, key=lambda track: track.face.misfit):
            if all(track.face.view.offset_to(other.face.view) > SAME_FACE for other in seen):
                track.saw(image, time_s)
                seen.append(track)
        return seen

    def _worth_seeking(self, lost: list[_Track], time_s: float) -> list[View]:
        # What was seen only for an instant may have been no face, and is not worth as much time.
        lost = [t for t in lost if time_s - t.seen_s < 0.1 + 4 * (t.seen_s - t.born_s)]
        if time_s - self._retried_s > RETRY_PERIOD_S:
            self._retried_s = time_s
        else:
            lost = [track for track in lost if time_s - track.seen_s < EAGER_S]
        views = [track.face.view.moved(track.step(time_s)) for track in lost]
        return [view for view in views if view.axis[0] > 0.2]

    def _identify(
        self, found: Sequence[Face], lost: list[_Track], image: Pixels, time_s: float
    ) -> list[_Track]:
        colours = [_colours(image, face.view) for face in found if lost]
        pairs = sorted(
            (track.cost(face.view, colours[index], time_s), index, number)
            for index, face in enumerate(found)
            for number, track in enumerate(lost)
        )
        owners: dict[int, _Track] = {}
        for cost, index, number in pairs:
            if cost < MAX_COST and index not in owners and lost[number] not in owners.values():
                owners[index] = track = lost[number]
                found[index].succeed(track.face)
                track.face = found[index]
                track.saw(image, time_s)
        for index, face in enumerate(found):
            if index not in owners:
                owners[index] = _Track(next(self._numbers), face, image, time_s)
                self._tracks.append(owners[index])
        return list(owners.values())


def faces_in_photo(pipeline: Pipeline, image: Pixels, camera: CameraModel) -> list[FaceObservation]:
    return [face.observation(n) for n, face in enumerate(pipeline.survey(image, camera), 1)]


def _colours(image: Pixels, view: View) -> Floats:
    """A histogram of the head and the clothes below it, which tells most people apart."""
    bust = View(view.camera, view.rays(np.array([0.0, 0.7])), view.roll_rad, 1.6 * view.reach)
    strip = cv2.cvtColor(bust.crop(image, 48)[:, 16:32], cv2.COLOR_BGR2YCrCb)
    counts = cv2.calcHist([strip], [0, 1, 2], None, [5, 16, 16], [0, 256] * 3).ravel()
    return counts / counts.sum()
