"""Gazebo's own messaging, on Jetty and on Harmonic, whose modules carry version numbers."""

import importlib
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.network import apply_network_environment
from mirrorhead_sim import topics


def _import(*candidates: str) -> ModuleType:
    for name in candidates:
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError:
            continue
    raise MirrorheadError(
        "Gazebo's Python bindings are missing: update ros-jazzy-gz-transport-vendor and "
        "ros-jazzy-gz-msgs-vendor (see docs/install.md), or use ./run"
    )


def _message_type(module: str, name: str) -> Any:
    return getattr(_import(f"gz.msgs.{module}_pb2", f"gz.msgs10.{module}_pb2"), name)


def _seconds(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nsec * 1e-9)


class GazeboLink:
    """Subscriptions and publishers. Callbacks run on Gazebo's thread, one at a time."""

    def __init__(self) -> None:
        apply_network_environment()
        self._node = _import("gz.transport", "gz.transport13").Node()
        self._topics: list[str] = []
        self.heard = threading.Event()

    def on_image(self, camera: str, callback: Callable[[float, Pixels], None]) -> None:
        """Gazebo renders a camera only while it has a subscriber. Images are RGB."""

        def unpack(image: Any) -> None:
            pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
            callback(_seconds(image), pixels)

        self._subscribe(_message_type("image", "Image"), topics.image(camera), unpack)

    def stop_images(self, camera: str) -> None:
        self._node.unsubscribe(topics.image(camera))

    def on_joints(
        self, topic: str, names: tuple[str, ...], callback: Callable[[float, Floats], None]
    ) -> None:
        """Called at every physics step with the time and the angles of ``names``."""

        def unpack(model: Any) -> None:
            angles = {joint.name: joint.axis1.position for joint in model.joint}
            callback(_seconds(model), np.array([angles[name] for name in names]))
            self.heard.set()

        self._subscribe(_message_type("model", "Model"), topic, unpack)

    def joint_mover(self, names: tuple[str, ...]) -> Callable[[Floats], None]:
        """Return a function that puts those joints at the given angles."""
        double = _message_type("double", "Double")
        publishers = [self._node.advertise(topics.command(name), double) for name in names]

        def move(angles: Floats) -> None:
            for publisher, angle in zip(publishers, angles.tolist(), strict=True):
                publisher.publish(double(data=angle))

        return move

    def close(self) -> None:
        while self._topics:
            self._node.unsubscribe(self._topics.pop())

    def _subscribe(self, message_type: Any, topic: str, callback: Callable[[Any], None]) -> None:
        self._node.subscribe(message_type, topic, callback)
        self._topics.append(topic)
