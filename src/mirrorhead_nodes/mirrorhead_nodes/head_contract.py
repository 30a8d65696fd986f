"""What every back end must do behind a running head driver, for its tests to call.

Waiting is counted in the stamps of the joint states, so a slow machine or simulator passes too.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point, PointStamped
from mirrorhead_msgs.action import LookAt
from mirrorhead_msgs.msg import HeadStatus
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mirrorhead.arrays import Floats
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.hosting import Host
from mirrorhead_nodes.messages.joints import joint_angles
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_nodes.node import LATCHED

PATIENCE_S = 60.0
TOLERANCE_RAD = math.radians(0.5)


class HeadProbe:
    """A head as the rest of the graph sees it. ``target`` is streamed while it is not None."""

    def __init__(self, host: Host, head: HeadDescription) -> None:
        self.host, self.head = host, head
        self.times: list[float] = []
        self.angles: list[Floats] = []
        self.target: Any = None
        self.feedback: list[Any] = []
        self._statuses = host.collect(HeadStatus, "head/status", LATCHED)
        self._commands = host.client.create_publisher(JointTrajectory, "head/command", 1)
        self._look_at = host.action_client(LookAt, "head/look_at")
        host.client.create_subscription(JointState, "joint_states", self._hear, 100)
        host.client.create_timer(0.05, self._stream)

    def wait(self, what: str, done: Callable[[], object]) -> None:
        assert self.host.spin_until(done, PATIENCE_S), f"never {what}: {self._statuses[-1:]}"

    def wait_for_state(self, state: int) -> None:
        self.wait(f"in state {state}", lambda: self._statuses and self._statuses[-1].state == state)

    def pass_time(self, seconds: float) -> None:
        self.wait("heard the joints", lambda: self.times)
        end_s = self.times[-1] + seconds
        self.wait("heard the joints again", lambda: self.times[-1] >= end_s)

    def is_at(self, angles: Any) -> bool:
        return bool(self.angles) and np.abs(self.angles[-1] - angles).max() < TOLERANCE_RAD

    def wait_for_rest(self) -> None:
        before = None
        while before is None or np.abs(self.angles[-1] - before).max() > TOLERANCE_RAD / 4:
            before = self.angles[-1]
            self.pass_time(0.2)

    def send(self, angles: Any, names: Any = None, stamp_s: int = 0) -> None:
        point = JointTrajectoryPoint(positions=[float(angle) for angle in angles])
        command = JointTrajectory(joint_names=names or self.head.joint_names, points=[point])
        command.header.stamp.sec = stamp_s
        self._commands.publish(command)

    def call(self, service: str) -> None:
        assert self.host.call(Trigger, f"head/{service}", Trigger.Request(), PATIENCE_S).success

    def look_at(self, point: Any, hold_s: float = 0.0, frame: str = "") -> Any:
        """Return the goal's handle."""
        x, y, z = map(float, point)
        goal = LookAt.Goal(target=PointStamped(point=Point(x=x, y=y, z=z)), hold_s=hold_s)
        goal.target.header.frame_id = frame
        self.wait("found look_at", self._look_at.server_is_ready)
        sent = self._look_at.send_goal_async(goal, self.feedback.append)
        self.wait("accepted the goal", sent.done)
        return sent.result()

    def outcome(self, handle: Any) -> Any:
        ended = handle.get_result_async()
        self.wait("ended the goal", ended.done)
        return ended.result()

    def _stream(self) -> None:
        if self.target is not None:
            self.send(self.target)

    def _hear(self, message: JointState) -> None:
        if (angles := joint_angles(message, self.head.joint_names)) is not None:
            self.times.append(seconds_from_stamp(message.header.stamp))
            self.angles.append(angles)


def check_contract(host: Host, head: HeadDescription) -> None:
    """Put the homed head behind the host's driver through every rule, or raise AssertionError."""
    probe = HeadProbe(host, head)
    probe.wait_for_state(HeadStatus.READY)
    for rule in (_holds_and_refuses, _follows_within_limits, _stops_and_latches, _looks_at_points):
        rule(probe)
    assert (np.diff(probe.times) > 0).all(), "stamps must increase"
    for joint, angles in zip(head.joints, np.transpose(probe.angles), strict=False):
        assert np.abs([joint.clamp(a) - a for a in angles]).max() < TOLERANCE_RAD, "left its limits"


def _holds_and_refuses(probe: HeadProbe) -> None:
    probe.pass_time(0.1)
    start, pan = probe.angles[0], probe.head.pan.name
    for bad in (([math.nan, 0],), ([30, 10],), ([1, 0], [pan, "elbow"]), ([1, 0], None, 2**30)):
        probe.send(*bad)
        probe.pass_time(0.1)
    assert np.abs(np.array(probe.angles) - start).max() < TOLERANCE_RAD, "moved unasked"


def _follows_within_limits(probe: HeadProbe) -> None:
    probe.target = (-0.3, 1.5)
    probe.wait("reached the limit", lambda: probe.is_at((-0.3, probe.head.tilt.clamp(1.5))))


def _stops_and_latches(probe: HeadProbe) -> None:
    probe.target = (0.9, 0.0)
    probe.wait("set off", lambda: probe.angles[-1][0] > -0.28)
    probe.call("stop")
    probe.wait_for_state(HeadStatus.STOPPED)
    probe.wait_for_rest()
    stopped_at, probe.target = probe.angles[-1], (-0.6, -0.2)
    assert probe.outcome(probe.look_at((1, 0, 0))).status == GoalStatus.STATUS_ABORTED
    probe.pass_time(0.2)
    probe.target = None
    probe.pass_time(0.2)
    probe.call("resume")
    probe.wait_for_state(HeadStatus.READY)
    probe.pass_time(0.3)
    assert probe.is_at(stopped_at), "moved while stopped, or replayed a command on resuming"


def _looks_at_points(probe: HeadProbe) -> None:
    point, probe.target = np.array([0.6, 0.1, 0.05]), (0.0, 0.0)
    first = probe.look_at((1, -0.5, 0.2), hold_s=600.0)
    probe.wait("gave feedback", lambda: probe.feedback)
    second = probe.look_at(point, hold_s=600.0)
    assert probe.outcome(first).status == GoalStatus.STATUS_ABORTED
    probe.wait("looked at the point", lambda: probe.is_at(probe.head.kinematics.aim_at(point)))
    second.cancel_goal_async()
    assert probe.outcome(second).status == GoalStatus.STATUS_CANCELED
    probe.wait("went back to the stream", lambda: probe.is_at((0, 0)))
    probe.target = None
    ended = probe.outcome(probe.look_at((1, 0.05, 0.15)))
    assert ended.status == GoalStatus.STATUS_SUCCEEDED and ended.result.error_rad < TOLERANCE_RAD
