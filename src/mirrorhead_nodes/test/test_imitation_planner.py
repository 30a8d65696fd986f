import signal
import subprocess
import sys

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from mirrorhead_msgs.msg import Attention, Goal, HeadPoses, HeadStatus, Intent, Scene
from mirrorhead_msgs.srv import DirectLook, GenerateGoal
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mirrorhead.attention import babbling
from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.imitation_planner import ImitationPlanner
from mirrorhead_nodes.messages.head_poses import head_poses_message
from mirrorhead_nodes.messages.images import image_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds
from mirrorhead_nodes.node import LATCHED

EYES = np.array([1.0, 0.0, 0.4])
CAMERA = (0.0, 0.0, 0.169)
RED_CUP = (0.55, 0.40, 0.04)


class Room:
    """A person who looks at a point, and a head that is wherever it was last sent."""

    def __init__(self, host, config, **parameters):
        files = {"head": "heads/gazebo.yaml", "scene": "scenes/default.yaml"}
        self.host, self.point, self.frame = host, CAMERA, 0
        self.node = host.add(
            ImitationPlanner, {key: str(config / name) for key, name in files.items()} | parameters
        )
        self.attention = host.collect(Attention, "attention")
        self.commands = host.collect(JointTrajectory, "head/command")
        self.intents = host.collect(Intent, "intent")
        self._poses = host.client.create_publisher(HeadPoses, "head_poses", 10)
        self._joints = host.client.create_publisher(JointState, "joint_states", 10)
        host.client.create_timer(1 / 30, self._publish)

    def wait(self, done):
        assert self.host.spin_until(done, 60)

    def wait_for(self, state, target=""):
        self.attention.clear()
        self.wait(lambda: any((a.state, a.target) == (state, target) for a in self.attention))

    def start(self, *arguments):
        main = "from mirrorhead.cli.main import main; main()"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([sys.executable, "-c", main, *map(str, arguments)], **pipes)

    def finish(self, process, status=0):
        self.wait(lambda: process.poll() is not None)
        output = process.communicate()[0]
        assert process.returncode == status, output
        return output

    def run(self, *arguments, status=0):
        return self.finish(self.start(*arguments), status)

    def _publish(self):
        self.frame += 1
        gaze = facing_from_direction(self.point - EYES)
        estimate = HeadEstimate(
            time_s=0.0,
            face=1,
            instructor=True,
            position=EYES,
            position_covariance=np.eye(3) * 1e-4,
            angles=np.append(gaze, 0.0),
            angle_covariance=np.eye(3) * 1e-4,
            gaze=gaze,
            gaze_covariance=np.eye(2) * 1e-3,
            eyes_open=1.0,
        )
        header = Header(stamp=stamp_from_seconds(self.frame / 30), frame_id="base_link")
        self._poses.publish(head_poses_message([estimate], header))
        pan, tilt = self.commands[-1].points[0].positions if self.commands else (0.0, 0.0)
        self._joints.publish(JointState(name=["wheel", "tilt", "pan"], position=[9.0, tilt, pan]))


@pytest.fixture
def room(host, config):
    return Room(host, config)


def test_follows_a_look_to_its_target(room):
    room.wait_for("watch")
    room.point = RED_CUP
    room.wait_for("dwell", "red_cup")
    assert room.commands[-1].points[0].positions[0] == pytest.approx(np.arctan2(0.40, 0.55))
    intent = room.intents[-1]
    assert intent.names[np.argmax(intent.probabilities)] == "red_cup"
    assert intent.names[-2:] == ["robot", "elsewhere"]


def test_a_late_subscriber_gets_the_scene(room, host):
    scenes = host.collect(Scene, "scene", LATCHED)
    room.wait(lambda: scenes)
    assert len(scenes[0].targets) == 6


def test_mode_verb(room):
    assert room.run("mode", "Mirror") == "mirror\n"
    room.wait_for("mirror")
    assert room.node.get_parameter("mode").value == "mirror"


