"""The back end for a robot whose neck is behind a ros2_control position controller."""

import copy
import itertools
import math
from collections.abc import Sequence
from typing import Literal

from pydantic import field_validator
from rclpy.duration import Duration
from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import qos_profile_sensor_data
from rclpy.validate_topic_name import validate_topic_name
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mirrorhead.errors import FileError
from mirrorhead.files.yaml_file import Section
from mirrorhead.heads.backend import BackendContext, HeadBackend, HeadFault, JointSample, LinkError
from mirrorhead.heads.description import HeadDescription
from mirrorhead.heads.profile import TrapezoidProfile
from mirrorhead_nodes.messages.stamps import seconds_from_stamp

SILENCE_S = 1.0
# A late set point must not make up for the lost time with a jump.
LONGEST_STEP_S = 0.04
# The controller joins its own state to the first point, so that must not come too soon.
FIRST_POINT_S = 0.05
SETTLED_S = 0.5
MOVED_BY_OTHERS_RAD = math.radians(1.0)
WORST_LAG_S, WORST_ERROR_RAD = 0.3, math.radians(10.0)


class Options(Section):
    type: str
    controller: str
    interface: Literal["trajectory", "forward"]
    joint_states: str = "/joint_states"
    joints: tuple[str, ...]
    pan_joint: str = ""
    tilt_joint: str = ""
    verge_joint: str = ""

    @field_validator("interface", mode="before")
    @classmethod
    def _any_case(cls, word: object) -> str:
        return str(word).lower()

    @field_validator("controller", "joint_states")
    @classmethod
    def _check_topic(cls, name: str) -> str:
        try:
            validate_topic_name(name := name.rstrip("/"))
        except InvalidTopicNameException as error:
            raise ValueError(f"{name!r} is not a ROS name") from error
        return name


