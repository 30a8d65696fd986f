import math
from dataclasses import fields, replace

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.messages import images
from mirrorhead_nodes.messages.head_poses import estimates_from_message, head_poses_message

BGR = np.full((6, 8, 3), (40, 90, 200), np.uint8)
Y, U, V = 117, 89, 182  # The same colour in ITU-R BT.601.
HEAD = HeadEstimate(
    time_s=0.0,
    face=3,
    instructor=True,
    position=np.array([1.0, 0.2, 0.4]),
    position_covariance=np.diag([0.01, 0.002, 0.003]),
    angles=np.array([0.5, -0.2, 0.1]),
    angle_covariance=np.array([[0.01, 0.001, 0], [0.001, 0.02, 0], [0, 0, 0.03]]),
    gaze=np.array([0.7, -0.3]),
    gaze_covariance=np.diag([0.02, 0.03]),
    eyes_open=0.75,
)


def raw(encoding, pair_of_pixels, padding=0):
    row = bytes(pair_of_pixels * 4) + bytes(padding)
    return Image(width=8, height=6, encoding=encoding, step=len(row), data=row * 6)


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize(
    ("encoding", "pair", "expected"),
    [
        ("bgr8", [40, 90, 200] * 2, BGR),
        ("rgb8", [200, 90, 40] * 2, BGR),
        ("rgba8", [200, 90, 40, 255] * 2, BGR),
        ("yuv422_yuy2", [Y, U, Y, V], BGR),
        ("yuv422", [U, Y, V, Y], BGR),
        ("mono8", [77, 77], 77),
        ("mono16", [3, 77] * 2, 77),
        ("mono16", [0, 3] * 2, 192),  # from a sensor of 10 bits
    ],
)
def test_encodings(encoding, pair, expected, padding):
    pixels = images.pixels_from_message(raw(encoding, pair, padding))
    assert pixels.shape == BGR.shape
    assert np.abs(pixels.astype(int) - expected).max() <= 6


def test_own_and_compressed_images():
    png = CompressedImage(format="png", data=cv2.imencode(".png", BGR)[1].tobytes())
    for message in (png, images.image_message(BGR, Header())):
        assert np.array_equal(images.pixels_from_message(message), BGR)


@pytest.mark.parametrize(
    "message",
    [
        Image(),
        Image(width=8, height=6, encoding="rgb8", step=24, data=bytes(100)),
        Image(width=100_000, height=6, encoding="mono8", step=100_000),
        raw("32FC1", [0] * 8),
        CompressedImage(),
        CompressedImage(data=b"\xff\xd8\xff broken"),
    ],
)
def test_malformed_images_are_refused(message):
    with pytest.raises(MirrorheadError):
        images.pixels_from_message(message)


def test_camera_info():
    camera = replace(CameraModel.from_fov(640, 480, 1.2), distortion=(-0.2, 0.1, 0.0, 0.0, 0.0))
    left, right = (images.camera_info_message(camera, Header()) for _ in range(2))
    assert images.camera_from_message(left) == camera
    assert images.camera_from_message(CameraInfo(width=640, height=480)) is None
    assert images.right_camera_pose(left, right) is None
    right.p[3] = -0.12 * camera.fx
    assert images.right_camera_pose(left, right).position == pytest.approx([0, -0.12, 0])


def test_estimates_survive_the_message():
    broken = replace(HEAD, position=np.array([math.nan, 0, 0]))
    (back,) = estimates_from_message(head_poses_message([broken, HEAD], Header()))
    for field in fields(HEAD):
        assert getattr(back, field.name) == pytest.approx(getattr(HEAD, field.name), abs=1e-6)


def test_a_face_turned_to_the_robot_has_a_yaw_of_pi():
    pose = head_poses_message([replace(HEAD, angles=np.zeros(3))], Header()).poses[0].pose
    assert abs(pose.pose.orientation.z) == pytest.approx(1)
    assert pose.covariance[[21, 28, 35]] == pytest.approx([0.03, 0.02, 0.01])
