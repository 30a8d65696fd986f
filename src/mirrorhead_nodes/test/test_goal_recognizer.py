import threading

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped, Twist
from mirrorhead_msgs.action import TeachGoal
from mirrorhead_msgs.msg import Goal, HeadPoses
from mirrorhead_msgs.srv import ForgetGoal, GenerateGoal, ListGoals
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from mirrorhead.errors import MirrorheadError
from mirrorhead.files.stored import head_folder
from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.goal_recognizer import GoalRecognizer
from mirrorhead_nodes.messages.goals import track_from_message
from mirrorhead_nodes.messages.head_poses import head_poses_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds
from mirrorhead_nodes.messages.states import state_from_message
from mirrorhead_nodes.node import ERROR

REST = np.zeros((35, 3))


def movement(name, samples=45, size=0.2):
    turn = np.linspace(0, 2 * np.pi, samples)
    none = 0 * turn
    shapes = {
        "nod": (none, np.sin(turn) ** 2, none),
        "circle": (np.sin(turn), np.cos(turn) - 1, none),
        "tilt": (none, none, np.sin(turn)),
    }
    return np.vstack([REST, size * np.column_stack(shapes[name]), REST])


def head_pose(header, angles):
    estimate = HeadEstimate(
        time_s=0.0,
        face=1,
        instructor=True,
        position=np.array([1.0, 0, 0.4]),
        position_covariance=1e-4 * np.eye(3),
        angles=angles,
        angle_covariance=1e-3 * np.eye(3),
        gaze=angles[:2],
        gaze_covariance=1e-3 * np.eye(2),
        eyes_open=1.0,
    )
    return head_poses_message([estimate], header)


def point(header, state):
    message = PointStamped(header=header)
    message.point.x, message.point.y, message.point.z = state + 5
    return message


class Person:
    """Sends states stamped at 30 Hz, each as soon as the last has been answered."""

    def __init__(self, host, kind=HeadPoses, topic="head_poses", build=head_pose):
        self.host, self.build, self.time_s = host, build, 100.0
        self.goals = host.collect(Goal, "goal")
        self.publisher = host.client.create_publisher(kind, topic, 10)
        self.teacher = ActionClient(host.client, TeachGoal, "goal/teach")
        assert any(self.send(REST[0], 0.2) for _ in range(200))

    def send(self, state, timeout_s=20):
        self.time_s += 1 / 30
        header = Header(stamp=stamp_from_seconds(self.time_s))
        self.publisher.publish(self.build(header, state))
        return self.host.spin_until(
            lambda: self.goals and self.goals[-1].header.stamp == header.stamp, timeout_s
        )

    def show(self, states):
        first = len(self.goals)
        assert all(self.send(state) for state in states)
        return [message.recognized for message in self.goals[first:] if message.recognized]

    def begin_lesson(self, name, **options):
        assert self.host.spin_until(self.teacher.server_is_ready, 20)
        self.news = []
        sent = self.teacher.send_goal_async(
            TeachGoal.Goal(name=name, **options), lambda news: self.news.append(news.feedback)
        )
        assert self.host.spin_until(sent.done, 20)
        ended = sent.result().get_result_async()
        assert self.host.spin_until(lambda: self.news or ended.done(), 20)
        return sent.result(), ended

    def result(self, ended):
        assert self.host.spin_until(ended.done, 120)
        return ended.result().result

    def teach(self, name):
        _, ended = self.begin_lesson(name)
        assert not self.show(np.vstack([movement(name, count) for count in (42, 45, 50)]))
        return self.result(ended)


@pytest.fixture
def head(config):
    return {"head": str(config / "heads" / "gazebo.yaml")}


def names(host):
    return [goal.name for goal in host.call(ListGoals, "goal/list", ListGoals.Request()).goals]


