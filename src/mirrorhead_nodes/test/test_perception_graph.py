import math

import numpy as np
import pytest
from mirrorhead_msgs.msg import HeadPoses
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from mirrorhead.perception.sources import read_photo
from mirrorhead_nodes.face_detector import FaceDetector
from mirrorhead_nodes.head_pose_estimator import HeadPoseEstimator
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
