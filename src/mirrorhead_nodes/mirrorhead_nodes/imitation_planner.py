"""The node that decides where the head looks."""

import math
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mirrorhead_msgs.msg import Attention, Goal, HeadPoses, HeadStatus, Intent
from mirrorhead_msgs.srv import GenerateGoal
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mirrorhead.attention.planner import Planner
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.settings import MODES
from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.camera_input import CameraInput, ImageMessage
from mirrorhead_nodes.messages.attention import (
    attention_message,
    gesture_from_trajectory,
    intent_message,
    news_from_goal,
)
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.messages.images import pixels_from_message
from mirrorhead_nodes.messages.joints import joint_angles
from mirrorhead_nodes.node import LATCHED, OK, WARN, MirrorheadNode, Status
from mirrorhead_nodes.planner_requests import PlannerRequests

# Each image's poses bring a step. The timer keeps the commands above 10 Hz when they are late.
STEP_S = 0.03
POSES_LATE_S = 0.06
SILENCE_S = 3.0
SALIENCY_PERIOD_S = 0.3

# Each field of Settings is a parameter, with this description and these limits.
SETTINGS: dict[str, tuple[str, tuple[float, float] | None]] = {
    "threshold": ("The probability at which a head that still turns is followed.", (0.5, 0.999)),
    "dwell_s": ("How long to rest on a target before checking back.", (0.1, 60)),
    "wait_for_rest": ("Follow only once the instructor's head is at rest.", None),
    "mirrored": ("In mirror mode, turn as a mirror image does, not to the same side.", None),
    "pan_gain": ("In linear mode, pan for each unit of the instructor's yaw.", (-5, 5)),
    "tilt_gain": ("In linear mode, tilt for each unit of the instructor's pitch.", (-5, 5)),
    "pan_offset_deg": ("In linear mode, pan at a yaw of zero.", (-180, 180)),
    "tilt_offset_deg": ("In linear mode, tilt at a pitch of zero.", (-90, 90)),
}


class ImitationPlanner(MirrorheadNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("imitation_planner", **options)
        head = self.parameter("head", "", "Path of the head's YAML file.")
        scene = self.parameter("scene", "", "Path of the scene's YAML file; empty for no targets.")
        if not head:
            raise MirrorheadError("imitation_planner: set the parameter `head` to a head's file")
        self._head = HeadDescription.load(Path(head))
        self.planner = Planner(self._head, Scene.load(Path(scene)) if scene else Scene())
        self._declare_settings()
        self._header = Header(frame_id="base_link")
        self._heard_s = self._posed_s = self._measured_s = -math.inf
        self._refusal = ""

        self._commands = self.create_publisher(JointTrajectory, "head/command", 1)
        self._intents = self.create_publisher(Intent, "intent", 10)
        self._attention = self.create_publisher(Attention, "attention", 10)
        newest = qos_profile_sensor_data
        self.create_subscription(HeadPoses, "head_poses", self._on_poses, newest)
        self.create_subscription(JointState, "joint_states", self._on_joints, newest)
        self.create_subscription(HeadStatus, "head/status", self._on_head_status, LATCHED)
        self.create_subscription(Goal, "goal", self._on_goal, 10)
        self._generate = self.create_client(GenerateGoal, "goal/generate")
        self._subscribe_for_saliency()
        self._requests = PlannerRequests(self, self.planner, self._step)
        self.create_timer(STEP_S, self._step_without_poses)

    def destroy_node(self) -> None:
        self._requests.destroy()
        super().destroy_node()

    def status(self) -> Status:
        planner = self.planner
        values = {"mode": planner.mode, "targets": len(planner.scene.targets)}
        problems = [*planner.refresh_memory(), self._refusal, planner.obstacle]
        self._refusal = ""
        if time.monotonic() - self._heard_s > SILENCE_S:
            problems.append(f"waiting for {self.resolve_topic_name('head_poses')}")
        problem = next(filter(None, problems), "")
        return Status(WARN if problem else OK, problem or planner.mode, values)

    def _declare_settings(self) -> None:
        for name, (description, limits) in SETTINGS.items():
            default, change = getattr(self.planner.settings, name), partial(self._configure, name)
            change(self.parameter(name, default, description, limits=limits, on_change=change))
        set_mode = self.planner.set_mode
        set_mode(self.parameter("mode", "follow", "What to do.", choices=MODES, on_change=set_mode))

    def _configure(self, name: str, value: Any) -> None:
        self.planner.configure(replace(self.planner.settings, **{name: value}))

    def _subscribe_for_saliency(self) -> None:
        description = (
            "Also weigh targets by their contrast in the camera's raw or compressed images."
        )
        source = self.parameter(
            "saliency", "scene", description, choices=("scene", "raw", "compressed")
        )
        if source != "scene":
            self._camera = CameraInput(
                self,
                "camera/left",
                self._on_image,
                compressed=source == "compressed",
                reliable=False,
                hfov_deg=self._head.cameras.left.hfov_deg,
            )

    def _on_poses(self, message: HeadPoses) -> None:
        self._heard_s, self._header = time.monotonic(), message.header
        try:
            heads = estimates_from_message(message)
            belief = self.planner.see(self.now_s(), heads, message.instructor_name)
        except (MirrorheadError, ValueError) as error:
            self._refusal = f"cannot use head_poses: {error}"
            return
        self._posed_s = self.now_s()
        self._step()
        if belief:
            self._intents.publish(intent_message(belief, message.header))

    def _on_joints(self, message: JointState) -> None:
        if (joints := joint_angles(message, self._head.joint_names)) is not None:
            self.planner.body.read(self.now_s(), joints)

    def _on_head_status(self, message: HeadStatus) -> None:
        cause = "another request has it" if message.overridden else ""
        if message.state != HeadStatus.READY:
            cause = message.detail or "it is not ready"
        self.planner.obstacle = cause and f"the head cannot be moved: {cause}"

    def _on_goal(self, message: Goal) -> None:
        if self.planner.hear(self.now_s(), news_from_goal(message)):
            request = GenerateGoal.Request(name=message.recognized, for_head=True)
            reply = self._generate.call_async(request)
            reply.add_done_callback(partial(self._perform, message.recognized))

    def _perform(self, name: str, reply: Future) -> None:
        try:
            if not reply.result().success:
                raise MirrorheadError(reply.result().message)
            self.planner.perform(name, *gesture_from_trajectory(reply.result().states))
        except MirrorheadError as error:
            self._refusal = f"cannot perform {name}: {error}"

    def _on_image(self, message: ImageMessage) -> None:
        if abs(self.now_s() - self._measured_s) < SALIENCY_PERIOD_S:
            return
        self._measured_s = self.now_s()
        try:
            pixels = pixels_from_message(message)
            self.planner.see_image(pixels, self._camera.model(pixels))
        except MirrorheadError as error:
            self._refusal = str(error)

    def _step_without_poses(self) -> None:
        if not 0 <= self.now_s() - self._posed_s < POSES_LATE_S:
            self._step()

    def _step(self) -> None:
        planner, now_s = self.planner, self.now_s()
        if aim := planner.step(now_s):
            point = JointTrajectoryPoint(positions=planner.command_for(aim).tolist())
            self._commands.publish(
                JointTrajectory(joint_names=self._head.joint_names, points=[point])
            )
        confirmed = planner.take_confirmed(now_s)
        self._attention.publish(attention_message(planner, aim, confirmed, self._header))
        self._requests.report()
