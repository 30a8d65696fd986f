"""The node that decides where the head looks."""

from pathlib import Path
from typing import Any

import numpy as np
from mirrorhead_msgs.msg import Attention, HeadPoses, Intent
from mirrorhead_msgs.msg import Scene as SceneMessage
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mirrorhead.attention.planner import MODES, Planner
from mirrorhead.attention.scene import Scene
from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.messages.attention import attention_message, intent_message, scene_message
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.node import OK, WARN, MirrorheadNode, Status

STEP_S = 0.04
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class ImitationPlanner(MirrorheadNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("imitation_planner", **options)
        head = self.parameter("head", "", "Path of the head's YAML file.")
        scene = self.parameter("scene", "", "Path of the scene's YAML file; empty for no targets.")
        if not head:
            raise MirrorheadError("imitation_planner: set the parameter `head` to a head's file")
        self._head = HeadDescription.load(Path(head))
        self.planner = Planner(self._head, Scene.load(Path(scene)) if scene else Scene())
        set_mode = self.planner.set_mode
        set_mode(self.parameter("mode", "follow", "What to do.", choices=MODES, on_change=set_mode))
        self._header = Header(frame_id="base_link")
        self._heard = False

        self._commands = self.create_publisher(JointTrajectory, "head/command", 1)
        self._intents = self.create_publisher(Intent, "intent", 10)
        self._attention = self.create_publisher(Attention, "attention", 10)
        self._scenes = self.create_publisher(SceneMessage, "scene", LATCHED)
        self._scenes.publish(scene_message(self.planner.scene, self._header))
        self.create_subscription(HeadPoses, "head_poses", self._on_poses, qos_profile_sensor_data)
        self.create_subscription(
            JointState, "joint_states", self._on_joints, qos_profile_sensor_data
        )
        self.create_timer(STEP_S, self._step)

    def status(self) -> Status:
        if not self._heard:
            return Status(WARN, "waiting for head_poses")
        return Status(OK, self.planner.mode)

    def _on_poses(self, message: HeadPoses) -> None:
        self._heard, self._header = True, message.header
        heads = estimates_from_message(message)
        if belief := self.planner.see(self.now_s(), heads, message.instructor_name):
            self._intents.publish(intent_message(belief, message.header))
        self._step()

    def _on_joints(self, message: JointState) -> None:
        angles = dict(zip(message.name, message.position, strict=False))
        joints = np.array([angles.get(name, np.nan) for name in self._head.joint_names])
        if np.isfinite(joints).all():
            self.planner.body.read(self.now_s(), joints)

    def _step(self) -> None:
        now_s = self.now_s()
        aim = self.planner.step(now_s)
        if aim:
            point = JointTrajectoryPoint(positions=aim.angles.tolist())
            self._commands.publish(
                JointTrajectory(joint_names=self._head.joint_names, points=[point])
            )
        confirmed = self.planner.take_confirmed(now_s)
        self._attention.publish(attention_message(aim, self.planner.mode, confirmed, self._header))
