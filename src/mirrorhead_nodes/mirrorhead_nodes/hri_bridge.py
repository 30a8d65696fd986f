"""The node that publishes faces and gaze under REP-155's names, as far as messages exist."""

import math
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from mirrorhead_msgs.msg import Face, Faces, HeadPoses, Intent
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header, String

from mirrorhead.arrays import Pixels
from mirrorhead.attention.scene_file import ROBOT
from mirrorhead.heads.description import HeadDescription
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead.perception.rep155 import MESH_POINTS, cropped_face, looked_at
from mirrorhead_nodes.camera_input import ImageMessage
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.messages.humans import (
    face_transforms,
    hri,
    landmarks_message,
    roi_message,
    tf2,
)
from mirrorhead_nodes.messages.images import image_message, pixels_from_message
from mirrorhead_nodes.node import LATCHED
from mirrorhead_nodes.on_demand import OnDemandNode, has_subscribers

THE_ROBOT = ""
LOST_S = 1.0
IMAGES_KEPT = 8


class FaceTopics:
    """The topics of one tracked face."""

    def __init__(self, node: Node, face_id: str) -> None:
        def offer(message_type: Any, name: str) -> Publisher | None:
            topic = f"humans/faces/{face_id}/{name}"
            return message_type and node.create_publisher(message_type, topic, 1)

        self._cropped = offer(Image, "cropped")
        self._roi = offer(hri and hri.NormalizedRegionOfInterest2D, "roi")
        self._landmarks = offer(hri and hri.FacialLandmarks, "landmarks")
        self.publishers = [*filter(None, (self._cropped, self._roi, self._landmarks))]

    def publish(self, face: Face, header: Header, image: Pixels, crop: tuple[int, int]) -> None:
        height, width = image.shape[:2]
        if self._cropped and has_subscribers(self._cropped):
            self._cropped.publish(image_message(cropped_face(image, face.box, *crop), header))
        if self._roi and has_subscribers(self._roi):
            self._roi.publish(roi_message(face, header, width, height))
        has_mesh = len(face.landmarks) >= 2 * MESH_POINTS
        if self._landmarks and has_subscribers(self._landmarks) and has_mesh:
            self._landmarks.publish(landmarks_message(face, header, width, height))


