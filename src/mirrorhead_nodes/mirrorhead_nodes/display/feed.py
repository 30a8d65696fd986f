"""The newest message of each topic that the window shows."""

import math
import time
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from mirrorhead_msgs.msg import Attention, Faces, Goal, HeadPoses, Intent
from mirrorhead_msgs.msg import Scene as SceneMessage
from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rclpy.task import Future
from sensor_msgs.msg import Image, JointState

from mirrorhead.arrays import Floats
from mirrorhead.attention.scene import Scene
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.joint_history import JointHistory
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.heads.description import HeadDescription
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.camera_input import CameraInput
from mirrorhead_nodes.messages.attention import scene_from_message
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.messages.joints import joint_angles
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_nodes.node import LATCHED, OK

FRESH_S = 1.0
REPORT_FRESH_S = 3.0
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
AT_ORIGIN = Pose(np.zeros(3), np.eye(3))


class Feed:
    """It subscribes best effort, so that a slow window never holds up the graph."""

    def __init__(self, node: Node, head: HeadDescription | None, *, compressed: bool) -> None:
        self.head, self.scene = head, Scene()
        self.joints: Floats | None = None
        self.looks: deque[str] = deque(maxlen=4)
        self.gestures: deque[str] = deque(maxlen=4)
        self._node = node
        self._heard: dict[str, tuple[float, Any]] = {}
        self._images: deque[Any] = deque(maxlen=6)
        self._reports: dict[str, tuple[float, DiagnosticStatus]] = {}
        self._history = JointHistory()
        self._headless, self._head_problem, self._asked_s = False, "", -math.inf
        self._settings = node.create_client(GetParameters, "head_pose_estimator/get_parameters")
        self.camera = CameraInput(
            node, "camera/left", self._on_image, compressed=compressed, reliable=False, hfov_deg=70
        )
        for kind, topic in (
            (Faces, "faces"),
            (HeadPoses, "head_poses"),
            (Image, "pose_likelihood"),
            (Intent, "intent"),
        ):
            node.create_subscription(kind, topic, partial(self._keep, topic), NEWEST)
        node.create_subscription(Attention, "attention", self._on_attention, NEWEST)
        node.create_subscription(Goal, "goal", self._on_goal, qos_profile_sensor_data)
        node.create_subscription(JointState, "joint_states", self._on_joints, NEWEST)
        node.create_subscription(SceneMessage, "scene", self._on_scene, LATCHED)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_reports, 20)

    def fresh(self, topic: str) -> Any:
        """None once the topic has fallen silent: a stale picture would pass for a live one."""
        heard_s, message = self._heard.get(topic, (-math.inf, None))
        return message if time.monotonic() - heard_s < FRESH_S else None

    def image(self) -> Any:
        """The image that the newest faces were found in, or else the newest."""
        faces, newest = self.fresh("faces"), self.fresh("image")
        matching = (i for i in self._images if faces and i.header.stamp == faces.header.stamp)
        return next(matching, newest)

    def instructor(self) -> HeadEstimate | None:
        poses = self.fresh("head_poses")
        return (
            next((e for e in estimates_from_message(poses) if e.instructor), None)
            if poses
            else None
        )

    def camera_pose(self, time_s: float) -> Pose | None:
        if self.head is None:
            return AT_ORIGIN if self._headless else None
        if not self.head.kinematics.camera_on_head:
            return self.head.kinematics.camera
        sample = self._history.at(time_s - self.head.cameras.left.latency_s)
        return self.head.kinematics.camera_pose(*sample.angles) if sample else None

    def problems(self) -> list[str]:
        """What the nodes of this namespace complain of."""
        now_s = time.monotonic()
        self._reports = {n: r for n, r in self._reports.items() if now_s - r[0] < REPORT_FRESH_S}
        found = [f"{n}: {r.message}" for n, (_, r) in self._reports.items() if r.level != OK]
        return [*found, *filter(None, [self._head_problem])]

    def find_head(self) -> None:
        """Ask the graph for its head's file, until it has answered."""
        known = self.head or self._headless or self._head_problem
        if not known and time.monotonic() > self._asked_s + 1 and self._settings.service_is_ready():
            self._asked_s = time.monotonic()
            reply = self._settings.call_async(GetParameters.Request(names=["head"]))
            reply.add_done_callback(self._load_head)

    def _load_head(self, reply: Future) -> None:
        for value in reply.result().values:
            self._headless = not value.string_value
            try:
                self.head = (
                    None if self._headless else HeadDescription.load(Path(value.string_value))
                )
            except MirrorheadError as error:
                self._head_problem = f"give a copy of the head's file with --head: {error}"

    def _keep(self, topic: str, message: Any) -> None:
        self._heard[topic] = time.monotonic(), message

    def _on_image(self, message: Any) -> None:
        self._images.append(message)
        self._keep("image", message)

    def _on_attention(self, message: Attention) -> None:
        before = self.fresh("attention")
        goes_on = before and (before.state, before.target) == (message.state, message.target)
        if message.state == Attention.DWELL and not goes_on:
            self.looks.appendleft(message.target)
        self._keep("attention", message)

    def _on_goal(self, message: Goal) -> None:
        if message.recognized:
            self.gestures.appendleft(message.recognized)
        self._keep("goal", message)

    def _on_joints(self, message: JointState) -> None:
        names = self.head.joint_names if self.head else ("pan", "tilt")
        if (angles := joint_angles(message, names)) is not None:
            self.joints = angles
            self._history.add(seconds_from_stamp(message.header.stamp), angles)
            self._keep("joint_states", message)

    def _on_scene(self, message: SceneMessage) -> None:
        self.scene = scene_from_message(message)

    def _on_reports(self, message: DiagnosticArray) -> None:
        for report in message.status:
            namespace, _, name = report.name.rpartition("/")
            if report.name.startswith("/") and (namespace or "/") == self._node.get_namespace():
                self._reports[name] = time.monotonic(), report
