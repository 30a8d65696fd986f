import itertools
import math
import subprocess

import numpy as np
import pytest
from geometry_msgs.msg import Point
from mirrorhead_msgs.msg import Attention, ConfirmedLook, Faces, HeadPoses
from mirrorhead_msgs.srv import Calibrate, SetInstructor
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from mirrorhead.perception.calibration import Looks, calibration_path
from mirrorhead.perception.observation import FaceObservation
from mirrorhead.perception.sources import read_photo
from mirrorhead_nodes.face_detector import FaceDetector
from mirrorhead_nodes.head_pose_estimator import HeadPoseEstimator
from mirrorhead_nodes.messages.faces import faces_message
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.messages.images import image_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds


def test_a_photo_becomes_a_head_pose(host, data):
    host.add(FaceDetector)
    host.add(HeadPoseEstimator)
    poses = host.collect(HeadPoses, "head_poses")
    surfaces = host.collect(Image, "pose_likelihood")
    drawn = host.collect(Image, "faces/image")
    images = host.client.create_publisher(Image, "camera/left/image_raw", 1)
    pixels = read_photo(data / "pointing04/images/s01_1_44.jpg").pixels
    header = Header(stamp=stamp_from_seconds(5.0))
    host.client.create_timer(0.05, lambda: images.publish(image_message(pixels, header)))
    assert host.spin_until(lambda: poses and surfaces and drawn, 20)
    (estimate,) = estimates_from_message(poses[0])
    assert estimate.instructor
    assert estimate.time_s == 5.0
    assert math.degrees(estimate.angles[0]) == pytest.approx(25, abs=12)
    assert np.argmax(surfaces[0].data) % 181 > 100


@pytest.fixture
def watched(host):
    """An estimator that is shown one still face, whose poses are collected."""
    estimator = host.add(HeadPoseEstimator, {"instructor": "Ada"})
    faces, frames = host.client.create_publisher(Faces, "faces", 1), itertools.count(30)
    face = FaceObservation(
        face=4,
        position=np.array([1.0, 0, 0]),
        range_error=0.07,
        angles=np.array([0.3, 0, 0]),
        angle_sd=np.radians([3, 4]),
        box=np.zeros(4),
    )
    host.client.create_timer(
        0.03,
        lambda: faces.publish(
            faces_message([face], Header(stamp=stamp_from_seconds(next(frames) / 30)))
        ),
    )
    poses = host.collect(HeadPoses, "head_poses")
    assert host.spin_until(lambda: len(poses) > 3, 20)
    return estimator, poses


def next_gaze_yaw(host, poses):
    count = len(poses)
    assert host.spin_until(lambda: len(poses) > count + 3, 20)
    return estimates_from_message(poses[-1])[0].gaze[0]


def test_a_calibration_is_kept_under_its_name_only(host, watched):
    _, poses = watched
    before = next_gaze_yaw(host, poses)
    request = Calibrate.Request(point=Point(x=0.0, y=-0.65))
    assert host.call(Calibrate, "head_pose_estimator/calibrate", request).looks == 1
    after = next_gaze_yaw(host, poses)
    assert after > before + 0.02
    for name, expected in (("Bo", before), ("Ada", after)):
        naming = SetInstructor.Request(name=name)
        assert host.call(SetInstructor, "head_pose_estimator/set_instructor", naming).success
        assert next_gaze_yaw(host, poses) == pytest.approx(expected, abs=1e-3)
    assert not calibration_path("Bo").exists()


def test_confirmed_looks_are_learned_unless_frozen(host, watched):
    estimator, poses = watched
    window = {"start": poses[0].header.stamp, "end": poses[-1].header.stamp}
    look = ConfirmedLook(face=4, point=Point(y=-0.5), probability=0.95, **window)
    attention = host.client.create_publisher(Attention, "attention", 10)
    assert host.spin_until(attention.get_subscription_count, 20)
    estimator.set_parameters([Parameter("learn", value=False)])
    attention.publish(Attention(confirmed=[look]))
    next_gaze_yaw(host, poses)
    assert not calibration_path("Ada").exists()
    estimator.set_parameters([Parameter("learn", value=True)])
    attention.publish(Attention(confirmed=[look]))
    assert host.spin_until(calibration_path("Ada").exists, 20)


def test_the_calibrate_command(host, watched):
    arguments = "mirrorhead calibrate --instructor Cy --seconds 0.6 --point 0 -0.5 0"
    with subprocess.Popen(arguments.split(), stdout=subprocess.PIPE, text=True) as command:
        assert host.spin_until(lambda: command.poll() is not None, 120)
        assert "rests on 2 looks" in command.stdout.read()
    assert len(Looks.load(calibration_path("Cy")).looks) == 2
