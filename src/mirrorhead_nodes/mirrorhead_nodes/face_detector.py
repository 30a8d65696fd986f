"""The node that does all the work on pixels."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mirrorhead_msgs.msg import Faces
from sensor_msgs.msg import Image

from mirrorhead.arrays import Pixels
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.heads.description import HeadDescription
from mirrorhead.perception.drawing import draw_face
from mirrorhead.perception.frame_rate import FrameCounter
from mirrorhead.perception.observation import FaceObservation
from mirrorhead.perception.pipelines import PIPELINES, load_pipeline
from mirrorhead.perception.stereo import FaceSizes
from mirrorhead.perception.tracker import FaceTracker
from mirrorhead_nodes.camera_input import CameraInput, ImageMessage
from mirrorhead_nodes.messages.faces import faces_message
from mirrorhead_nodes.messages.images import image_message, right_camera_pose
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_nodes.node import ERROR, OK, WARN, MirrorheadNode, Status

SILENCE_S = 2.0
STEREO_PERIOD_S = 0.15
SAME_INSTANT_S = 0.017


@dataclass(frozen=True)
class _LeftFrame:
    time_s: float
    pixels: Pixels
    camera: CameraModel
    faces: list[FaceObservation]


class FaceDetector(MirrorheadNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("face_detector", **options)
        path = self.parameter("head", "", "The head's YAML file, for its cameras; may be empty")
        cameras = HeadDescription.load(Path(path)).cameras if path else None
        method = self.parameter("method", "mesh", "How faces are found", choices=list(PIPELINES))
        model = self.parameter("appearance_model", "", "A file from `mirrorhead appearance train`")
        transport = self.parameter(
            "image_transport", "raw", "How images arrive", choices=("raw", "compressed")
        )
        reliable = self.parameter(
            "reliable", False, "Subscribe reliably, for a link that loses large images"
        )
        hfov_deg = self.parameter(
            "hfov_deg",
            cameras.left.hfov_deg if cameras else 70.0,
            "Field of view that is assumed without a calibrated camera_info",
            limits=(10, 170),
        )
        self._right_mount: Pose | None = None
        if cameras and cameras.right and cameras.right.mount == cameras.left.mount:
            left, right = cameras.left.pose, cameras.right.pose
            self._right_mount = Pose(
                left.from_parent(right.position), left.rotation.T @ right.rotation
            )
        self._tracker = FaceTracker(load_pipeline(method, Path(model) if model else None))
        self._sizes = FaceSizes()
        self._faces = self.create_publisher(Faces, "faces", 10)
        self._drawn = self.create_publisher(Image, "faces/image", 1)
        self._left, self._right = (
            CameraInput(
                self,
                f"camera/{side}",
                on_image,
                compressed=transport == "compressed",
                reliable=reliable,
                hfov_deg=hfov_deg,
            )
            for side, on_image in (("left", self._on_left), ("right", self._on_right))
        )
        self._last_left: _LeftFrame | None = None
        self._last_right: ImageMessage | None = None
        self._paired_s = -math.inf
        self._received_s = time.monotonic()
        self._counter = FrameCounter()

    def status(self) -> Status:
        faces = self._last_left.faces if self._last_left else []
        values = {
            "frames": self._counter.frames,
            "dropped frames": self._counter.dropped,
            "faces": len(faces),
            "range from": "stereo" if any(map(self._sizes.knows, faces)) else "the face's size",
        }
        if time.monotonic() - self._received_s > SILENCE_S:
            return Status(WARN, f"waiting for images on {self._left.topic}", values)
        if fault := self._left.fault or self._right.fault:
            return Status(ERROR, fault, values)
        return Status(OK, "tracking" if faces else "no face in view", values)

    def _on_left(self, message: ImageMessage) -> None:
        self._received_s = time.monotonic()
        if not (read := self._left.read(message)):
            return
        pixels, camera = read
        time_s = seconds_from_stamp(message.header.stamp)
        faces = self._tracker.update(pixels, camera, time_s)
        self._faces.publish(faces_message([*map(self._sizes.apply, faces)], message.header))
        self._counter.add(time_s)
        self._last_left = _LeftFrame(time_s, pixels, camera, faces)
        self._measure_stereo()
        if self._drawn.get_subscription_count():
            canvas = pixels.copy()
            for face in faces:
                draw_face(canvas, camera, face)
            self._drawn.publish(image_message(canvas, message.header))

    def _on_right(self, message: ImageMessage) -> None:
        self._last_right = message
        self._measure_stereo()

    def _measure_stereo(self) -> None:
        left, message = self._last_left, self._last_right
        if not (left and left.faces and message):
            return
        apart_s = abs(seconds_from_stamp(message.header.stamp) - left.time_s)
        if apart_s > SAME_INSTANT_S or abs(left.time_s - self._paired_s) < STEREO_PERIOD_S:
            return
        self._paired_s = left.time_s
        pose = right_camera_pose(self._left.info, self._right.info) or self._right_mount
        if pose and (right := self._right.read(message)):
            self._sizes.measure(left.faces, (left.pixels, left.camera), right, pose)
