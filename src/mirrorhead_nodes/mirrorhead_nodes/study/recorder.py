"""The node that records a running stack."""

import math
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import cv2
from diagnostic_msgs.msg import DiagnosticArray
from mirrorhead_msgs.msg import (
    Attention,
    Faces,
    Goal,
    HeadPoses,
    HeadStatus,
    Intent,
    Scene,
    StudyMarker,
)
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState, TimeReference
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from mirrorhead.study import recorded
from mirrorhead.study.bag import BagWriter, check_unused
from mirrorhead.study.provenance import describe_run
from mirrorhead_nodes.messages.images import pixels_from_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds
from mirrorhead_nodes.messages.study import described_topic
from mirrorhead_nodes.node import OK, WARN, Status
from mirrorhead_nodes.study.scripted import ScriptedNode, Steps
from mirrorhead_nodes.study.tape import Tape

ESTIMATOR, PLANNER = "head_pose_estimator", "imitation_planner"
NODES = (
    ESTIMATOR,
    PLANNER,
    "camera",
    "right_camera",
    "face_detector",
    "goal_recognizer",
    "head_driver",
)

RELIABLE = QoSProfile(depth=200)
BEST_EFFORT = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# In a recording, each name starts with a slash in place of the namespace.
TOPICS: dict[str, tuple[type, QoSProfile]] = {
    "faces": (Faces, RELIABLE),
    "head_poses": (HeadPoses, RELIABLE),
    "intent": (Intent, RELIABLE),
    "attention": (Attention, RELIABLE),
    "goal": (Goal, RELIABLE),
    "scene": (Scene, LATCHED),
    "joint_states": (JointState, BEST_EFFORT),
    "head/command": (JointTrajectory, BEST_EFFORT),
    "head/status": (HeadStatus, LATCHED),
    "study/markers": (StudyMarker, RELIABLE),
    "/diagnostics": (DiagnosticArray, BEST_EFFORT),
}
IMAGES, CAMERA_INFO = "/camera/left/image_raw/compressed", "/camera/left/camera_info"
JPEG_QUALITY = 92
UTC_PERIOD_S = 1.0
PATIENCE_S = 5.0


class Recorder(ScriptedNode):
    def __init__(self, name: str = "recorder", period_s: float = 0.05, **options: Any) -> None:
        super().__init__(name, period_s, **options)
        self.out = Path(self.parameter("out", "", "The recording's folder, which must be new."))
        self.participant = self.parameter("participant", "", "Written into the recording.")
        self._images = self.parameter("images", False, "Also record the camera's images.")
        check_unused(self.out)
        self.tape: Tape | None = None
        self.report: Callable[[str], object] = self.get_logger().info
        self.poses: HeadPoses | None = None
        self._calibration = ""
        self._started_s, self._utc_s = time.monotonic(), -math.inf

    def destroy_node(self) -> None:
        if self.tape:
            self.tape.close()
        super().destroy_node()

    def status(self) -> Status:
        if not self.poses and time.monotonic() - self._started_s > PATIENCE_S:
            return Status(WARN, f"waiting for {self.resolve_topic_name('head_poses')}")
        if not self.tape:
            return Status(OK, "starting")
        counts = {"messages": self.tape.messages, "unreadable images": self.tape.unreadable}
        return Status(OK, "recording", {"folder": self.out, **counts})

    def script(self) -> Steps[None]:
        if (yield from self.attach()):
            yield from self.start_recording(TOPICS, {})
            while not self.stopping:
                self.keep_recording()
                yield
            self.stop_recording()

    def attach(self) -> Steps[bool]:
        """Take the stack's clock, and wait until it sees. Return False if stopped meanwhile."""
        simulated = (yield from self.parameters_of(ESTIMATOR))["use_sim_time"]
        self.set_parameters([Parameter("use_sim_time", value=simulated)])
        self.create_subscription(HeadPoses, "head_poses", self.on_poses, RELIABLE)
        self.create_subscription(String, "gaze_calibration", self._on_calibration, LATCHED)
        yield from self.until(
            lambda: self.stopping or (self.poses and self._calibration and self.now_s())
        )
        return not self.stopping

    def on_poses(self, message: HeadPoses) -> None:
        self.poses = message

    def start_recording(
        self, topics: Mapping[str, tuple[type, QoSProfile]], about: Mapping[str, Any]
    ) -> Steps[None]:
        running = {
            name
            for name, space in self.get_node_names_and_namespaces()
            if space == self.get_namespace()
        }
        parameters = {}
        for node in NODES:
            if node in running | {ESTIMATOR}:
                parameters[node] = yield from self.parameters_of(node)
        provenance = describe_run(parameters, self.poses.instructor_name if self.poses else "")
        provenance["calibration"] = self._calibration
        provenance |= {"participant": self.participant, "images": self._images, **about}
        self.tape = Tape(BagWriter(self.out, provenance))
        for name, (kind, qos) in topics.items():
            if kind is Faces:
                self.create_subscription(kind, name, self._on_faces, qos)
            else:
                self._record_as_it_is(name, kind, qos)
        if self._images:
            self._record_images(parameters.get("face_detector", {}).get("image_transport"))
        self.report(f"Recording to {self.out}")

    def keep_recording(self) -> None:
        assert self.tape
        self.tape.check()
        if time.monotonic() - self._utc_s > UTC_PERIOD_S:
            self._write_utc()

    def stop_recording(self) -> None:
        assert self.tape
        self._write_utc()
        self.tape.close()
        self.tape.check()

    def arrival_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def write(self, name: str, message: Any) -> None:
        assert self.tape
        self.tape.put(
            described_topic(name, message.__class__), self.arrival_ns(), serialize_message(message)
        )

    def _on_calibration(self, message: String) -> None:
        self._calibration = message.data

    def _write_utc(self) -> None:
        self._utc_s = time.monotonic()
        message = TimeReference(time_ref=stamp_from_seconds(time.time()), source="system clock")
        message.header.stamp = self.get_clock().now().to_msg()
        self.write(recorded.UTC, message)

    def _record_as_it_is(self, name: str, kind: type, qos: QoSProfile) -> None:
        topic = described_topic("/" + name.lstrip("/"), kind, latched=qos is LATCHED)

        def keep(data: Any) -> None:
            assert self.tape
            self.tape.put(topic, self.arrival_ns(), data)

        self.create_subscription(kind, name, keep, qos, raw=True)

    def _on_faces(self, message: Faces) -> None:
        """The mesh is a likeness of the person, and no other node needs it."""
        for face in message.faces:
            face.landmarks = []
        self.write("/faces", message)

    def _record_images(self, transport: str | None) -> None:
        self._record_as_it_is(CAMERA_INFO[1:], CameraInfo, BEST_EFFORT)
        few = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
        if transport == "compressed":
            self._record_as_it_is(IMAGES[1:], CompressedImage, few)
        else:
            self.create_subscription(Image, "camera/left/image_raw", self._on_image, few)

    def _on_image(self, message: Image) -> None:
        assert self.tape
        self.tape.put(
            described_topic(IMAGES, CompressedImage), self.arrival_ns(), partial(_jpeg, message)
        )


def _jpeg(image: Image) -> bytes:
    _, jpeg = cv2.imencode(
        ".jpg", pixels_from_message(image), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
    )
    message = CompressedImage(header=image.header, format="bgr8; jpeg compressed bgr8")
    message.data.frombytes(jpeg.tobytes())
    return bytes(serialize_message(message))
