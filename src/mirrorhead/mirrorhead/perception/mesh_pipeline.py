"""The default pipeline: where and when to look for faces, and which detections to believe."""

import math
from collections.abc import Sequence

import numpy as np

from mirrorhead.arrays import Pixels
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.perception.appearance import AppearanceFace, default_model, nose_likelihood
from mirrorhead.perception.detection import Detection, NetworkDetector
from mirrorhead.perception.ellipsoid import EllipsoidModel
from mirrorhead.perception.mesh import MARGIN, MeshNetwork
from mirrorhead.perception.mesh_face import (
    MAX_SHARE_OUTSIDE,
    MeshFace,
    settled_mesh,
    share_outside,
    with_mirror,
)
from mirrorhead.perception.view import Square, View

Face = MeshFace | AppearanceFace

SEARCH_PERIOD_S = 2.0  # while every known face is in view
CANDIDATE_SCORE = 0.08
SURE_SCORE = 0.5
SCORE_UNEXPECTED = 0.9  # Without a mesh to deny it, a fist can pass for a face at 0.8.
SCORE_WITH_MESH = 0.35
MAX_DOUBTFUL = 2  # candidates of one window that get a closer look
CLOSE_UP = 3.5  # sides of the box
TILE_SHARE = 0.56
SMALL_FACE_SHARE = 0.15
ROLL_RAD = math.radians(60)
MIN_FACE_PX = 12
MIN_BOX_PX = 32  # without a mesh
ROLLED_RAD = math.radians(20)
MIN_TURN_WITHOUT_MESH = 0.35  # of the nose, in sides of the box. The mesh fails on no other face.
SAME_FACE = 0.7


class MeshPipeline:
    """Without ``use_flow``, the landmark network runs on every frame."""

    def __init__(self, model: EllipsoidModel | None = None, *, use_flow: bool = True) -> None:
        self._detector = NetworkDetector()
        self._network = MeshNetwork()
        self._model = model or default_model("network")
        self._use_flow = use_flow
        self._searched_s = 0.0
        self._searches = 0

    def survey(self, image: Pixels, camera: CameraModel) -> list[Face]:
        """Search a photo: all of it, then closer for small faces, then for unusual ones."""
        whole, tiles, others = _windows(camera)
        faces = self._faces_in(whole, image, camera, [], whole)
        if all(face.view.side_px < SMALL_FACE_SHARE * whole.side_px for face in faces):
            for window in [*tiles, *(() if faces else others)]:
                known = [face.view for face in faces]
                # The more places are searched, the likelier one of them is to resemble a face.
                expected = None if faces or window.side_px < whole.side_px else whole
                faces += self._faces_in(window, image, camera, known, expected)
        return faces

    def search(
        self,
        image: Pixels,
        camera: CameraModel,
        time_s: float,
        followed: Sequence[View],
        lost: Sequence[View],
    ) -> list[Face]:
        """Search one window of a video's frame, unless nobody is missing and it is too soon."""
        if followed and not lost and 0 <= time_s - self._searched_s < SEARCH_PERIOD_S:
            return []
        self._searched_s = time_s
        whole, tiles, others = _windows(camera)
        closer = [*tiles, *others]
        turn, self._searches = self._searches, self._searches + 1
        if lost:
            square = lost[turn % len(lost)].square
            close_up = Square(square.centre, square.side_px * CLOSE_UP, square.roll_rad)
            if faces := self._faces_in(close_up, image, camera, followed, square):
                return faces
        window = closer[turn // 2 % len(closer)] if turn % 2 else whole
        return self._faces_in(window, image, camera, followed)

    def _faces_in(
        self,
        window: Square,
        image: Pixels,
        camera: CameraModel,
        known: Sequence[View],
        expected: Square | None = None,
    ) -> list[Face]:
        """Where one is ``expected``, the first face needs less evidence."""
        faces: list[Face] = []

        def is_new(view: View) -> bool:
            others = [*known, *(face.view for face in faces)]
            return all(view.offset_to(other) > SAME_FACE for other in others)

        doubtful = 0
        min_score = CANDIDATE_SCORE if expected else SCORE_WITH_MESH
        for found in self._detector.detect(image, window, min_score):
            if not is_new(View.around(camera, found, MARGIN)):
                continue
            if found.score < SURE_SCORE:
                doubtful += 1
                if doubtful > MAX_DOUBTFUL:
                    break
                found = self._closer_look(image, found)
            awaited = expected and math.dist(found.centre, expected.centre) < 0.7 * expected.side_px
            face = self._acquire(
                image, camera, found, SURE_SCORE if awaited and not faces else SCORE_UNEXPECTED
            )
            if face and is_new(face.view):
                faces.append(face)
        return faces

    def _closer_look(self, image: Pixels, found: Detection) -> Detection:
        best = found
        for roll in (found.roll_rad, 0.0):
            close_up = Square(found.centre, found.side_px * CLOSE_UP, roll)
            for again in self._detector.detect(image, close_up, best.score):
                if (
                    again.score > best.score
                    and math.dist(again.centre, found.centre) < found.side_px
                ):
                    best = again
            if best.score > SURE_SCORE or best.score < 2 * CANDIDATE_SCORE:
                break
        return best

    def _acquire(
        self, image: Pixels, camera: CameraModel, found: Detection, score_without_mesh: float
    ) -> Face | None:
        if found.score < SCORE_WITH_MESH or found.side_px < MIN_FACE_PX:
            return None
        for roll in (found.roll_rad, 0.0):
            view = View.around(camera, Square(found.centre, found.side_px, roll), MARGIN)
            mesh = settled_mesh(self._network, image, view)
            if mesh and abs(mesh.view.roll_rad) > ROLLED_RAD:  # Both networks underrate a roll.
                mesh = settled_mesh(self._network, image, mesh.centred().view)
            mesh = mesh and with_mirror(self._network, image, mesh)
            if mesh and share_outside(mesh) > MAX_SHARE_OUTSIDE:
                return None
            if mesh:
                return MeshFace(self._network, image, mesh, use_flow=self._use_flow)
        x, y = found.centre
        inside = min(x, y, camera.width - x, camera.height - y) > found.side_px / 2
        turned = math.hypot(*found.nose) > MIN_TURN_WITHOUT_MESH
        if (
            found.score < score_without_mesh
            or found.side_px < MIN_BOX_PX
            or not (inside and turned)
        ):
            return None
        return AppearanceFace(self._model, image, camera, found, nose_likelihood(found.nose))


def _windows(camera: CameraModel) -> tuple[Square, list[Square], list[Square]]:
    """The whole image, overlapping tiles for small faces, and others for rolled or huge ones."""
    size = np.array([camera.width, camera.height])
    middle, side = (size - 1) / 2, float(size.max())
    across, down = np.maximum(size - TILE_SHARE * side, 0) / 2
    places = sorted({(x, y) for x in (-across, across) for y in (-down, down)})
    tiles = [Square(middle + place, TILE_SHARE * side) for place in places]
    rolled = [Square(middle, side, roll) for roll in (-ROLL_RAD, ROLL_RAD)]
    return Square(middle, side), tiles, [*rolled, Square(middle, 1.8 * side)]
