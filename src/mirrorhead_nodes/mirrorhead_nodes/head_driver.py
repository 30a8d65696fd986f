"""The node in front of a head. Its I/O thread alone talks to the back end."""

import threading
import time
from pathlib import Path
from typing import Any

from mirrorhead_msgs.msg import HeadStatus
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.backend import BackendContext, load_backend
from mirrorhead.heads.controller import Condition, HeadController, State
from mirrorhead.heads.motion import JointReading
from mirrorhead.heads.safety import CommandRefused
from mirrorhead_nodes.head_requests import HeadRequests
from mirrorhead_nodes.messages.stamps import seconds_from_stamp, stamp_from_seconds
from mirrorhead_nodes.node import ERROR, LATCHED, OK, WARN, MirrorheadNode, Status

REFUSAL_SHOWN_S = 3.0


class HeadDriver(MirrorheadNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("head_driver", **options)
        head_file = self.parameter("head", "", "Path of the head's YAML file.")
        rate_hz = self.parameter("rate_hz", 50.0, "Most joint states a second.", limits=(25, 500))
        timeout_s = self.parameter(
            "command_timeout_s", 0.5, "Silence on head/command that stops it.", limits=(0.1, 10)
        )
        if not head_file:
            raise MirrorheadError("head_driver: set the parameter `head` to a head's YAML file")
        backend = load_backend(BackendContext(Path(head_file), node=self))
        self._controller = HeadController(backend, command_timeout_s=timeout_s)
        for warning in backend.warnings:
            self.get_logger().warning(warning)
        self._samples = self._refusals = 0
        self._refusal, self._refusal_ends_s = "", 0.0

        self._status = self.create_publisher(HeadStatus, "head/status", LATCHED)
        self._joints = None
        if not backend.joints_published_elsewhere:
            self._joints = self.create_publisher(JointState, "joint_states", 10)
        self.create_subscription(JointTrajectory, "head/command", self._on_command, 1)
        self._requests = HeadRequests(self, self._controller)

        self._closing = False
        self._wake = threading.Event()
        self._crash: Exception | None = None
        self._thread = threading.Thread(target=self._drive, args=(1 / rate_hz,), daemon=True)
        self._thread.start()

    def destroy_node(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join()
        self._requests.destroy()
        super().destroy_node()

    def status(self) -> Status:
        if self._crash:
            raise self._crash
        head = self._controller.status
        level, message = (OK if head.state in (State.READY, State.HOMING) else WARN), head.detail
        if head.state == State.FAULT or (head.state == State.DISCONNECTED and self._samples):
            level = ERROR
        elif head.state == State.READY and time.monotonic() < self._refusal_ends_s:
            level, message = WARN, f"refused a command: {self._refusal}"
        values = {
            "state": head.state.name,
            "samples": self._samples,
            "commands refused": self._refusals,
            "links lost": self._controller.links_lost,
        }
        return Status(level, message, values, self._controller.head.name)

    def _on_command(self, message: JointTrajectory) -> None:
        stamp_s = seconds_from_stamp(message.header.stamp)
        try:
            if len(message.points) != 1:
                raise CommandRefused("it must have exactly one point")
            age_s = self.now_s() - stamp_s if stamp_s else 0.0
            self._controller.command(message.joint_names, message.points[0].positions, age_s)
            self._wake.set()
        except CommandRefused as refusal:
            self._refusals += 1
            if self._controller.status.state == State.READY:
                self._refusal = str(refusal)
                self._refusal_ends_s = time.monotonic() + REFUSAL_SHOWN_S

    def _drive(self, period_s: float) -> None:
        published, due_s = None, time.monotonic()
        try:
            while not self._closing:
                self._wake.wait(due_s - time.monotonic())
                self._wake.clear()
                if is_due := time.monotonic() >= due_s:
                    due_s = max(due_s + period_s, time.monotonic())
                if reading := self._controller.step(read=is_due):
                    self._publish_joints(reading)
                if (status := self._controller.status) != published:
                    self._publish_head_status(status)
                    published = status
        except Exception as error:
            self._crash = error
        finally:
            self._controller.close()
            self._publish_head_status(self._controller.status)

    def _publish_joints(self, reading: JointReading) -> None:
        self._samples += 1
        if self._joints is None:
            return
        stamp_s = reading.time_s
        if not self._controller.backend.stamps_in_ros_time:
            stamp_s += self.now_s() - time.monotonic()
        message = JointState(
            name=[joint.name for joint in self._controller.head.joints],
            position=reading.positions_rad,
            velocity=reading.velocities_rad_s,
        )
        message.header.stamp = stamp_from_seconds(max(stamp_s, 0.0))
        self._joints.publish(message)

    def _publish_head_status(self, status: Condition) -> None:
        message = HeadStatus(
            state=int(status.state),
            detail=status.detail,
            moving=status.moving,
            overridden=status.overridden,
            simulated=self._controller.backend.simulated,
        )
        message.header.stamp = self.get_clock().now().to_msg()
        self._status.publish(message)
