"""One face under the mesh: the network on a few frames, and optical flow on those between."""

import math

import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.geometry.face_frame import facing_from_rotation, rotation_from_facing
from mirrorhead.perception import flow
from mirrorhead.perception.eyes import Eyes, aperture_m, eye_patches
from mirrorhead.perception.mesh import Mesh, MeshNetwork, turn_between
from mirrorhead.perception.observation import FaceObservation
from mirrorhead.perception.view import View

# The network runs again after this long, after this much of a turn, or when the flow is unsure.
NETWORK_PERIOD_S = 0.32
NETWORK_TURN_RAD = math.radians(8)
MAX_MISFIT = 0.4
MAX_FLOW_SHIFT = 0.4
EYES_PERIOD_S = 0.045

# Errors that decide how much a run of the network corrects the flow.
NETWORK_NOISE_RAD = math.radians(1.0)
FLOW_DRIFT_RAD = math.radians(0.25)
FLOW_ERROR_SHARE = 0.3

MAX_RUNS = 4
CENTRED = 0.15
MIRROR_CHECK_RAD = math.radians(45)
MAX_MIRROR_GAP_RAD = math.radians(20)
MAX_SHARE_OUTSIDE = 0.4

POSE_SD_RAD = np.radians([3.0, 4.5])
# The mesh's yaw flattens towards a profile; beyond this it is stretched again, and is less sure.
FLATTENS_RAD = math.radians(45)
STRETCH = 0.9
FACE_SIZE_SD = 0.07


def settled_mesh(network: MeshNetwork, image: Pixels, view: View) -> Mesh | None:
    """Run the network until the face is in the middle of its view. None if there is no face.

    The network reports a face, with a wrong pose, also when it sees only half of one.
    """
    for run in range(MAX_RUNS):
        mesh = network(image, view)
        aim = mesh.centred().view
        if mesh.presence < (0.5 if run else 0.01) or aim.axis[0] < 0.2 or aim.reach > 1:
            return None
        misplaced = view.offset_to(aim) + abs(math.log(aim.reach / view.reach)) / 2
        if mesh.presence > 0.5 and misplaced + abs(aim.roll_rad - view.roll_rad) / 3 < CENTRED:
            return mesh
        view = aim
    return None


def with_mirror(network: MeshNetwork, image: Pixels, mesh: Mesh) -> Mesh | None:
    """The mean of a mesh and its mirror image's, or None where the two disagree on the pose."""
    other = network(image, mesh.view, mirrored=True)
    if turn_between(mesh.rotation, other.rotation) > MAX_MIRROR_GAP_RAD:
        return None
    return Mesh(mesh.view, (mesh.points + other.points) / 2, mesh.presence)


