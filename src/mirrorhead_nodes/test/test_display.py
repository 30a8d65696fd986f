"""What the window would draw, without a screen."""

import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from mirrorhead_msgs.msg import Attention, Face, Faces, Goal, HeadPoses, Intent
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header

from mirrorhead.heads.description import HeadDescription
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.display import pen
from mirrorhead_nodes.display.camera_view import camera_view, gaze_cone
from mirrorhead_nodes.display.feed import Feed
from mirrorhead_nodes.display.keys import Keys
from mirrorhead_nodes.display.picture import picture
from mirrorhead_nodes.messages.head_poses import head_poses_message
from mirrorhead_nodes.messages.images import image_message

BLACK = image_message(np.zeros((480, 640, 3), np.uint8), Header())


def person(yaw_deg):
    return HeadEstimate(
        time_s=0.0,
        face=1,
        instructor=True,
        position=np.array([0.8, 0.0, 0.169]),
        position_covariance=np.eye(3) * 1e-4,
        angles=np.zeros(3),
        angle_covariance=np.eye(3) * 1e-4,
        gaze=np.radians([yaw_deg, 0.0]),
        gaze_covariance=np.diag(np.radians([5.0, 2.0]) ** 2),
        eyes_open=1.0,
    )


@pytest.fixture
def feed(host, config, monkeypatch):
    monkeypatch.setattr("mirrorhead_nodes.display.feed.FRESH_S", 60)
    return Feed(host.client, HeadDescription.load(config / "heads/gazebo.yaml"), compressed=False)


def deliver(host, feed, messages):
    for topic, message in messages.items():
        publisher = host.client.create_publisher(type(message), topic, 1)
        assert host.spin_until(publisher.get_subscription_count, 30)
        publisher.publish(message)
        heard = "image" if topic.endswith("image_raw") else topic
        assert host.spin_until(lambda heard=heard: feed.fresh(heard), 30)


def test_the_cone_spans_two_standard_deviations():
    eyes, _, *ring = gaze_cone(person(0), 1.0)
    _, left, up = np.degrees(np.arcsin(np.abs(ring - eyes).max(axis=0).clip(0, 1)))
    assert (left, up) == pytest.approx((10, 4), abs=0.05)


@pytest.mark.parametrize(("mirrored", "side"), [(False, 1), (True, -1)])
def test_a_look_to_their_left_is_drawn_to_that_side(host, feed, mirrored, side):
    messages = {
        "camera/left/image_raw": BLACK,
        "joint_states": JointState(name=["pan", "tilt"], position=[0.0, 0.0]),
        "head_poses": head_poses_message([person(30)], Header()),
    }
    deliver(host, feed, messages)
    columns = np.nonzero((camera_view(feed, 640, 480, mirrored=mirrored) == pen.GAZE).all(2))[1]
    assert side * (columns.mean() - 320) > 40


@pytest.mark.parametrize("number", [math.nan, math.inf, -1e30])
def test_nonsense_still_gives_a_picture(host, feed, number):
    face = Face(box=np.full(4, number, np.float32), landmarks=[number] * 5)
    attention = Attention(state="dwell", target="\n\0" + "long " * 1000)
    attention.point.x = number
    messages = {
        "camera/left/image_raw": BLACK,
        "joint_states": JointState(name=["pan", "tilt"], position=[0.3, 0.2]),
        "faces": Faces(faces=[face, face]),
        "head_poses": HeadPoses(),
        "pose_likelihood": Image(),
        "attention": attention,
        "intent": Intent(names=[f"é{i}" for i in range(500)], probabilities=[number, 1.0]),
        "goal": Goal(names=["", "nod"], probabilities=[number], unknown=number),
    }
    deliver(host, feed, messages)
    keys = Keys(host.client, feed)
    assert (picture(feed, keys, mirrored=True) == pen.GAZE).all(axis=2).sum() > 2000
    keys.destroy()


def test_only_this_namespaces_complaints_are_shown(host, feed):
    reports = [
        DiagnosticStatus(level=DiagnosticStatus.WARN, name=name, message="unplugged")
        for name in ("/camera", "/other/camera", "laptop: battery")
    ]
    publisher = host.client.create_publisher(DiagnosticArray, "/diagnostics", 1)
    host.client.create_timer(0.1, lambda: publisher.publish(DiagnosticArray(status=reports)))
    assert host.spin_until(feed.problems, 30)
    assert feed.problems() == ["camera: unplugged"]
