"""The node that restates what the stack sees and decides, for RViz and rqt_plot."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from mirrorhead_msgs.msg import Attention, HeadPoses, Intent
from mirrorhead_msgs.msg import Scene as SceneMessage
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64
from visualization_msgs.msg import Marker, MarkerArray

from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.messages.attention import scene_from_message
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.messages.joints import joint_angles
from mirrorhead_nodes.messages.markers import person_markers, robot_markers, scene_markers
from mirrorhead_nodes.node import LATCHED
from mirrorhead_nodes.on_demand import OnDemandNode, has_subscribers

# rqt is written in Python, and falls behind on ten topics at the camera's rate.
PERIOD_S = 1 / 15
STALE_S = 1.0
ROBOT_RAY_M = 0.5

POSE_PLOTS = ("head/yaw", "head/pitch", "head/roll", "gaze/yaw", "gaze/pitch")
JOINT_PLOTS = ("robot/pan", "robot/tilt")
INTENT_PLOTS = ("intent/best_target", "intent/robot", "intent/elsewhere")


class Visualizer(OnDemandNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("visualizer", **options)
        path = self.parameter("head", "", "Path of the head's YAML file; empty to draw no robot.")
        self._head = HeadDescription.load(Path(path)) if path else None
        self._poses, self._attention, self._scene = HeadPoses(), Attention(), Scene()
        self._frame = "base_link"
        self._probabilities: dict[str, float] = {}
        self._joints: list[float] = []
        self._unplotted: dict[str, float] = {}

        self._markers = self.create_publisher(MarkerArray, "markers", 1)
        self._pose = self.create_publisher(PoseWithCovarianceStamped, "head_pose", 10)
        self._plots = {
            name: self.create_publisher(Float64, f"plot/{name}", 10)
            for name in (*POSE_PLOTS, *JOINT_PLOTS, *INTENT_PLOTS)
        }

        def drawn_or_plotted(*plots: str) -> list[Any]:
            return [self._markers, *(self._plots[name] for name in plots)]

        poses = [self._pose, *drawn_or_plotted(*POSE_PLOTS)]
        intents, joints = drawn_or_plotted(*INTENT_PLOTS), drawn_or_plotted(*JOINT_PLOTS)
        self.subscribe_for(lambda: poses, HeadPoses, "head_poses", self._on_poses, needed=True)
        self.subscribe_for(lambda: intents, Intent, "intent", self._on_intent)
        self.subscribe_for(lambda: joints, JointState, "joint_states", self._on_joints)
        self.subscribe_for(drawn_or_plotted, Attention, "attention", self._on_attention)
        self.subscribe_for(drawn_or_plotted, SceneMessage, "scene", self._on_scene, qos=LATCHED)
        self.repeat_for(drawn_or_plotted, PERIOD_S, self._draw)
        self.repeat_for(self._plots.values, PERIOD_S, self._plot)

    def _on_poses(self, message: HeadPoses) -> None:
        self._poses, self._frame = message, message.header.frame_id or self._frame
        for pose in (pose for pose in message.poses if pose.instructor):
            if has_subscribers(self._pose):
                self._pose.publish(PoseWithCovarianceStamped(header=message.header, pose=pose.pose))
            if any(has_subscribers(self._plots[name]) for name in POSE_PLOTS):
                for head in estimates_from_message(HeadPoses(poses=[pose])):
                    self._unplotted.update(zip(POSE_PLOTS, (*head.angles, *head.gaze), strict=True))

    def _on_intent(self, message: Intent) -> None:
        shares = dict(zip(message.names, message.probabilities, strict=True))
        if not all(0 <= share <= 1.001 for share in shares.values()):
            raise ValueError("a probability is not between 0 and 1")
        self._probabilities = shares.copy()
        others = shares.pop(ROBOT, 0.0), shares.pop(ELSEWHERE, 0.0)
        best = max(shares.values(), default=0.0)
        self._unplotted.update(zip(INTENT_PLOTS, (best, *others), strict=True))

    def _on_joints(self, message: JointState) -> None:
        if self._head and (angles := joint_angles(message, self._head.joint_names)) is not None:
            self._joints = angles.tolist()
            self._unplotted.update(zip(JOINT_PLOTS, self._joints, strict=True))

    def _on_attention(self, message: Attention) -> None:
        self._attention = message

    def _on_scene(self, message: SceneMessage) -> None:
        self._scene = scene_from_message(message)

    def _plot(self) -> None:
        while self._unplotted:
            name, value = self._unplotted.popitem()
            if has_subscribers(self._plots[name]) and math.isfinite(value):
                self._plots[name].publish(Float64(data=float(value)))

    def _draw(self) -> None:
        shares = self._probabilities if self.silence_s("intent") < STALE_S else {}
        markers = [*scene_markers(self._scene, shares), *self._people(shares), *self._robot()]
        for marker in markers:
            # Without a stamp RViz takes the newest transform, whichever clock it runs on.
            marker.header.frame_id = self._frame
        self._markers.publish(MarkerArray(markers=markers))

    def _people(self, shares: Mapping[str, float]) -> Iterator[Marker]:
        if self.silence_s("head_poses") > STALE_S:
            return
        for head in estimates_from_message(self._poses):
            lines = [str(head.face)]
            if head.instructor:
                lines = [self._poses.instructor_name or "instructor"]
                lines += [f"{n}:{shares[n]:.0%}" for n in (ROBOT, ELSEWHERE) if n in shares]
            yield from person_markers(head, self._scene, "\n".join(lines))

    def _robot(self) -> Iterator[Marker]:
        if not (self._head and self._joints) or self.silence_s("joint_states") > STALE_S:
            return
        eye = self._head.kinematics.gaze_pose(*self._joints)
        attention = self._attention if self.silence_s("attention") < STALE_S else Attention()
        point = attention.point.x, attention.point.y, attention.point.z
        aimed = any(point) and all(map(math.isfinite, point))
        reach_m = math.dist(eye.position, point) if aimed else ROBOT_RAY_M
        yield from robot_markers(eye, reach_m, f"{attention.state}\n{attention.target}".strip())
