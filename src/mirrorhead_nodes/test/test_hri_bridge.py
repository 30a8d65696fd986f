import math

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from mirrorhead_msgs.msg import Face, Faces, HeadPoses, Intent
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String

from mirrorhead.geometry.facing import direction_from_facing, facing_from_direction
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.hosting import Host
from mirrorhead_nodes.hri_bridge import HriBridge
from mirrorhead_nodes.messages.head_poses import head_poses_message
from mirrorhead_nodes.messages.humans import face_transforms, hri, tf2
from mirrorhead_nodes.messages.images import image_message, pixels_from_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds
from mirrorhead_nodes.node import LATCHED

needs_hri = pytest.mark.skipif(not hri, reason="needs hri_msgs")
needs_tf2 = pytest.mark.skipif(not tf2, reason="needs tf2_msgs")

LEFT, RIGHT = np.array([1.0, 0.4, 0.0]), np.array([1.0, -0.4, 0.0])


def person(face, position, looks_at, angles=(0.3, -0.2, 0.1)):
    return HeadEstimate(
        time_s=0.0,
        face=face,
        instructor=face == 1,
        position=position,
        position_covariance=np.eye(3),
        angles=np.array(angles),
        angle_covariance=np.eye(3),
        gaze=facing_from_direction(looks_at - position),
        gaze_covariance=np.eye(2),
        eyes_open=1.0,
    )


class Feed:
    """Face 1 looks at the robot and face 2 at face 1. Each image's grey is its number."""

    def __init__(self, host, *, image_first=True):
        self.people = [person(1, LEFT, np.zeros(3)), person(2, RIGHT, LEFT)]
        self.number = 0
        self._order = 1 if image_first else -1
        topics = {Image: "camera/left/image_raw", Faces: "faces", HeadPoses: "head_poses"}
        self._publishers = {k: host.client.create_publisher(k, t, 1) for k, t in topics.items()}
        self.timer = host.client.create_timer(0.03, self._send)

    def _send(self):
        self.number = self.number % 255 + 1
        header = Header(stamp=stamp_from_seconds(self.number), frame_id="base_link")
        faces = [
            Face(face=p.face, box=[20.0, 10.0, 60.0, 90.0], landmarks=[50.0, 25.0] * 468)
            for p in self.people
        ]
        messages = [
            image_message(np.full((100, 200, 3), self.number, np.uint8), header),
            Faces(header=header, faces=faces),
            head_poses_message(self.people, header),
        ]
        for message in messages[:: self._order]:
            self._publishers[type(message)].publish(message)


def rotation(transform):
    turn = transform.transform.rotation
    return Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()


def test_frames_have_the_axes_of_the_rep():
    rng = np.random.default_rng(0)
    for angles, target in zip(rng.uniform(-1, 1, (50, 3)), rng.normal(size=(50, 3)), strict=True):
        head = person(1, LEFT, target, angles)
        face, gaze = face_transforms(head, "f1", Header(frame_id="base_link"))
        assert rotation(face)[:, 0] == pytest.approx(direction_from_facing(angles))
        optical = rotation(face) @ rotation(gaze)
        assert optical[:, 2] == pytest.approx((target - LEFT) / math.dist(target, LEFT))

    face, gaze = face_transforms(person(1, LEFT, LEFT - (1, 0, 0), (0, 0, 0)), "f1", Header())
    assert rotation(face)[:, 2] == pytest.approx([0, 0, 1])
    # The right of a person who faces the robot is the robot's left.
    right, down, _ = (rotation(face) @ rotation(gaze)).T
    assert [*right, *down] == pytest.approx([0, 1, 0, 0, 0, -1])
    assert (gaze.header.frame_id, gaze.child_frame_id) == ("face_f1", "gaze_f1")


@pytest.mark.parametrize("image_first", [True, False])
def test_a_crop_comes_from_the_image_of_its_stamp(host, image_first):
    host.add(HriBridge, {"crop_width": 64})
    Feed(host, image_first=image_first)
    host.collect(TransformStamped, "humans/faces/frames")
    crops = host.collect(Image, "humans/faces/f2/cropped")
    assert host.spin_until(lambda: len(crops) >= 5, 20)
    for crop in crops:
        assert (crop.width, crop.height) == (64, 128)
        assert (pixels_from_message(crop) == crop.header.stamp.sec).all()


