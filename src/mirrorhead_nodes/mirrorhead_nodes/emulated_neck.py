"""A stand-in for a ros2_control robot: its two position controllers and its joint states."""

import itertools
from typing import Any

from rclpy.node import Node
from scipy.interpolate import CubicHermiteSpline
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

PERIOD_S = 0.02


class EmulatedNeck(Node):
    """Ideal joints. ``rejected`` counts what the real controllers would reject by default."""

    joints = ("head_pan_joint", "head_tilt_joint")

    def __init__(self, **options: Any) -> None:
        super().__init__("emulated_neck", **options)
        self.positions, self.velocities = [0.2, -0.1], [0.0, 0.0]
        self.active = True
        self.rejected = 0
        self._path: CubicHermiteSpline | None = None
        self._states = self.create_publisher(JointState, "/joint_states", 10)
        self.create_subscription(Float64MultiArray, "/head_controller/commands", self._set, 1)
        self.create_subscription(
            JointTrajectory, "/head_controller/joint_trajectory", self._plan, 1
        )
        self.create_timer(PERIOD_S, self._publish)

    def _set(self, command: Float64MultiArray) -> None:
        if len(command.data) != len(self.joints):
            self.rejected += 1
        elif self.active:
            self.positions = list(command.data)

    def _plan(self, trajectory: JointTrajectory) -> None:
        points = trajectory.points
        times = [0.0] + [p.time_from_start.sec + p.time_from_start.nanosec / 1e9 for p in points]
        in_order = all(a < b for a, b in itertools.pairwise(times))
        if (
            tuple(trajectory.joint_names) != self.joints
            or not in_order
            or any(points[-1].velocities)
        ):
            self.rejected += 1
        elif self.active:
            now_s = self._follow(self.get_clock().now())
            self._start_s = now_s
            self._path = CubicHermiteSpline(
                times,
                [self.positions, *(list(point.positions) for point in points)],
                [self.velocities, *(list(point.velocities) for point in points)],
            )

    def _follow(self, now: Any) -> float:
        now_s = now.nanoseconds / 1e9
        if self._path is not None:
            along_s = min(now_s - self._start_s, self._path.x[-1])
            self.positions = self._path(along_s).tolist()
            self.velocities = self._path(along_s, 1).tolist()
        return now_s

    def _publish(self) -> None:
        now = self.get_clock().now()
        self._follow(now)
        # In another order, and among the rest of the robot.
        state = JointState(
            name=["wheel", *self.joints[::-1]], position=[9.0, *self.positions[::-1]]
        )
        state.header.stamp = now.to_msg()
        self._states.publish(state)
