"""Head estimates as ``head_poses`` messages, and back."""

import math
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from mirrorhead_msgs.msg import HeadPose, HeadPoses
from std_msgs.msg import Header

from mirrorhead.arrays import Floats
from mirrorhead.geometry.face_frame import facing_from_quaternion, quaternion_from_facing, turn_axes
from mirrorhead.geometry.facing import direction_from_facing, facing_from_direction
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.messages.stamps import seconds_from_stamp

# Straight up or down, yaw and roll are one turn.
_REGULAR_RAD = np.array([math.inf, 1.57, math.inf])


def head_poses_message(
    estimates: Sequence[HeadEstimate], header: Header, instructor_name: str = ""
) -> HeadPoses:
    """``header`` holds the stamp of the image that the estimates came from."""
    poses = [_head_pose(estimate) for estimate in estimates]
    return HeadPoses(header=header, poses=poses, instructor_name=instructor_name)


def estimates_from_message(message: HeadPoses) -> list[HeadEstimate]:
    """Poses with values that are not finite, or absurdly large, are left out."""
    time_s = seconds_from_stamp(message.header.stamp)
    return [_estimate(pose, time_s) for pose in message.poses if _is_sound(pose)]


def pose_message(position: Floats, angles: Floats) -> Pose:
    """A frame whose x axis points along facing ``angles`` (yaw, pitch, roll)."""
    px, py, pz = map(float, position)
    x, y, z, w = quaternion_from_facing(angles)
    return Pose(position=Point(x=px, y=py, z=pz), orientation=Quaternion(x=x, y=y, z=z, w=w))


def _head_pose(estimate: HeadEstimate) -> HeadPose:
    axes = turn_axes(estimate.angles)
    covariance = np.zeros((6, 6))
    covariance[:3, :3] = estimate.position_covariance
    covariance[3:, 3:] = axes @ estimate.angle_covariance @ axes.T
    x, y, z = direction_from_facing(estimate.gaze).tolist()
    message = HeadPose(
        face=int(estimate.face),
        instructor=bool(estimate.instructor),
        gaze=Vector3(x=x, y=y, z=z),
        gaze_covariance=estimate.gaze_covariance.astype(np.float64).ravel(),
        eyes_open=float(estimate.eyes_open),
        gain_sd=float(estimate.gain_sd),
    )
    message.pose.pose = pose_message(estimate.position, estimate.angles)
    message.pose.covariance = covariance.ravel()
    return message


def _is_sound(message: HeadPose) -> bool:
    point, turn, gaze = message.pose.pose.position, message.pose.pose.orientation, message.gaze
    numbers = (
        *(point.x, point.y, point.z, turn.x, turn.y, turn.z, turn.w, gaze.x, gaze.y, gaze.z),
        *(message.eyes_open, message.gain_sd),
        *message.pose.covariance.tolist(),
        *message.gaze_covariance.tolist(),
    )
    return math.hypot(*numbers) < 1e6


def _estimate(message: HeadPose, time_s: float) -> HeadEstimate:
    point, turn, gaze = message.pose.pose.position, message.pose.pose.orientation, message.gaze
    angles = facing_from_quaternion(turn.x, turn.y, turn.z, turn.w)
    covariance = np.reshape(message.pose.covariance, (6, 6))
    to_angles = np.linalg.inv(turn_axes(np.clip(angles, -_REGULAR_RAD, _REGULAR_RAD)))
    return HeadEstimate(
        time_s=time_s,
        face=message.face,
        instructor=message.instructor,
        position=np.array([point.x, point.y, point.z]),
        position_covariance=covariance[:3, :3],
        angles=angles,
        angle_covariance=to_angles @ covariance[3:, 3:] @ to_angles.T,
        gaze=facing_from_direction(np.array([gaze.x, gaze.y, gaze.z])),
        gaze_covariance=np.reshape(message.gaze_covariance, (2, 2)),
        eyes_open=message.eyes_open,
        gain_sd=message.gain_sd,
    )