class Ros2ControlHead(HeadBackend):
    """A trajectory controller gets each whole move; a forward one gets a set point every read."""

    stamps_in_ros_time = True

    def __init__(self, head: HeadDescription, context: BackendContext) -> None:
        super().__init__(head, context)
        self._options = options = context.options(Options)
        if (node := context.node) is None:
            cause = "a ros2_control head has no port to check: start it, and use `head look`"
            raise FileError(context.head_file, cause)
        renamed = (options.pan_joint, options.tilt_joint, options.verge_joint)
        self._names = [name or j.name for j, name in zip(head.joints, renamed, strict=False)]
        same_topic = node.resolve_topic_name("joint_states") == node.resolve_topic_name(
            options.joint_states
        )
        self.joints_published_elsewhere = self._check_names() and same_topic
        self._forward = options.interface == "forward"
        kind, topic = (
            (Float64MultiArray, "commands")
            if self._forward
            else (JointTrajectory, "joint_trajectory")
        )
        self._commands = node.create_publisher(kind, f"{options.controller}/{topic}", 1)
        node.create_subscription(
            JointState, options.joint_states, self._hear, qos_profile_sensor_data
        )
        self._heard: tuple[float, dict[str, float], JointSample] | None = None
        self._returned: JointSample | None = None
        self._profiles: list[TrapezoidProfile] = []

    def connect(self) -> None:
        held, sample = self._newest()
        self._held = dict(held)
        self._start_from(sample)

    def read(self) -> JointSample | None:
        _, sample = self._newest()
        self._advance(self._now())
        self._check_following(sample)
        is_new, self._returned = sample is not self._returned, sample
        return sample if is_new else None

    def move(self, targets_rad: Sequence[float]) -> None:
        self._advance(self._now())
        held, sample = self._newest()
        if abs(self._time_s - self._active_s) > SETTLED_S:
            # A joint that sags under load would sink further each time its place became its goal.
            self._held |= {
                name: held[name]
                for name in self._options.joints
                if abs(held[name] - self._held[name]) > MOVED_BY_OTHERS_RAD
            }
            if max(self._errors(sample)) > MOVED_BY_OTHERS_RAD:
                self._start_from(sample)
        for profile, target in zip(self._profiles, targets_rad, strict=True):
            profile.target_rad = target
        self._send_trajectory()

    def stop(self) -> None:
        self._advance(self._now())
        if self._is_moving:
            for profile in self._profiles:
                profile.stop()
            self._send_trajectory()

    def close(self) -> None:
        if self._profiles:
            self.stop()
        while self._forward and self._is_moving:  # ROS time may have stopped by now.
            self.context.clock.sleep(LONGEST_STEP_S / 2)
            self._advance(self._time_s + LONGEST_STEP_S / 2)
        self._profiles = []

    @property
    def _is_moving(self) -> bool:
        return not all(profile.at_rest for profile in self._profiles)

    def _now(self) -> float:
        return self.context.node.now_s()

    def _check_names(self) -> bool:
        """Return whether the head's joints are the robot's own, rather than converted ones."""
        path, joints = self.context.head_file, self.head.joints
        if missing := [name for name in self._names if name not in self._options.joints]:
            raise FileError(path, f"backend.joints lacks {', '.join(missing)}")
        own = [joint.name in self._options.joints for joint in joints]
        as_is = [j.name for j in joints] == self._names and all(
            j.sign == 1 and j.offset_deg == 0 for j in joints
        )
        if any(own) and not as_is:
            raise FileError(
                path,
                "with a sign or an offset, every joint needs a name that the robot does not use; "
                "give the robot's names as backend.pan_joint and backend.tilt_joint",
            )
        return as_is

    def _hear(self, message: JointState) -> None:
        angles = dict(zip(message.name, message.position, strict=False))
        if not all(math.isfinite(angles.get(name, math.nan)) for name in self._options.joints):
            return
        stamp_s = seconds_from_stamp(message.header.stamp) or self._now()
        if self._heard and self._heard[2].time_s == stamp_s:
            return
        ours = (
            j.from_device(angles[n]) for j, n in zip(self.head.joints, self._names, strict=True)
        )
        self._heard = self._now(), angles, JointSample(stamp_s, tuple(ours))

    def _newest(self) -> tuple[dict[str, float], JointSample]:
        heard, options = self._heard, self._options
        if not heard or abs(self._now() - heard[0]) > SILENCE_S:
            raise LinkError(f"waiting for {', '.join(options.joints)} on {options.joint_states}")
        if not self._commands.get_subscription_count():
            raise LinkError(f"no controller listens to {self._commands.topic_name}")
        return heard[1:]

    def _start_from(self, sample: JointSample) -> None:
        pairs = zip(self.head.joints, sample.positions_rad, strict=True)
        self._profiles = [TrapezoidProfile(joint, angle) for joint, angle in pairs]
        self._time_s = self._followed_s = self._now()
        self._active_s = -math.inf

    def _advance(self, now_s: float) -> None:
        elapsed_s, self._time_s = now_s - self._time_s, now_s
        if not self._is_moving:
            return
        self._active_s = now_s
        for profile in self._profiles:
            profile.advance(min(elapsed_s, LONGEST_STEP_S) if self._forward else elapsed_s)
        if self._forward:
            self._commands.publish(Float64MultiArray(data=self._point(self._profiles).positions))

    def _errors(self, sample: JointSample) -> list[float]:
        pairs = zip(self._profiles, sample.positions_rad, strict=True)
        return [abs(profile.position_rad - angle) for profile, angle in pairs]

    def _check_following(self, sample: JointSample) -> None:
        """A set point far from the head would make it jump when it is freed."""
        allowed = [math.radians(j.max_speed_deg_s) * WORST_LAG_S for j in self.head.joints]
        pairs = zip(self._errors(sample), allowed, strict=True)
        idle = abs(self._time_s - self._active_s) > 2 * SETTLED_S
        if idle or all(error < max(most, WORST_ERROR_RAD) for error, most in pairs):
            self._followed_s = self._time_s
        elif self._time_s - self._followed_s > SETTLED_S and sample is not self._returned:
            self._start_from(sample)
            if self._forward:
                self._commands.publish(
                    Float64MultiArray(data=self._point(self._profiles).positions)
                )
            self._send_trajectory()
            raise HeadFault(
                f"the head does not follow: free it, or activate {self._options.controller}"
            )

    def _point(self, profiles: list[TrapezoidProfile]) -> JointTrajectoryPoint:
        states = {name: (self._held[name], 0.0) for name in self._options.joints}
        for joint, name, profile in zip(self.head.joints, self._names, profiles, strict=True):
            states[name] = (
                joint.to_device(profile.position_rad),
                joint.sign * profile.velocity_rad_s,
            )
        positions, velocities = zip(*states.values(), strict=True)
        return JointTrajectoryPoint(positions=positions, velocities=velocities)

    def _send_trajectory(self) -> None:
        """With a point at each change of acceleration, the controller's cubics are the profile."""
        if self._forward:
            return
        ends = (itertools.accumulate(length for length, _ in p.phases()) for p in self._profiles)
        times_ms = {math.ceil(1000 * max(end, FIRST_POINT_S)) for end in itertools.chain(*ends)}
        points = []
        for time_ms in sorted(times_ms):
            ahead = [copy.copy(profile) for profile in self._profiles]
            for profile in ahead:
                profile.advance(time_ms / 1000 + 1e-9)
            points.append(self._point(ahead))
            points[-1].time_from_start = Duration(nanoseconds=time_ms * 10**6).to_msg()
        self._commands.publish(JointTrajectory(joint_names=self._options.joints, points=points))