def test_topics_come_and_go_with_their_faces(host):
    host.add(HriBridge)
    feed = Feed(host)
    assert host.spin_until(lambda: feed.number > 20, 20)
    assert not any(map(host.client.count_subscribers, ("faces", "head_poses")))

    def offered():
        return {n for n in (1, 2) if host.client.count_publishers(f"humans/faces/f{n}/cropped")}

    host.collect(TransformStamped, "humans/faces/frames")
    assert host.spin_until(lambda: offered() == {1, 2}, 20)
    assert not host.client.count_subscribers("camera/left/image_raw")
    feed.people.pop(0)
    assert host.spin_until(lambda: offered() == {2}, 20)
    feed.timer.cancel()
    assert host.spin_until(lambda: not offered(), 20)


def test_a_namespace_moves_the_topics_and_renames_the_frames():
    with Host(namespace="lab/left") as host:
        host.add(HriBridge)
        Feed(host)
        frames = host.collect(TransformStamped, "/lab/left/humans/faces/frames")
        assert host.spin_until(lambda: "gaze_lab_left_f2" in {f.child_frame_id for f in frames}, 20)


@needs_tf2
def test_tf(host):
    host.add(HriBridge)
    Feed(host)
    messages = host.collect(tf2.TFMessage, "/tf")
    assert host.spin_until(lambda: messages, 20)
    parents = {t.child_frame_id: t.header.frame_id for t in messages[0].transforms}
    assert parents == {
        "face_f1": "base_link",
        "gaze_f1": "face_f1",
        "face_f2": "base_link",
        "gaze_f2": "face_f2",
    }


@needs_hri
def test_tracked_faces_with_their_region_and_landmarks(host):
    host.add(HriBridge)
    feed = Feed(host)
    tracked = host.collect(hri.IdsList, "/humans/faces/tracked")
    regions = host.collect(hri.NormalizedRegionOfInterest2D, "/humans/faces/f1/roi")
    landmarks = host.collect(hri.FacialLandmarks, "/humans/faces/f1/landmarks")
    assert host.spin_until(lambda: tracked and regions and landmarks, 20)
    assert tracked[0].ids == ["f1", "f2"]
    roi, sellion = regions[0], landmarks[0].landmarks[hri.FacialLandmarks.SELLION]
    assert (roi.xmin, roi.ymin, roi.xmax, roi.ymax) == pytest.approx((0.1, 0.1, 0.3, 0.9))
    assert (sellion.x, sellion.y, sellion.c, landmarks[0].width) == (0.25, 0.25, 1.0, 200)
    feed.timer.cancel()
    assert host.spin_until(lambda: tracked[-1].ids == [], 20)


@needs_hri
def test_gazing_names_persons_once_a_person_manager_does(host):
    host.add(HriBridge)
    Feed(host)
    gazes = host.collect(hri.Gaze, "/humans/interactions/gazing")

    def latest():
        return {(gaze.sender, gaze.receiver) for gaze in gazes[-2:]}

    assert host.spin_until(lambda: latest() == {("f1", ""), ("f2", "f1")}, 20)
    persons = host.client.create_publisher(hri.IdsList, "/humans/persons/tracked", 1)
    host.client.create_timer(0.05, lambda: persons.publish(hri.IdsList(ids=["ada", "no topic"])))
    face = host.client.create_publisher(String, "/humans/persons/ada/face_id", LATCHED)
    face.publish(String(data="f1"))
    assert host.spin_until(lambda: latest() == {("ada", ""), ("f2", "ada")}, 20)


@needs_hri
def test_the_planner_decides_whether_the_instructor_looks_at_the_robot(host):
    host.add(HriBridge)
    Feed(host).people = [person(1, LEFT, RIGHT), person(2, RIGHT, RIGHT + 1)]
    gazes = host.collect(hri.Gaze, "/humans/interactions/gazing")
    assert host.spin_until(lambda: gazes and gazes[-1].receiver == "f2", 20)
    intents = host.client.create_publisher(Intent, "intent", 1)
    intent = Intent(names=["robot", "elsewhere"], probabilities=[0.9, 0.1])
    host.client.create_timer(0.05, lambda: intents.publish(intent))
    assert host.spin_until(lambda: gazes[-1].receiver == "", 20)
