"""The study's commands, each a process of its own, against the real estimator and planner."""

import csv
import json
import re
import resource
import signal
import subprocess
import time
from collections import Counter

import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from mirrorhead_msgs.msg import Attention, Face, Faces, HeadPoses, HeadStatus, StudyMarker
from rclpy.parameter import Parameter
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

from mirrorhead.perception.sources import read_photo
from mirrorhead.study.bag_reader import BagReader
from mirrorhead.study.policies import HEAD_START_S
from mirrorhead.study.recorded import read_markers, read_session
from mirrorhead_nodes.head_pose_estimator import HeadPoseEstimator
from mirrorhead_nodes.imitation_planner import ImitationPlanner
from mirrorhead_nodes.messages.images import image_message
from mirrorhead_nodes.node import LATCHED

SCENE = "targets: {left: {position: [0.3, -0.7, 0.2]}, right: {position: [0.3, 0.7, 0.2]}}"
YAWS_RAD = {"robot": 0.0, "left": 0.58, "right": -0.58}


class Lab:
    """People in front of a fixed camera, and a head that is wherever it was last sent."""

    def __init__(self, host, config, folder):
        self.host, self.folder, self.processes = host, folder, []
        head = yaml.safe_load((config / "heads/gazebo.yaml").read_text())
        head["cameras"]["left"] = {"mount": "fixed", "position": [0, 0, 0.2]}
        files = {"head": self.write("head.yaml", yaml.safe_dump(head))}
        self.estimator = host.add(HeadPoseEstimator, files)
        self.planner = host.add(
            ImitationPlanner, files | {"scene": self.write("scene.yaml", SCENE)}
        )
        self.people, self.looking_at, self._yaw_rad = {1: (1.0, 0.0, 0.0)}, "robot", 0.0
        self.photo = None
        self.attention = host.collect(Attention, "attention")
        self.poses = host.collect(HeadPoses, "head_poses")
        self.markers = host.collect(StudyMarker, "study/markers")
        self._commands = host.collect(JointTrajectory, "head/command")
        self._faces = host.client.create_publisher(Faces, "faces", 10)
        self._images = host.client.create_publisher(Image, "camera/left/image_raw", 10)
        self._joints = host.client.create_publisher(JointState, "joint_states", 10)
        host.client.create_timer(1 / 30, self._publish)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return str(self.folder / name)

    def study(self, condition, **options):
        fields = {"conditions": {"a": condition}, "trials": [{"condition": "a"}], "duration_s": 600}
        return self.write("study.yaml", json.dumps(fields | {"interval_s": 0} | options))

    def wait(self, done):
        assert self.host.spin_until(done, 60)

    def wait_s(self, duration_s):
        self.host.spin_until(lambda: False, duration_s)

    def wait_for_event(self, event):
        self.wait(lambda: any(marker.event == event for marker in self.markers))
        self.markers.clear()

    def wait_for_dwell(self, target):
        self.wait(
            lambda: (self.attention[-1].state, self.attention[-1].target) == ("dwell", target)
        )

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.processes.append(
            subprocess.Popen(["mirrorhead", *arguments], cwd=self.folder, **pipes, **options)
        )
        return self.processes[-1]

    def record(self, *arguments, **options):
        process = self.start("record", "run", *arguments, **options)
        self.wait(lambda: any(self.folder.glob("run/*.mcap")))
        return process

    def finish(self, process, status=0):
        self.wait(lambda: process.poll() is not None)
        output = process.communicate()[0]
        assert process.returncode == status, output
        return output

    def run(self, *arguments, status=0):
        return self.finish(self.start(*arguments), status)

    def looks(self, recording):
        self.run("export", recording)
        with (self.folder / f"{recording}_export/looks.csv").open() as file:
            return [
                (row["agent"], row["target"], row["trial"], float(row["onset_s"]))
                for row in csv.DictReader(file)
            ]

    @property
    def settings(self):
        estimator = [self.estimator.get_parameter(n).value for n in ("learn", "lock_instructor")]
        return self.planner.get_parameter("mode").value, *estimator

    def _publish(self):
        header = Header(stamp=self.host.client.get_clock().now().to_msg())
        self._yaw_rad += np.clip((YAWS_RAD[self.looking_at] - self._yaw_rad) / 4, -0.05, 0.05)
        known = {
            "range_error": 0.05,
            "angle_sd": [0.03, 0.03],
            "eyes_open": 1.0,
            "landmarks": [1.0, 2.0],
        }
        faces = [
            Face(face=n, position=at, angles=[self._yaw_rad, 0.0, 0.0], **known)
            for n, at in self.people.items()
        ]
        aim = self._commands[-1].points[0].positions if self._commands else (0.0, 0.0)
        self._joints.publish(JointState(header=header, name=["pan", "tilt"], position=aim))
        self._faces.publish(Faces(header=header, faces=faces))
        if self.photo is not None:
            self._images.publish(image_message(self.photo, header))