def test_a_gesture_is_taught_recognised_generated_and_forgotten(host, head):
    host.add(GoalRecognizer, head)
    person = Person(host)
    assert person.show(movement("nod", 35)) == ["nod"]
    assert person.show(movement("circle")) == []

    result = person.teach("circle")
    assert (result.success, result.goal.demonstrations, result.goal.warnings) == (True, 3, [])
    assert any(message.teaching == "circle" for message in person.goals)
    assert person.show(movement("circle", 60, size=0.14)) == ["circle"]
    assert all(sum(m.probabilities) + m.unknown == pytest.approx(1) for m in person.goals)

    request = GenerateGoal.Request(name="circle", for_head=True)
    performed = track_from_message(host.call(GenerateGoal, "goal/generate", request).states)
    fed_back = performed.at(np.arange(-1, performed.duration_s + 1, 1 / 30))
    assert person.show(fed_back) == ["circle"]

    stored = head_folder("gazebo") / "gestures.json"
    assert Repertoire.load(stored).goals == names(host) == ["nod", "shake", "circle"]
    assert host.call(ForgetGoal, "goal/forget", ForgetGoal.Request(name="circle")).success
    assert Repertoire.load(stored).goals == ["nod", "shake"]
    refused = host.call(GenerateGoal, "goal/generate", request)
    assert not refused.success and "nod, shake" in refused.message


def test_recognition_goes_on_during_training_and_a_roll_is_warned_of(host, head, monkeypatch):
    host.add(GoalRecognizer, head)
    person, release, teach = Person(host), threading.Event(), Repertoire.teach
    monkeypatch.setattr(Repertoire, "teach", lambda *a: release.wait(120) and teach(*a))
    _, ended = person.begin_lesson("tilt", demonstrations=1)
    try:
        person.show(movement("tilt"))
        assert host.spin_until(lambda: person.news[-1].state == "training", 20)
        assert person.show(movement("nod", 35)) == ["nod"]
    finally:
        release.set()
    assert "cannot roll" in person.result(ended).goal.warnings[0]


def test_a_lesson_can_time_out_be_refused_or_be_cancelled(host, head):
    host.add(GoalRecognizer, head)
    person = Person(host)
    assert "saw 0 of 3" in person.result(person.begin_lesson("wave", timeout_s=0.1)[1]).message
    assert "cannot be a name" in person.result(person.begin_lesson("")[1]).message
    running, ended = person.begin_lesson("wave", timeout_s=0.0)
    assert "being taught" in person.result(person.begin_lesson("other")[1]).message
    running.cancel_goal_async()
    assert person.result(ended).message == "cancelled"
    assert person.show(movement("nod", 35)) == ["nod"]
    assert names(host) == ["nod", "shake"]


def test_goals_on_any_numeric_topic(host):
    host.add(GoalRecognizer, {"state_topic": "hand", "state_fields": "point.x, point.y"})
    person = Person(host, PointStamped, "hand", point)
    assert person.teach("circle").success and person.teach("nod").success
    assert person.show(np.vstack([movement("nod", 55), movement("circle", 38)])) == [
        "nod",
        "circle",
    ]
    states = host.call(GenerateGoal, "goal/generate", GenerateGoal.Request(name="nod")).states
    assert states.joint_names == ["point.x", "point.y"]
    assert track_from_message(states).states.max(axis=0) == pytest.approx([5, 5.2], abs=0.03)


def test_a_damaged_file_is_named_and_kept(host, head, tmp_path):
    (file := tmp_path / "gestures.json").write_text("{")
    node = host.add(GoalRecognizer, head | {"goals_file": str(file)})
    person = Person(host)
    person.time_s = 5.0
    assert person.show(np.vstack([[np.nan] * 3, movement("nod", 35)])) == ["nod"]
    assert node.status().level == ERROR and str(file) in node.status().message
    assert not host.call(ForgetGoal, "goal/forget", ForgetGoal.Request(name="nod")).success
    assert file.read_text() == "{"


def test_states_from_messages():
    joints = JointState(name=["b", "a"], position=[2.0, 1.0], velocity=[9.0, 9.0])
    assert list(state_from_message(joints).items()) == [("a", 1.0), ("b", 2.0)]
    assert list(state_from_message(Twist(), ["angular"])) == ["angular.x", "angular.y", "angular.z"]
    assert len(state_from_message(PointStamped())) == 3
    with pytest.raises(MirrorheadError, match="no numbers under 'pose'"):
        state_from_message(Twist(), ["pose"])
