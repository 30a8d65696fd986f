"""The node that does all the work on pixels."""

import time
from typing import Any

from mirrorhead_msgs.msg import Faces
from sensor_msgs.msg import Image

from mirrorhead.errors import MirrorheadError
from mirrorhead.perception.drawing import draw_face
from mirrorhead.perception.tracker import FaceTracker
from mirrorhead_nodes.camera_input import CameraInput, ImageMessage
from mirrorhead_nodes.messages.faces import faces_message
from mirrorhead_nodes.messages.images import image_message, pixels_from_message
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_nodes.node import ERROR, OK, WARN, MirrorheadNode, Status

SILENCE_S = 2.0


class FaceDetector(MirrorheadNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("face_detector", **options)
        transport = self.parameter(
            "image_transport", "raw", "How images arrive", choices=("raw", "compressed")
        )
        reliable = self.parameter(
            "reliable", False, "Subscribe reliably, for a link that loses large images"
        )
        hfov_deg = self.parameter(
            "hfov_deg", 70.0, "Field of view assumed without camera_info", limits=(10, 170)
        )
        self._tracker = FaceTracker()
        self._faces = self.create_publisher(Faces, "faces", 10)
        self._drawn = self.create_publisher(Image, "faces/image", 1)
        self._left = CameraInput(
            self,
            "camera/left",
            self._on_image,
            compressed=transport == "compressed",
            reliable=reliable,
            hfov_deg=hfov_deg,
        )
        self._received_s = time.monotonic()
        self._frames = 0
        self._visible = 0
        self._fault = ""

    def status(self) -> Status:
        values = {"frames": self._frames, "faces": self._visible}
        if time.monotonic() - self._received_s > SILENCE_S:
            return Status(WARN, f"waiting for images on {self._left.topic}", values)
        if self._fault:
            return Status(ERROR, self._fault, values)
        return Status(OK, "tracking" if self._visible else "no face in view", values)

    def _on_image(self, message: ImageMessage) -> None:
        self._received_s = time.monotonic()
        try:
            pixels = pixels_from_message(message)
        except MirrorheadError as error:
            self._fault = f"{self._left.topic}: {error}"
            return
        camera = self._left.model(pixels)
        faces = self._tracker.update(pixels, camera, seconds_from_stamp(message.header.stamp))
        self._faces.publish(faces_message(faces, message.header))
        self._frames, self._visible, self._fault = self._frames + 1, len(faces), ""
        if self._drawn.get_subscription_count():
            canvas = pixels.copy()
            for face in faces:
                draw_face(canvas, camera, face)
            self._drawn.publish(image_message(canvas, message.header))