@pytest.fixture
def lab(host, config, tmp_path):
    lab = Lab(host, config, tmp_path)
    yield lab
    for process in lab.processes:
        with process:
            process.kill()


def test_a_study_is_run_operated_exported_replayed_and_yoked(lab):
    study = lab.study({"delay_s": 0.5, "check_back": False})
    lab.wait(lambda: len(lab.poses) > 20)
    running = lab.start("study", "run", study, "--participant", "P1", "--out", "P1")
    lab.wait_for_event("trial_start")
    assert lab.settings == ("directed", False, True)
    lab.estimator.set_parameters([Parameter("learn", value=True)])
    lab.wait(lambda: lab.settings == ("directed", False, True))
    lab.looking_at = "left"
    lab.wait_for_dwell("left")
    assert "no 'lift'; it has left, right" in lab.run("study", "look", "lift", status=1)
    lab.run("study", "look", "right")
    lab.wait_for_dwell("right")
    assert "another study" in lab.run("study", "run", study, "--participant", "P2", status=1)
    lab.run("study", "stop")
    assert "running trial 1 of 1: a" in lab.finish(running)
    assert lab.settings == ("follow", True, False)

    times_s = {m.event: m.time_s for m in read_markers(lab.folder / "P1") if m.target == "left"}
    assert times_s["look"] - times_s["recognized"] >= 0.5 - HEAD_START_S - 1e-6
    looks = lab.looks("P1")
    assert [look[:3] for look in looks if look[1] in ("left", "right")] == [
        ("person", "left", "1"),
        ("robot", "left", "1"),
        ("robot", "right", "1"),
    ]
    about = json.loads((lab.folder / "P1_export/about.json").read_text())["source"]
    assert (about["participant"], about["seed"], about["images"]) == ("P1", 0, False)
    assert about["parameters"]["head_pose_estimator"]["learn"] is False
    assert json.loads(about["calibration"])["looks"]
    assert re.fullmatch("[0-9a-f]{64}", about["models"]["face_landmark.tflite"])

    lab.run("replay", "P1", "again")
    for original, replayed in zip(looks, lab.looks("again"), strict=True):
        assert replayed == (*original[:3], pytest.approx(original[3], abs=0.1))
    yoked = [
        "study",
        "run",
        lab.study({"policy": "yoked"}),
        "--participant",
        "P2",
        "--yoke-to",
        "P1",
    ]
    assert "has 0 completed trials" in lab.run(*yoked, status=1)


def test_a_trial_in_which_the_head_is_stopped_does_not_count(lab):
    status = lab.host.client.create_publisher(HeadStatus, "head/status", LATCHED)
    running = lab.start("study", "run", lab.study({}, begin_on="timer"), "--participant", "P1")
    lab.wait_for_event("trial_start")
    status.publish(HeadStatus(state=HeadStatus.STOPPED))
    lab.wait_for_event("pause")
    running.send_signal(signal.SIGINT)
    assert "Paused: the head is stopped" in lab.finish(running)
    markers = read_markers(lab.folder / "recordings/P1")
    assert [m.detail for m in markers if m.event == "trial_end"] == ["paused"]


def test_a_yoked_run_repeats_the_robots_looks(lab):
    lead = lab.study({"policy": "lead", "delay_s": 0.2}, duration_s=1.5, begin_on="timer")
    lab.run("study", "run", lead, "--participant", "P1")
    assert "exists already" in lab.run("study", "run", lead, "--participant", "P1", status=1)
    yoked = {"policy": "yoked", "recording": "recordings/P1", "from_condition": "a"}
    lab.run("study", "run", lab.study(yoked, begin_on="timer"), "--participant", "P2")
    first, second = (
        [
            (m.target, m.dwell_s)
            for m in read_markers(lab.folder / "recordings" / name)
            if m.event == "look"
        ]
        for name in ("P1", "P2")
    )
    assert first == second
    assert first[0][0] in ("left", "right")


