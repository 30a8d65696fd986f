"""The node that filters head poses, picks the instructor and owns the gaze calibration."""

import math
import time
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PoseStamped
from mirrorhead_msgs.msg import Attention, Faces, HeadPoses
from mirrorhead_msgs.srv import Calibrate, SetInstructor
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header, String

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.remembered import Remembered
from mirrorhead.geometry.joint_history import JointHistory
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.heads.description import HeadDescription
from mirrorhead.perception.calibration import GazeCalibration, Look, Looks, calibration_path
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead.perception.estimator import FIXED_CAMERA, HeadEstimator
from mirrorhead_nodes.messages.faces import observations_from_message
from mirrorhead_nodes.messages.head_poses import head_poses_message, pose_message
from mirrorhead_nodes.messages.images import image_message
from mirrorhead_nodes.messages.joints import joint_angles
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_nodes.node import ERROR, LATCHED, OK, WARN, MirrorheadNode, Status

SILENCE_S = 2.0
STAMP_SD_S = 0.005
MAX_CONFIRMED = 20  # in one message
SURFACE_AXES = np.radians([np.arange(-90.0, 91), np.arange(-90.0, 91)])


class HeadPoseEstimator(MirrorheadNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("head_pose_estimator", **options)
        path = self.parameter("head", "", "The head's YAML file; empty for a fixed camera")
        self._head = HeadDescription.load(Path(path)) if path else None
        self._kinematics = self._head.kinematics if self._head else None
        self._frame = self.parameter("base_frame", "base_link", "The frame of the estimates")
        self._learning = self.parameter(
            "learn", True, "Refine the calibration from confirmed looks", on_change=self._set_learn
        )
        assume = self.parameter(
            "assume_mutual_gaze", True, "An uncalibrated person who faces the camera looks at it"
        )
        self._estimator = HeadEstimator(assume_mutual_gaze=assume)
        self._lock(
            self.parameter(
                "lock_instructor", False, "Pass the role to nobody else", on_change=self._lock
            )
        )
        self._joints = JointHistory()
        self._image_time_s = 0.0
        self._name = ""
        given = self.parameter("calibration", "", "A gaze calibration file for the first person")
        self._given = Looks.load(Path(given)) if given else Looks()
        self._set_name(self.parameter("instructor", "", "Whose gaze calibration to start with"))

        self._poses = self.create_publisher(HeadPoses, "head_poses", 10)
        self._gaze = self.create_publisher(PoseStamped, "gaze", 10)
        self._surface = self.create_publisher(Image, "pose_likelihood", 1)
        self._calibrations = self.create_publisher(String, "gaze_calibration", LATCHED)
        self._published: GazeCalibration | None = None
        self.create_subscription(Faces, "faces", self._on_faces, 1)
        self.create_subscription(Attention, "attention", self._on_attention, 10)
        if self._kinematics and self._kinematics.camera_on_head:
            self.create_subscription(
                JointState, "joint_states", self._on_joints, qos_profile_sensor_data
            )
        self.create_service(Calibrate, "~/calibrate", self._calibrate)
        self.create_service(SetInstructor, "~/set_instructor", self._set_instructor)

        self._received_s = time.monotonic()
        self._visible: list[int] = []
        self._frames_without_joints = 0
        self._has_joints = True
        self.create_timer(1.0, self._refresh, clock=self.steady_clock)

    def status(self) -> Status:
        values = {
            "instructor": self._name,
            "calibration looks": len(self._estimator.calibration.looks.looks),
            "frames without joints": self._frames_without_joints,
        }
        if self._memory.problem:
            return Status(ERROR, self._memory.problem, values)
        if time.monotonic() - self._received_s > SILENCE_S:
            return Status(WARN, f"waiting for {self.resolve_topic_name('faces')}", values)
        if not self._has_joints:
            topic = self.resolve_topic_name("joint_states")
            return Status(WARN, f"waiting for {topic} within 150 ms of the images' stamps", values)
        return Status(OK, "estimating", values)

    def _on_joints(self, message: JointState) -> None:
        assert self._head
        if (angles := joint_angles(message, self._head.joint_names)) is not None:
            self._joints.add(seconds_from_stamp(message.header.stamp), angles)

    def _camera_at(self, time_s: float) -> tuple[Pose, float] | None:
        """The camera's pose, and its angular uncertainty, which grows with the head's speed."""
        if not (self._head and self._kinematics):
            return FIXED_CAMERA, 0.0
        if not self._kinematics.camera_on_head:
            return self._kinematics.camera, 0.0
        joints = self._joints.at(time_s - self._head.cameras.left.latency_s)
        if joints is None:
            return None
        unsure_rad = math.hypot(*joints.velocities) * (STAMP_SD_S + joints.gap_s / 4)
        return self._kinematics.camera_pose(*joints.angles), unsure_rad

    def _on_faces(self, message: Faces) -> None:
        self._received_s = time.monotonic()
        time_s = seconds_from_stamp(message.header.stamp)
        camera = self._camera_at(time_s)
        self._has_joints = camera is not None
        if camera is None:
            self._frames_without_joints += 1
            return
        person = self._estimator.instructor.person
        estimates = self._estimator.update(observations_from_message(message), time_s, *camera)
        if self._estimator.instructor.person != person:
            self._given = Looks()
            self._set_name("")
        self._image_time_s, self._visible = time_s, [estimate.face for estimate in estimates]
        header = Header(stamp=message.header.stamp, frame_id=self._frame)
        self._poses.publish(head_poses_message(estimates, header, self._name))
        for estimate in estimates:
            if estimate.instructor:
                self._publish_instructor(estimate, header)
        if (calibration := self._estimator.calibration) is not self._published:
            self._published = calibration
            self._calibrations.publish(String(data=calibration.in_use.file_text()))

    def _publish_instructor(self, estimate: HeadEstimate, header: Header) -> None:
        if self._gaze.get_subscription_count():
            pose = pose_message(estimate.position, np.append(estimate.gaze, 0.0))
            self._gaze.publish(PoseStamped(header=header, pose=pose))
        if self._surface.get_subscription_count():
            surface = self._estimator.likelihood_surface(estimate.face, SURFACE_AXES)
            grey = surface * (255 / max(surface.max(), 1e-30))
            self._surface.publish(image_message(grey.astype(np.uint8), header))

    def _on_attention(self, message: Attention) -> None:
        if not (message.confirmed and self._learning):
            return
        self._refresh()
        looks = self._memory.value
        for confirmed in message.confirmed[:MAX_CONFIRMED]:
            start_s, end_s = map(seconds_from_stamp, (confirmed.start, confirmed.end))
            # Only a user's own looks have a probability of 1.
            probability = min(confirmed.probability, 0.99)
            point = _point(confirmed.point)
            if look := self._estimator.look(point, start_s, end_s, confirmed.face, probability):
                looks = looks.with_look(look)
        if looks is not self._memory.value and self._memory.learn(looks):
            self._apply()

    def _calibrate(
        self, request: Calibrate.Request, response: Calibrate.Response
    ) -> Calibrate.Response:
        self._refresh()
        try:
            looks = Looks()
            if not request.reset:
                look = self._look_just_now(_point(request.point), request.duration_s)
                expected, _ = self._estimator.calibration.predict(np.array(look.sight))
                response.error = math.dist(expected, look.gaze)
                looks = self._memory.value.with_look(look)
            self._memory.keep(looks)
            response.success = True
        except MirrorheadError as error:
            response.message = str(error)
        self._apply()
        response.looks = len(self._memory.value.looks)
        return response

    def _look_just_now(self, point: Floats, duration_s: float) -> Look:
        if not (np.isfinite(point).all() and duration_s > 0):
            raise MirrorheadError("a look needs a finite point and a duration above zero")
        look = self._estimator.look(point, self._image_time_s - duration_s, self._image_time_s)
        if not look or time.monotonic() - self._received_s > SILENCE_S or not self._has_joints:
            raise MirrorheadError("the instructor's face was not seen during that look")
        return look

    def _set_instructor(
        self, request: SetInstructor.Request, response: SetInstructor.Response
    ) -> SetInstructor.Response:
        if request.face and request.face not in self._visible:
            response.message = f"face {request.face} is not in view; in view are {self._visible}"
            return response
        if request.name != self._name:
            self._given = Looks()
        try:
            self._set_name(request.name, request.face)
            response.success = True
        except MirrorheadError as error:
            response.message = str(error)
        return response

    def _set_name(self, name: str, face: int = 0) -> None:
        self._memory = Remembered(self._given, calibration_path(name) if name else None)
        if face:
            self._estimator.instructor.choose(face, self._image_time_s)
        self._estimator.instructor.pinned = bool(name or face)
        self._estimator.start_anew(GazeCalibration(self._memory.value))
        self._name = name

    def _set_learn(self, learning: bool) -> None:
        self._learning = learning

    def _lock(self, locked: bool) -> None:
        self._estimator.instructor.locked = locked

    def _refresh(self) -> None:
        if self._memory.refresh():
            self._apply()

    def _apply(self) -> None:
        self._estimator.recalibrate(self._memory.value)


def _point(point: Point) -> Floats:
    return np.array([point.x, point.y, point.z])