class MeshFace:
    # Set at each run of the network.
    _centred: Mesh
    _template: flow.Template
    _anchor_rotation: Floats
    _age_s: float
    _eye_patches: Floats

    def __init__(
        self, network: MeshNetwork, image: Pixels, mesh: Mesh, *, use_flow: bool = True
    ) -> None:
        self._network = network
        self._use_flow = use_flow
        self._eyes = Eyes()
        self._eyes_age_s = math.inf
        self.misfit = 0.0
        self._variance = NETWORK_NOISE_RAD**2
        self._anchor(mesh, mesh, image)

    @property
    def view(self) -> View:
        return self._centred.view

    def succeed(self, earlier: object) -> None:
        """Take over what was learned of this face before it was lost."""
        if isinstance(earlier, MeshFace):
            self._eyes = earlier._eyes
            self._eyes.update(self._mesh, self._eye_patches, self._aperture, 0.0)

    def follow(self, image: Pixels, step: Floats, elapsed_s: float) -> bool:
        """Find the face again, about ``step`` from where it was. Return whether it is there."""
        self._age_s += elapsed_s
        self._eyes_age_s += elapsed_s
        view = self.view.moved(step)
        self.misfit = math.inf
        if self._use_flow:
            pyramid = flow.Pyramid(image, view)
            carried, misfit = self._template.align(Mesh(view, self._centred.points, 1.0), pyramid)
            centred = carried.centred()
            if view.offset_to(centred.view) < MAX_FLOW_SHIFT:
                self.misfit, view = misfit, centred.view
        if not self.misfit < MAX_MISFIT:
            return self._refresh(image, view, None)
        turned = turn_between(carried.rotation, self._anchor_rotation)
        if self._age_s > NETWORK_PERIOD_S or turned > NETWORK_TURN_RAD:
            return self._refresh(image, view, centred)
        self._mesh, self._centred = carried, centred
        if self._eyes_age_s > EYES_PERIOD_S:
            iris_was_gone = self._eyes.iris_gone > 0.5
            self._read_eyes(image)
            if iris_was_gone != (self._eyes.iris_gone > 0.5):
                self._age_s = math.inf  # Only the network sees the lids.
        return True

    def observation(self, face: int) -> FaceObservation:
        mesh = self._mesh
        angles = facing_from_rotation(mesh.rotation)
        beyond = max(abs(angles[0]) - FLATTENS_RAD, 0.0)
        angles[0] += math.copysign(STRETCH * beyond, angles[0])
        landmarks = mesh.view.pixels(mesh.points[:, :2])
        across_and_down = landmarks.T.copy()
        # Turned, small and cut faces are less sure.
        doubt = 1 + angles[0] ** 2 + angles[1] ** 2 + (40 / mesh.view.side_px) ** 2
        doubt += 12 * self._outside
        cos, sin = math.cos(mesh.view.roll_rad), math.sin(mesh.view.roll_rad)
        right, down = self._eyes.iris.tolist()
        return FaceObservation(
            face=face,
            position=mesh.position,
            range_error=FACE_SIZE_SD,
            angles=facing_from_rotation(mesh.view.rotation @ rotation_from_facing(angles)),
            angle_sd=POSE_SD_RAD * doubt + (beyond / 2, 0),
            box=np.concatenate([across_and_down.min(1), across_and_down.max(1)]),
            eyes_open=self._eyes.open,
            gaze_cues=np.array(
                [cos * right - sin * down, sin * right + cos * down, self._eyes.trust]
            ),
            landmarks=landmarks,
        )

    def _refresh(self, image: Pixels, view: View, carried: Mesh | None) -> bool:
        fresh = settled_mesh(self._network, image, view)
        if fresh and abs(facing_from_rotation(fresh.rotation)[0]) > MIRROR_CHECK_RAD:
            fresh = with_mirror(self._network, image, fresh)
        if fresh is None or share_outside(fresh) > MAX_SHARE_OUTSIDE:
            return False
        mesh, gain = fresh, 1.0
        if carried and fresh.view is view:
            # A Kalman step. A gap that noise cannot explain means that the flow has slipped.
            turned = turn_between(carried.rotation, self._anchor_rotation)
            slip = max(turn_between(carried.rotation, fresh.rotation) - 3 * NETWORK_NOISE_RAD, 0)
            variance = (
                self._variance + FLOW_DRIFT_RAD**2 + (FLOW_ERROR_SHARE * turned) ** 2 + slip**2
            )
            gain = variance / (variance + NETWORK_NOISE_RAD**2)
            mesh = Mesh(view, carried.points + gain * (fresh.points - carried.points), 1.0)
        self._variance = gain * NETWORK_NOISE_RAD**2
        self._anchor(mesh, fresh, image)
        return True

    def _anchor(self, mesh: Mesh, fresh: Mesh, image: Pixels) -> None:
        self._mesh, self._centred = mesh, mesh.centred()
        self._template = flow.Template(mesh, flow.Pyramid(image, mesh.view))
        self._anchor_rotation, self._age_s = self._centred.rotation, 0.0
        self._aperture = aperture_m(fresh)
        self._outside = share_outside(mesh)
        self._read_eyes(image)

    def _read_eyes(self, image: Pixels) -> None:
        self._eye_patches = eye_patches(self._mesh, image)
        self._eyes.update(self._mesh, self._eye_patches, self._aperture, self._eyes_age_s)
        self._eyes_age_s = 0.0


def share_outside(mesh: Mesh) -> float:
    """The share of the landmarks that the image's edges cut off."""
    x, y = mesh.view.pixels(mesh.points[:, :2]).T
    camera = mesh.view.camera
    return np.count_nonzero((x < 0) | (y < 0) | (x > camera.width) | (y > camera.height)) / len(x)
