"""A running head as a command sees it: its files, its joints, and a hold on its direction."""

import math
from pathlib import Path
from typing import Any, Self

import numpy as np
from mirrorhead_msgs.action import LookAt
from rcl_interfaces.srv import GetParameters
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.hosting import Host
from mirrorhead_nodes.messages.attention import point_message
from mirrorhead_nodes.messages.joints import joint_angles
from mirrorhead_nodes.messages.stamps import seconds_from_stamp

PATIENCE_S = 30.0
HOLD_S = 120.0  # If the command is killed, the planner gets the head back after this.
AT_REST_RAD = math.radians(0.15)
REST_S = 0.3
NEAR_RAD = math.radians(2.5)


def file_of(host: Host, node: str, parameter: str) -> Path | None:
    """The file that a running node was started with, if it has one."""
    request = GetParameters.Request(names=[parameter])
    values = host.call(GetParameters, f"{node}/get_parameters", request).values
    if not (values and values[0].string_value):
        return None
    path = Path(values[0].string_value)
    if not path.is_absolute():
        raise MirrorheadError(
            f"{node} was given the relative path {path}: name it with --{parameter}"
        )
    return path


def head_file_of(host: Host) -> Path:
    if path := file_of(host, "head_driver", "head"):
        return path
    raise MirrorheadError("head_driver names no head file: give one with --head")


class RemoteHead:
    """Moves go through `head/look_at`, which overrides the planner until the block is left."""

    def __init__(self, host: Host, head: HeadDescription) -> None:
        self._host, self.head = host, head
        self.joints: Floats | None = None
        self._rest_began_s = self._time_s = 0.0
        self._rest = np.full(2, math.inf)
        self._goal: Any = None
        self._client = host.action_client(LookAt, "head/look_at")
        host.client.create_subscription(
            JointState, "joint_states", self._on_joints, qos_profile_sensor_data
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._goal:
            self._host.spin_until(self._goal.cancel_goal_async().done, 3.0)

    def present_joints(self) -> Floats:
        self.joints = None
        self._host.spin_until(lambda: self.joints is not None, 10.0)
        if self.joints is None:
            raise MirrorheadError("the head sends no joint angles: is it running, and homed?")
        return self.joints

    def set_off(self, joints: Floats) -> None:
        if not self._host.spin_until(self._client.server_is_ready, 10.0):
            raise MirrorheadError("nothing offers head/look_at: is Mirrorhead running?")
        goal = LookAt.Goal(hold_s=HOLD_S)
        ahead = self.head.kinematics.gaze_pose(*joints).to_parent(np.array([5.0, 0, 0]))
        goal.target.point = point_message(ahead)
        sent = self._client.send_goal_async(goal)
        if not (self._host.spin_until(sent.done, 10.0) and sent.result().accepted):
            raise MirrorheadError("head/look_at did not accept the request")
        self._goal = sent.result()
        self._ended = self._goal.get_result_async()

    def go(self, joints: Floats) -> Floats:
        """Return the measured angles, once the head rests there."""
        self.set_off(joints)
        self._rest = np.full(2, math.inf)

        def has_arrived() -> bool:
            near = np.abs(self._rest - joints).max() < NEAR_RAD
            return near and self._time_s > self._rest_began_s + REST_S

        if not self._host.spin_until(lambda: self._ended.done() or has_arrived(), PATIENCE_S):
            raise MirrorheadError(f"the head did not come to rest within {PATIENCE_S:g} s")
        if self._ended.done():
            raise MirrorheadError(f"the head did not obey: {self._ended.result().result.message}")
        return self.present_joints()

    def _on_joints(self, message: JointState) -> None:
        if (angles := joint_angles(message, self.head.joint_names)) is not None:
            self.joints = angles
            self._time_s = seconds_from_stamp(message.header.stamp)
            if np.abs(self.joints - self._rest).max() > AT_REST_RAD:
                self._rest, self._rest_began_s = self.joints, self._time_s
