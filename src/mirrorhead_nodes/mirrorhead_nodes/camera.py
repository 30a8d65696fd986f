"""Publishes a webcam, a video file or a registered source, such as Gazebo."""

import array
import math
import threading
import time
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

import cv2
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from mirrorhead.arrays import Pixels
from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.camera_file import CameraFile
from mirrorhead.heads.description import CameraMount, HeadDescription
from mirrorhead.perception.sources import Video
from mirrorhead_nodes.messages.images import camera_info_message, image_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds
from mirrorhead_nodes.node import ERROR, OK, WARN, MirrorheadNode, Status

RETRY_S = 1.0
SILENCE_S = 2.0
JPEG_QUALITY = 90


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


class Lens:
    """What camera_info says: a calibration, else the head file's field of view, else nothing."""

    def __init__(self, head_file: Path | None, side: str, calibration_file: str) -> None:
        self._mount: CameraMount | None = None
        self._baseline_m = 0.0
        self._path = Path(calibration_file) if calibration_file else None
        if head_file:
            cameras = HeadDescription.load(head_file).cameras
            if (mount := getattr(cameras, side)) is None:
                raise FileError(head_file, f"has no {side} camera")
            self._mount = mount
            self._path = self._path or mount.lens_file(head_file)
            if mount.mount == cameras.left.mount:
                self._baseline_m = -cameras.left.pose.from_parent(mount.pose.position)[1]
        self._file = CameraFile.load(self._path) if self._path else None
        self.size = (self._file.image_width, self._file.image_height) if self._file else (640, 480)

    def info(self, header: Header, width: int, height: int) -> CameraInfo:
        if self._file and self._path:
            if (width, height) != self.size:
                # Other modes of a camera may crop its sensor, so scaling would be a guess.
                raise FileError(
                    self._path,
                    f"is for images of {self.size[0]}x{self.size[1]}, but they are "
                    f"{width}x{height}: use that size, or drop `camera_info` and calibrate again",
                )
            info = camera_info_message(self._file.lens, header)
            info.r = self._file.rectification_matrix.data
            if self._file.projection_matrix:
                info.p = self._file.projection_matrix.data
        elif self._mount:
            lens = CameraModel.from_fov(width, height, math.radians(self._mount.hfov_deg))
            info = camera_info_message(lens, header)
        else:
            return CameraInfo(header=header, width=width, height=height)
        info.p[3] = info.p[3] or -info.p[0] * self._baseline_m
        return info


class Camera(MirrorheadNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("camera", **options)
        self._side = self.parameter("side", "left", "Which camera.", choices=("left", "right"))
        head = self.parameter("head", "", "Head file that describes the lens; empty if unknown.")
        lens_file = self.parameter("camera_info", "", "A camera_info file, if not the head's.")
        self._lens = Lens(Path(head) if head else None, self._side, lens_file)
        self._name = self.parameter("source", "/dev/video0", "A device, a video file, or gazebo.")
        self._source = self._make_source()
        self._images = self.create_publisher(Image, f"camera/{self._side}/image_raw", 1)
        # Derived from the resolved name, so that one remapping moves both.
        topic = f"{self._images.topic_name}/compressed"
        self._jpegs = self.create_publisher(CompressedImage, topic, 1)
        self._infos = self.create_publisher(CameraInfo, f"camera/{self._side}/camera_info", 1)
        self._count, self._last_image_s, self._fault = 0, -math.inf, ""
        self._wrong_lens: FileError | None = None
        self._stop, self._publishing = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._publish_images, name="camera", daemon=True)
        self._thread.start()

    def destroy_node(self) -> None:
        with self._publishing:  # A stuck device may outlast the wait, but then publishes nothing.
            self._stop.set()
        self._thread.join(timeout=SILENCE_S)
        super().destroy_node()

    def status(self) -> Status:
        if self._wrong_lens:
            raise self._wrong_lens
        level, message = OK, "publishing"
        if self._fault:
            level, message = ERROR, self._fault
        elif time.monotonic() - self._last_image_s > SILENCE_S:
            level, message = WARN, f"waiting for images from {self._name}"
        return Status(level, message, {"images": self._count}, hardware_id=self._name)

    def _make_source(self) -> CameraSource:
        asked = "Asked of a device; by default, the calibration's."
        width = self.parameter("width", self._lens.size[0], asked, limits=(16, 8192))
        height = self.parameter("height", self._lens.size[1], asked, limits=(16, 8192))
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
                    with self._publishing:
                        if not self._stop.is_set():
                            self._publish(time_s, pixels)
                self.finished = not self._wrong_lens
            except MirrorheadError as error:  # An unplugged camera may come back.
                self._fault = str(error)
                self._stop.wait(RETRY_S)

    def _publish(self, time_s: float, pixels: Pixels) -> None:
        header = Header(stamp=stamp_from_seconds(time_s), frame_id=f"{self._side}_camera_optical")
        height, width = pixels.shape[:2]
        try:
            self._infos.publish(self._lens.info(header, width, height))
        except FileError as error:  # Waiting would not mend it, so `status` ends the process.
            self._wrong_lens = error
            self._stop.set()
            return
        if self._images.get_subscription_count():
            self._images.publish(image_message(pixels, header))
        if self._jpegs.get_subscription_count():
            self._jpegs.publish(_jpeg_message(pixels, header))
        self._count, self._last_image_s, self._fault = self._count + 1, time.monotonic(), ""


def _jpeg_message(bgr: Pixels, header: Header) -> CompressedImage:
    _, jpeg = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
    message = CompressedImage(header=header, format="bgr8; jpeg compressed bgr8")
    message.data = array.array("B", jpeg.tobytes())
    return message
