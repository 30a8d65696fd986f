"""What a script can do and see. The truth stays here: no node of the product hears it."""

import bisect
import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from rclpy.node import Node

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.kinematics import HeadKinematics, Pose
from mirrorhead.geometry.rotations import angle_between
from mirrorhead_sim.film import Film
from mirrorhead_sim.instructor import Instructor, Posture
from mirrorhead_sim.scene import SimulatedScene

T = TypeVar("T")
# A script is a generator. It is resumed about 50 times a simulated second, and never blocks.
Steps = Generator[None, None, T]

AT_REST_RAD = math.radians(0.5)
MUTUAL_GAZE_RAD = math.radians(12)


@dataclass
class JointLog:
    """Angles at every physics step. Gazebo's thread appends while a script reads."""

    angles: list[Floats] = field(default_factory=list)
    times_s: list[float] = field(default_factory=list)

    def append(self, time_s: float, angles: Floats) -> None:
        self.angles.append(angles)
        self.times_s.append(time_s)

    def at(self, time_s: float) -> Floats:
        return self.angles[self._index(time_s)]

    def between(self, start_s: float, end_s: float) -> tuple[Floats, Floats]:
        steps = slice(self._index(start_s), self._index(end_s) + 1)
        return np.array(self.times_s[steps]), np.array(self.angles[steps])

    def _index(self, time_s: float) -> int:
        return max(bisect.bisect_right(self.times_s, time_s + 1e-6) - 1, 0)


@dataclass(kw_only=True)
class Stage:
    scene: SimulatedScene
    kinematics: HeadKinematics
    instructor: Instructor
    node: Node
    rng: np.random.Generator
    film: Film
    robot_joints: JointLog = field(default_factory=JointLog)
    instructor_joints: JointLog = field(default_factory=JointLog)
    # The product's messages, in the order of arrival.
    head_poses: list[Any] = field(default_factory=list)
    attention: list[Any] = field(default_factory=list)
    intents: list[Any] = field(default_factory=list)

    @property
    def time_s(self) -> float:
        return self.robot_joints.times_s[-1]

    def posture_at(self, time_s: float) -> Posture:
        return self.instructor.posture(self.instructor_joints.at(time_s))

    def camera_at(self, time_s: float) -> Pose:
        return self.kinematics.camera_pose(*self.robot_joints.at(time_s))

    def pointing_error_rad(self, point: Floats, joints: Floats) -> float:
        axis = self.kinematics.gaze_pose(*joints)
        return angle_between(axis.rotation[:, 0], point - axis.position)

    def robot_has_rested(self, duration_s: float) -> bool:
        _, angles = self.robot_joints.between(self.time_s - duration_s, self.time_s)
        return bool(np.ptp(angles, axis=0).max() < AT_REST_RAD)

    def robot_sees_instructor(self) -> bool:
        face = self.posture_at(self.time_s).eyes
        faces_them = self.pointing_error_rad(face, self.robot_joints.angles[-1]) < MUTUAL_GAZE_RAD
        return faces_them and bool(self.head_poses and self.head_poses[-1].poses)

    def wait(self, duration_s: float) -> Steps[None]:
        yield from self.until(lambda: False, duration_s)

    def until(self, condition: Callable[[], object], timeout_s: float) -> Steps[bool]:
        deadline_s = self.time_s + timeout_s
        while not condition():
            if self.time_s >= deadline_s:
                return False
            yield
        return True

    def call(
        self, service_type: type, name: str, request: Any, timeout_s: float = 20.0
    ) -> Steps[Any]:
        client = self.node.create_client(service_type, name)
        if (yield from self.until(client.service_is_ready, timeout_s)):
            reply = client.call_async(request)
            if (yield from self.until(reply.done, timeout_s)):
                return reply.result()
        raise MirrorheadError(f"{name} did not answer within {timeout_s:g} simulated seconds")

    def mutual_gaze(self, duration_s: float = 0.6, timeout_s: float = 15.0) -> Steps[bool]:
        """Look at the robot, and wait until it has looked back for ``duration_s``."""
        since_s = facing_s = self.instructor.look_at_robot(self.time_s)

        def has_lasted() -> bool:
            nonlocal since_s
            if not self.robot_sees_instructor():
                since_s = max(self.time_s, facing_s)
            return self.time_s >= since_s + duration_s

        return (yield from self.until(has_lasted, timeout_s))


Script = Callable[[Stage], Steps[Any]]