class Persons:
    """Whose each face is, if a person manager runs and says so."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._subscriptions: dict[str, Any] = {}
        self._faces: dict[str, str] = {}

    def on_tracked(self, message: Any) -> None:
        tracked = {name for name in message.ids if name.isascii() and name.isidentifier()}
        for person in self._subscriptions.keys() - tracked:
            self._node.destroy_subscription(self._subscriptions.pop(person))
            self._faces.pop(person, None)
        for person in tracked - self._subscriptions.keys():
            self._subscriptions[person] = self._node.create_subscription(
                String, f"humans/persons/{person}/face_id", partial(self._on_face, person), LATCHED
            )

    def with_face(self, face_id: str) -> str:
        return next((person for person, face in self._faces.items() if face == face_id), face_id)

    def _on_face(self, person: str, message: String) -> None:
        self._faces[person] = message.data


class HriBridge(OnDemandNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("hri_bridge", **options)
        path = self.parameter("head", "", "Path of the head's YAML file; empty for a fixed camera.")
        head = HeadDescription.load(Path(path)) if path else None
        self._robot = head.kinematics.gaze_pose(0.0, 0.0).position if head else np.zeros(3)
        transport = self.parameter(
            "image_transport", "raw", "How images arrive.", choices=("raw", "compressed")
        )
        self._settings: dict[str, Any] = {}
        self._setting("crop_width", 128, "Width of a cropped face, in pixels.", (16, 1024))
        self._setting("crop_height", 128, "Height of a cropped face, in pixels.", (16, 1024))
        self._setting("gazing_within_deg", 10.0, "A gaze this near somebody is at them.", (1, 45))

        self._topics: dict[int, FaceTopics] = {}
        self._images: deque[ImageMessage] = deque(maxlen=IMAGES_KEPT)
        self._unpaired: Faces | None = None
        self._persons = Persons(self)
        self._robot_share = 0.0
        self._frames = self.create_publisher(TransformStamped, "humans/faces/frames", 100)
        self._tf = tf2 and self.create_publisher(tf2.TFMessage, "/tf", 100)
        self._tracked = hri and self.create_publisher(hri.IdsList, "humans/faces/tracked", 1)
        self._gazing = hri and self.create_publisher(hri.Gaze, "humans/interactions/gazing", 10)
        self._subscribe(compressed=transport == "compressed")

    def review(self) -> None:
        super().review()
        if self._topics and self.waited_s("faces") > LOST_S:
            self._on_faces(Faces(header=Header(stamp=self.get_clock().now().to_msg())))

    def _setting(self, name: str, default: float, text: str, limits: tuple[float, float]) -> None:
        change = partial(self._settings.__setitem__, name)
        change(self.parameter(name, default, text, limits=limits, on_change=change))

    def _subscribe(self, *, compressed: bool) -> None:
        poses, gazing = [self._frames, self._tf, self._gazing], [self._gazing]
        self.subscribe_for(lambda: poses, HeadPoses, "head_poses", self._on_poses, needed=True)
        self.subscribe_for(self._face_outputs, Faces, "faces", self._on_faces, needed=True)
        kind, topic = Image, "camera/left/image_raw"
        if compressed:
            kind, topic = CompressedImage, f"{self.resolve_topic_name(topic)}/compressed"
        self.subscribe_for(self._image_outputs, kind, topic, self._on_image, needed=True)
        if hri:
            topic = "humans/persons/tracked"
            self.subscribe_for(lambda: gazing, hri.IdsList, topic, self._persons.on_tracked)
            self.subscribe_for(lambda: gazing, Intent, "intent", self._on_intent)

    def _image_outputs(self) -> Iterator[Publisher]:
        for topics in self._topics.values():
            yield from topics.publishers

    def _face_outputs(self) -> list[Publisher | None]:
        return [self._tracked, self._frames, *self._image_outputs()]

    def _face_id(self, face: int) -> str:
        """Heads in different namespaces share /tf, so their faces need different names."""
        return f"{self.get_namespace().replace('/', '_')}_f{face}".lstrip("_")

    def _on_faces(self, message: Faces) -> None:
        present = [face.face for face in message.faces]
        for face in self._topics.keys() - present:
            for publisher in self._topics.pop(face).publishers:
                self.destroy_publisher(publisher)
        for face in present - self._topics.keys():
            self._topics[face] = FaceTopics(self, self._face_id(face))
        if self._tracked:
            ids = [*map(self._face_id, present)]
            self._tracked.publish(hri.IdsList(header=message.header, ids=ids))
        self._unpaired = message
        self._pair()

    def _on_image(self, message: ImageMessage) -> None:
        self._images.append(message)
        self._pair()

    def _pair(self) -> None:
        """An image and its faces may arrive in either order."""
        if not (faces := self._unpaired) or not faces.faces:
            return
        stamp = faces.header.stamp
        if image := next((i for i in reversed(self._images) if i.header.stamp == stamp), None):
            self._unpaired = None
            pixels = pixels_from_message(image)
            crop = self._settings["crop_width"], self._settings["crop_height"]
            for face in faces.faces:
                self._topics[face.face].publish(face, faces.header, pixels, crop)

    def _on_intent(self, message: Intent) -> None:
        shares = dict(zip(message.names, message.probabilities, strict=True))
        self._robot_share = shares.get(ROBOT, 0.0)

    def _on_poses(self, message: HeadPoses) -> None:
        heads = {self._face_id(head.face): head for head in estimates_from_message(message)}
        transforms = [
            transform
            for face_id, head in heads.items()
            for transform in face_transforms(head, face_id, message.header)
        ]
        if transforms and has_subscribers(self._tf):
            self._tf.publish(tf2.TFMessage(transforms=transforms))
        for transform in transforms if has_subscribers(self._frames) else ():
            self._frames.publish(transform)
        if has_subscribers(self._gazing):
            self._publish_gazing(heads, message.header)

    def _publish_gazing(self, heads: dict[str, HeadEstimate], header: Header) -> None:
        people = {self._persons.with_face(face_id): head for face_id, head in heads.items()}
        within_rad = math.radians(self._settings["gazing_within_deg"])
        for sender, head in people.items():
            others = {name: other.position for name, other in people.items() if name != sender}
            # The planner has learned how this person faces the robot, which an angle cannot know.
            if not (head.instructor and self.silence_s("intent") < LOST_S):
                receiver = looked_at(head, {THE_ROBOT: self._robot, **others}, within_rad)
            elif self._robot_share > 0.5:
                receiver = THE_ROBOT
            else:
                receiver = looked_at(head, others, within_rad)
            if receiver is not None:
                self._gazing.publish(hri.Gaze(header=header, sender=sender, receiver=receiver))
