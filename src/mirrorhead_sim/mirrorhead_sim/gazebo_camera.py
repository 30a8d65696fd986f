"""Gazebo as a source for the camera node."""

import queue
import threading
from collections.abc import Iterator

import cv2

from mirrorhead.arrays import Pixels
from mirrorhead_sim.transport import GazeboLink


class GazeboCamera:
    def __init__(self, side: str) -> None:
        self._side = side

    def images(self, stop: threading.Event) -> Iterator[tuple[float, Pixels]]:
        arrived: queue.SimpleQueue[tuple[float, Pixels]] = queue.SimpleQueue()
        link = GazeboLink()
        link.on_image(self._side, lambda time_s, rgb: arrived.put((time_s, rgb)))
        try:
            while not stop.is_set():
                try:
                    time_s, rgb = arrived.get(timeout=0.1)
                except queue.Empty:
                    continue
                if arrived.empty():
                    yield time_s, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        finally:
            link.close()
