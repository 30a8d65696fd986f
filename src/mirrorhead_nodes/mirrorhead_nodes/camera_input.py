"""The subscriptions to one camera: raw or compressed images, and its description."""

import math
from collections.abc import Callable
from typing import TypeAlias

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from mirrorhead.arrays import Pixels
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead_nodes.messages.images import camera_from_message, pixels_from_message

ImageMessage: TypeAlias = Image | CompressedImage

PATIENCE_IMAGES = 10


class CameraInput:
    """Subscribes best effort, which every publisher matches, unless ``reliable`` is set."""

    def __init__(
        self,
        node: Node,
        namespace: str,
        on_image: Callable[[ImageMessage], None],
        *,
        compressed: bool,
        reliable: bool,
        hfov_deg: float,
    ) -> None:
        self._node = node
        self._hfov_deg = hfov_deg
        self._calibrated: CameraModel | None = None
        self._model: CameraModel | None = None
        self.info = CameraInfo()
        self.fault = ""
        self._images_without_info = 0

        best_effort = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        # Derived from the resolved name, so that one remapping moves both.
        topic = node.resolve_topic_name(f"{namespace}/image_raw") + "/compressed" * compressed
        images = node.create_subscription(
            CompressedImage if compressed else Image,
            topic if compressed else f"{namespace}/image_raw",
            on_image,
            1 if reliable else best_effort,
        )
        self.topic: str = images.topic_name
        node.create_subscription(CameraInfo, f"{namespace}/camera_info", self._on_info, best_effort)

    def read(self, message: ImageMessage) -> tuple[Pixels, CameraModel] | None:
        """BGR pixels and the camera that took them; or None, with the reason in ``fault``."""
        try:
            pixels = pixels_from_message(message)
            camera = self.model(pixels)
        except MirrorheadError as error:
            self.fault = f"{self.topic}: {error}"
            return None
        self.fault = ""
        # The first camera_info may come a little after the first image.
        self._images_without_info += self._calibrated is None
        if self._images_without_info == PATIENCE_IMAGES and self._calibrated is None:
            self._node.get_logger().warning(
                f"{self.topic} has no calibrated camera_info: assuming a field of view of "
                f"{self._hfov_deg:g} degrees (parameter hfov_deg)"
            )
        return pixels, camera

    def model(self, pixels: Pixels) -> CameraModel:
        """The camera that took these pixels. Raises MirrorheadError if camera_info cannot fit."""
        height, width = pixels.shape[:2]
        if self._model is None or (self._model.width, self._model.height) != (width, height):
            lens = self._calibrated or CameraModel.from_fov(
                width, height, math.radians(self._hfov_deg)
            )
            if not math.isclose(lens.width / lens.height, width / height, rel_tol=0.02):
                raise MirrorheadError(
                    f"the images are {width}x{height}, but camera_info is for "
                    f"{lens.width}x{lens.height}; calibrate the camera at this size"
                )
            self._model = lens.resized(width, height)
        return self._model

    def _on_info(self, message: CameraInfo) -> None:
        self.info, calibrated = message, camera_from_message(message)
        if calibrated != self._calibrated:
            self._calibrated, self._model = calibrated, None
