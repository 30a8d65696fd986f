import numpy as np
import pytest
from mirrorhead_msgs.msg import Attention, HeadPoses, Intent, Scene
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.imitation_planner import LATCHED, ImitationPlanner
from mirrorhead_nodes.messages.head_poses import head_poses_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds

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