def test_scene_verbs(room, host, tmp_path):
    assert "kite" in room.run("scene", "add", "kite", 0.3, -0.2, 0.9, "--saliency", 3)
    assert "has no 'kit'" in room.run("scene", "move", "kit", 0, 0, 1, status=1)
    room.run("scene", "save", tmp_path / "scene.yaml")
    assert "position: [0.3, -0.2, 0.9]" in (tmp_path / "scene.yaml").read_text()
    scenes = host.collect(Scene, "scene", LATCHED)
    room.wait(lambda: scenes and "kite" in room.intents[-1].names)
    assert scenes[-1].targets[-1].saliency == 3


def test_babble_verb(room, monkeypatch):
    monkeypatch.setattr(babbling, "SETTLE_S", 0.0)
    room.wait_for("watch")
    assert "pan: gain 1.000" in room.run("babble")


def test_ctrl_c_ends_babbling(room):
    process = room.start("babble")
    room.wait_for("babble")
    process.send_signal(signal.SIGINT)
    room.finish(process, status=1)
    room.wait_for("watch")


def test_imitate_verb(room):
    process = room.start("imitate", "--save", "cup")
    room.wait(lambda: room.node.planner.activity)
    room.point, start = RED_CUP, room.frame
    room.wait(lambda: room.frame > start + 30 and room.node.planner.activity.targets)
    room.point = CAMERA
    room.wait_for("dwell", "red_cup")
    assert room.finish(process).endswith("Done: red_cup (saved as cup)\n")


def test_a_stopped_head_gets_no_commands_and_no_babbling(room, host):
    status = host.client.create_publisher(HeadStatus, "head/status", LATCHED)
    status.publish(HeadStatus(state=HeadStatus.STOPPED, detail="stopped on request"))
    room.wait_for("idle")
    assert "stopped on request" in room.run("babble", status=1)
    room.commands.clear()
    room.wait_for("idle")
    assert not room.commands
    status.publish(HeadStatus(state=HeadStatus.READY))
    room.wait_for("watch")


def test_performs_what_the_recogniser_generates(host, config):
    def generate(request, response):
        response.success = request.name == "nod" and request.for_head
        response.states.joint_names = ["yaw", "pitch", "roll"]
        response.states.points = [
            JointTrajectoryPoint(positions=[0.0, 0.1, 0.0], time_from_start=Duration(sec=second))
            for second in (0, 2)
        ]
        return response

    room = Room(host, config, mode="perform")
    host.client.create_service(GenerateGoal, "goal/generate", generate)
    goals = host.client.create_publisher(Goal, "goal", 10)
    room.wait_for("watch")
    room.wait(lambda: goals.get_subscription_count() and room.commands)
    level = room.commands[-1].points[0].positions[1]
    goals.publish(Goal(recognized="nod"))
    room.wait_for("perform", "nod")
    room.wait(lambda: room.commands[-1].points[0].positions[1] == pytest.approx(level + 0.1))


def test_saliency_comes_from_the_image(host, config, tmp_path):
    (tmp_path / "scene.yaml").write_text(
        "targets: {left: {position: [1, 0.5, 0.4]}, right: {position: [1, -0.5, 0.4]}}"
    )
    room = Room(host, config, scene=str(tmp_path / "scene.yaml"), saliency="raw")
    pixels = np.zeros((120, 160, 3), np.uint8)
    pixels[55:65, 19:29] = 255
    images = host.client.create_publisher(Image, "camera/left/image_raw", 1)
    host.client.create_timer(0.1, lambda: images.publish(image_message(pixels, Header())))
    room.wait(lambda: room.intents and np.divide(*room.intents[-1].probabilities[:2]) > 3)


def test_directed_mode_proposes_and_looks_on_request(host, config):
    room = Room(host, config, mode="directed")
    room.point = RED_CUP
    room.wait(lambda: room.attention and room.attention[-1].proposed == "red_cup")
    assert room.attention[-1].state == "watch"
    assert host.call(
        DirectLook, "planner/look", DirectLook.Request(target="lamp", dwell_s=np.inf)
    ).success
    room.wait_for("dwell", "lamp")
