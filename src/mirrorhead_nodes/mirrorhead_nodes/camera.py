"""Publishes a webcam, a video file or a registered source, such as Gazebo."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from mirrorhead.arrays import Pixels
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.heads.description import HeadDescription
from mirrorhead.perception.sources import Video
from mirrorhead_nodes.messages.images import camera_info_message, image_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds
from mirrorhead_nodes.node import ERROR, OK, WARN, MirrorheadNode, Status

RETRY_S = 1.0
SILENCE_S = 2.0


class CameraSource(Protocol):
    """Other packages register one under ``mirrorhead.camera_sources``; it is made with the side."""

    def images(self, stop: threading.Event) -> Iterator[tuple[float, Pixels]]:
        """Yield the ROS time and the BGR pixels of each image, until ``stop`` is set."""


class VideoSource:
    """A camera as it delivers, or a file at its own pace."""

    def __init__(
        self, open_video: Callable[[], Video], now_s: Callable[[], float], loop: bool
    ) -> None:
        self._open, self._now_s, self._loop = open_video, now_s, loop
        self._opened: Video | None = open_video()  # A wrong name fails at start-up.

    def images(self, stop: threading.Event) -> Iterator[tuple[float, Pixels]]:
        while True:
            video, self._opened = self._opened or self._open(), None
            start_s = time.monotonic()
            with video:
                for frame in video:
                    early_s = 0 if video.live else start_s + frame.time_s - time.monotonic()
                    if stop.wait(max(early_s, 0)):
                        return
                    yield self._now_s(), frame.pixels
            if not self._loop or stop.wait(1 / video.fps):
                return


class Camera(MirrorheadNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("camera", **options)
        self._side = self.parameter("side", "left", "Which camera.", choices=("left", "right"))
        head = self.parameter("head", "", "Head file that describes the lens; empty if unknown.")
        self._mount = (
            getattr(HeadDescription.load(Path(head)).cameras, self._side) if head else None
        )
        self._name = self.parameter("source", "/dev/video0", "A device, a video file, or gazebo.")
        self._source = self._make_source()
        self._images = self.create_publisher(Image, f"camera/{self._side}/image_raw", 1)
        self._infos = self.create_publisher(CameraInfo, f"camera/{self._side}/camera_info", 1)
        self._count, self._last_image_s, self._fault = 0, -math.inf, ""
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._publish_images, name="camera", daemon=True)
        self._thread.start()

    def destroy_node(self) -> None:
        self._stop.set()
        self._thread.join(timeout=SILENCE_S)
        super().destroy_node()

    def status(self) -> Status:
        level, message = OK, "publishing"
        if self._fault:
            level, message = ERROR, self._fault
        elif time.monotonic() - self._last_image_s > SILENCE_S:
            level, message = WARN, f"waiting for images from {self._name}"
        return Status(level, message, {"images": self._count}, hardware_id=self._name)

    def _make_source(self) -> CameraSource:
        width = self.parameter("width", 640, "Asked of a device.", limits=(16, 8192))
        height = self.parameter("height", 480, "Asked of a device.", limits=(16, 8192))
        fps = self.parameter("fps", 30.0, "Asked of a device.", limits=(1, 240))
        loop = self.parameter("loop", False, "Repeat a file, rather than exit at its end.")
        for source in metadata.entry_points(group="mirrorhead.camera_sources", name=self._name):
            return source.load()(self._side)
        return VideoSource(
            lambda: Video(self._name, size=(width, height), fps=fps), self.now_s, loop
        )

    def _publish_images(self) -> None:
        while not (self.finished or self._stop.is_set()):
            try:
                for time_s, pixels in self._source.images(self._stop):
                    self._publish(time_s, pixels)
                self.finished = True
            except MirrorheadError as error:  # An unplugged camera may come back.
                self._fault = str(error)
                self._stop.wait(RETRY_S)

    def _publish(self, time_s: float, pixels: Pixels) -> None:
        header = Header(stamp=stamp_from_seconds(time_s), frame_id=f"{self._side}_camera_optical")
        height, width = pixels.shape[:2]
        if self._mount:
            lens = CameraModel.from_fov(width, height, math.radians(self._mount.hfov_deg))
            self._infos.publish(camera_info_message(lens, header))
        else:
            self._infos.publish(CameraInfo(header=header, width=width, height=height))
        self._images.publish(image_message(pixels, header))
        self._count, self._last_image_s, self._fault = self._count + 1, time.monotonic(), ""