def test_the_experimenter_is_never_picked(lab):
    lab.people = {1: (0.6, 0.5, 0.0), 2: (1.2, 0.0, 0.0)}
    arguments = [
        "study",
        "run",
        lab.study({}, begin_on="timer"),
        "--participant",
        "P1",
        "--out",
        "P1",
    ]
    assert "several faces are in view" in lab.run(*arguments, status=1)
    assert lab.settings == ("follow", True, False)
    running = lab.start(*arguments, "--face", "2")
    lab.wait_for_event("trial_start")
    lab.wait_s(0.5)
    lab.people = {3: (0.6, -0.5, 0.0)}
    lab.wait_s(2.5)
    running.send_signal(signal.SIGINT)
    lab.finish(running)
    assert read_markers(lab.folder / "P1")[-1].detail == "stopped"
    assert lab.settings == ("follow", True, False)
    lab.run("replay", "P1", "again")
    assert set(read_session(lab.folder / "P1").frames["face"]) == {0, 2}
    assert set(read_session(lab.folder / "again").frames["face"][1:]) == {0, 2}


def test_a_recording_is_a_bag_and_holds_no_likeness_unasked(lab):
    lab.photo = np.zeros((48, 64, 3), np.uint8)
    recording = lab.record()
    lab.wait_s(1.5)
    recording.send_signal(signal.SIGINT)
    lab.finish(recording)
    summary = yaml.safe_load((lab.folder / "run/metadata.yaml").read_text())[
        "rosbag2_bagfile_information"
    ]
    with (lab.folder / "run" / summary["relative_file_paths"][0]).open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_header().profile == "ros2"
        messages = list(reader.iter_messages())
    counts = {
        t["topic_metadata"]["name"]: t["message_count"]
        for t in summary["topics_with_message_count"]
    }
    assert Counter(channel.topic for _, channel, _ in messages) == counts
    assert {"/head_poses", "/attention", "/joint_states", "/scene"} <= set(counts)
    assert {(s.encoding, c.message_encoding) for s, c, _ in messages} == {("ros2msg", "cdr")}
    assert not [name for name in counts if "image" in name]
    faces = [deserialize_message(m.data, Faces) for _, c, m in messages if c.topic == "/faces"]
    assert {len(message.faces[0].landmarks) for message in faces} == {0}
    assert "record with --images" in lab.run("replay", "run", "again", "--from-images", status=1)


def test_recorded_images_replay_through_the_detector(lab, config):
    lab.photo, lab.people = (
        read_photo(config.parent / "src/mirrorhead_bringup/test/instructor.jpg").pixels,
        {},
    )
    recording = lab.record("--images")
    broken = lab.host.client.create_publisher(Image, "camera/left/image_raw", 10)
    lab.host.client.create_timer(0.1, lambda: broken.publish(Image(width=9, height=9)))
    lab.wait(
        lambda: sum("image" in t.name for t, _, _ in BagReader(lab.folder / "run").messages()) > 5
    )
    recording.send_signal(signal.SIGTERM)
    lab.finish(recording)
    lab.run("replay", "run", "again", "--from-images")
    assert read_session(lab.folder / "again").frames["face"].any()


def test_a_killed_recording_can_be_exported(lab):
    recording = lab.record()
    lab.wait(
        lambda: (
            sum(t.name == "/head_poses" for t, _, _ in BagReader(lab.folder / "run").messages())
            > 20
        )
    )
    recording.kill()
    lab.finish(recording, -signal.SIGKILL)
    assert "cut short" in lab.run("export", "run")
    assert read_session(lab.folder / "run").utc[0, 1] == pytest.approx(time.time(), abs=300)


def test_a_full_disk_ends_the_recording_with_its_cause(lab):
    recording = lab.record()
    resource.prlimit(recording.pid, resource.RLIMIT_FSIZE, (20_000, 20_000))
    output = lab.finish(recording, 1)
    assert "run_0.mcap: cannot be written" in output
    assert "Traceback" not in output
