"""The node that recognises, learns and generates head gestures, or goals on any state topic."""

import math
import pkgutil
import time
from pathlib import Path
from typing import Any

from mirrorhead_msgs.msg import Goal, HeadPoses
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.remembered import Remembered
from mirrorhead.files.stored import head_folder, storage_folder
from mirrorhead.geometry.joint_history import JointHistory
from mirrorhead.goals import gestures
from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.watcher import GoalWatcher
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.goal_requests import GoalRequests
from mirrorhead_nodes.messages.goals import goal_message
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.messages.joints import joint_angles
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_nodes.messages.states import state_from_message
from mirrorhead_nodes.node import ERROR, OK, WARN, MirrorheadNode, Status

SILENCE_S = 2.0
REVIEW_PERIOD_S = 0.2


class GoalRecognizer(MirrorheadNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("goal_recognizer", **options)
        head_file = self.parameter("head", "", "The YAML file of the head that performs gestures")
        topic = self.parameter("state_topic", "", "A topic of numbers; empty for head poses")
        fields = self.parameter(
            "state_fields", "", "Fields or joints of state_topic, with commas; empty for all"
        )
        radius = self.parameter(
            "rest_radius",
            0.0,
            "While teaching, the state rests within this; 0 chooses by itself",
            limits=(0, 1e9),
        )
        file = self.parameter("goals_file", "", "Where goals are kept; empty for the usual place")
        head = HeadDescription.load(Path(head_file)) if head_file else None
        self._topic = self.resolve_topic_name(topic or "head_poses")
        self._fields = fields.replace(",", " ").split()

        folder = head_folder(head.name) if head else storage_folder()
        usual = f"goals{self._topic.replace('/', '.')}.json" if topic else gestures.FILE_NAME
        path = Path(file).expanduser() if file else folder / usual
        # Training the built-in gestures also compiles everything that a callback will need.
        built_in = gestures.built_in_gestures()
        GoalWatcher.warm_up(built_in)
        memory = Remembered(Repertoire() if topic else built_in, path)
        if not topic and memory.value.features != gestures.FEATURES:
            raise FileError(path, "holds goals that are not head gestures; set state_topic")
        usual_radius = None if topic else gestures.REST_RADIUS_RAD
        self._watcher = GoalWatcher(memory, rest_radius=radius or usual_radius, gestures=not topic)

        self._goals = self.create_publisher(Goal, "goal", 10)
        self._requests = GoalRequests(self, self._watcher, None if topic else head)
        self._subscribed = not topic
        if not topic:
            self.create_subscription(HeadPoses, self._topic, self._on_head_poses, 30)
        self._joints = JointHistory()
        if head and not topic and head.kinematics.camera_on_head:
            self._joint_names = head.joint_names
            self.create_subscription(
                JointState, "joint_states", self._on_joints, qos_profile_sensor_data
            )
        self.create_timer(REVIEW_PERIOD_S, self._review, clock=self.steady_clock)
        self._received_s = time.monotonic()
        self._face: int | None = None
        self._fault = ""

    def destroy_node(self) -> None:
        self._requests.destroy()
        super().destroy_node()

    def status(self) -> Status:
        values = {"goals": ", ".join(self._watcher.repertoire.goals)}
        if fault := self._fault or self._watcher.memory.problem:
            return Status(ERROR, fault, values)
        if time.monotonic() - self._received_s > SILENCE_S:
            return Status(WARN, f"waiting for {self._topic}", values)
        return Status(OK, "learning" if self._watcher.lesson else "recognising", values)

    def _review(self) -> None:
        self._watcher.refresh()
        self._requests.review()
        if not self._subscribed:
            self._subscribe_to_states()

    def _subscribe_to_states(self) -> None:
        """The topic's type is known once somebody publishes it."""
        for publisher in self.get_publishers_info_by_topic(self._topic)[:1]:
            package, _, name = publisher.topic_type.split("/")
            try:
                kind = pkgutil.resolve_name(f"{package}.msg:{name}")
            except (ImportError, AttributeError):
                self._fault = f"{self._topic}: its type, {publisher.topic_type}, is not installed"
                return
            self.create_subscription(kind, self._topic, self._on_state, qos_profile_sensor_data)
            self._subscribed = True

    def _on_joints(self, message: JointState) -> None:
        if (angles := joint_angles(message, self._joint_names)) is not None:
            self._joints.add(seconds_from_stamp(message.header.stamp), angles)

    def _on_head_poses(self, message: HeadPoses) -> None:
        seen = next((e for e in estimates_from_message(message) if e.instructor), None)
        if seen and seen.face != self._face:
            self._face = seen.face
            self._watcher.interrupt()
        own = self._joints.at(seconds_from_stamp(message.header.stamp))
        swept = own is not None and math.hypot(*own.velocities) > gestures.STEADY_CAMERA_RAD_S
        self._observe(message.header, seen.angles if seen and not swept else None)

    def _on_state(self, message: Any) -> None:
        header = getattr(message, "header", None)
        if not (header and seconds_from_stamp(header.stamp)):
            header = Header(stamp=self.get_clock().now().to_msg())
        try:
            state = self._watcher.in_order(state_from_message(message, self._fields))
        except MirrorheadError as error:
            self._fault = f"{self._topic}: {error}"
            return
        self._fault = ""
        self._observe(header, state)

    def _observe(self, header: Header, state: Any) -> None:
        self._received_s = time.monotonic()
        watcher = self._watcher
        reading = watcher.observe(seconds_from_stamp(header.stamp), state)
        teaching = watcher.lesson.goal if watcher.lesson else ""
        self._goals.publish(goal_message(header, watcher.repertoire.goals, reading, teaching))
        if reading and reading.recognized:
            self.get_logger().info(f"recognised {reading.recognized}")
