import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseWithCovarianceStamped
from mirrorhead_msgs.msg import Attention, Intent
from mirrorhead_msgs.msg import Scene as SceneMessage
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Header
from visualization_msgs.msg import MarkerArray

from mirrorhead.attention.scene import Scene
from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.messages.attention import scene_message
from mirrorhead_nodes.messages.head_poses import head_poses_message
from mirrorhead_nodes.messages.markers import MAX_LABELS, person_markers, scene_markers
from mirrorhead_nodes.node import LATCHED
from mirrorhead_nodes.visualizer import Visualizer

EYES, CUP = np.array([1.0, 0.0, 0.4]), np.array([0.5, 0.3, 0.0])
SCENE = Scene(surface_heights={"table": 0.0}).add("cup", CUP).add("ball", (0.5, -0.3, 0.0))
HEADER = Header(frame_id="base_link")
PERSON = HeadEstimate(
    time_s=0.0,
    face=3,
    instructor=True,
    position=EYES,
    position_covariance=np.eye(3) * 1e-4,
    angles=np.array([-0.4, 0.3, 0.1]),
    angle_covariance=np.eye(3) * 1e-3,
    gaze=facing_from_direction(CUP - EYES),
    gaze_covariance=np.array([[0.01, 0.003], [0.003, 0.002]]),
    eyes_open=1.0,
)
INPUTS = ("head_poses", "intent", "joint_states", "attention", "scene")


def xyz(point):
    return np.array([point.x, point.y, point.z])


def group(markers, name):
    return [marker for marker in markers if marker.ns == name]


@pytest.fixture
def sent(host, config):
    """The messages that are repeated to a visualizer, by topic."""
    host.add(Visualizer, {"head": str(config / "heads/gazebo.yaml")})
    messages = {
        "head_poses": head_poses_message([PERSON], HEADER, "ada"),
        "intent": Intent(
            names=["cup", "ball", "robot", "elsewhere"], probabilities=[0.7, 0.0, 0.2, 0.1]
        ),
        "joint_states": JointState(name=["tilt", "pan"], position=[0.0, math.pi / 2]),
        "attention": Attention(state="follow", target="cup"),
    }
    publishers = {t: host.client.create_publisher(type(m), t, 1) for t, m in messages.items()}
    host.client.create_timer(0.03, lambda: [publishers[t].publish(m) for t, m in messages.items()])
    scenes = host.client.create_publisher(SceneMessage, "scene", LATCHED)
    scenes.publish(scene_message(SCENE, HEADER))
    return messages


def test_the_gaze_ends_on_the_table_inside_its_95_percent_cone():
    markers = list(person_markers(PERSON, SCENE, ""))
    [ray], [cone] = group(markers, "gaze"), group(markers, "gaze_uncertainty")
    assert xyz(ray.points[0]) == pytest.approx(EYES)
    assert xyz(ray.points[1]) == pytest.approx(CUP)
    rim = facing_from_direction(np.array([xyz(p) for p in cone.points[1::3]]) - EYES) - PERSON.gaze
    squared = np.einsum("ni,ij,nj->n", rim, np.linalg.inv(PERSON.gaze_covariance), rim)
    assert squared == pytest.approx(5.991, abs=0.001)


def test_a_large_scene_labels_its_likeliest_targets():
    scene = SCENE
    for number in range(40):
        scene = scene.add(f"t{number}", (1.0, number / 40, 0.0))
    markers = list(scene_markers(scene, {"t39": 0.9}))
    assert len(group(markers, "targets")[0].points) == 42
    labels = [marker.text for marker in group(markers, "target_labels")]
    assert (len(labels), labels[0]) == (MAX_LABELS, "t39\n90%")


def test_markers_show_everything_and_forget_a_silent_input(host, sent):
    arrays = host.collect(MarkerArray, "markers")

    def texts():
        return {marker.text for array in arrays[-1:] for marker in array.markers}

    wanted = {"cup\n70%", "ball\n0%", "ada\nrobot:20%\nelsewhere:10%", "follow\ncup"}
    assert host.spin_until(lambda: wanted <= texts(), 20), texts()
    markers = arrays[-1].markers
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
    assert {marker.header.frame_id for marker in markers} == {"base_link"}
    start, end = map(xyz, group(markers, "robot")[1].points)
    assert end - start == pytest.approx([0, 0.5, 0])

    del sent["head_poses"], sent["intent"]
    assert host.spin_until(lambda: texts() == {"", "cup", "ball", "follow\ncup"}, 20), texts()


def test_plots_and_the_pose_with_its_covariance(host, sent):
    expected = {
        "head/yaw": -0.4,
        "gaze/pitch": PERSON.gaze[1],
        "robot/pan": math.pi / 2,
        "intent/best_target": 0.7,
        "intent/robot": 0.2,
    }
    plots = {name: host.collect(Float64, f"plot/{name}") for name in expected}
    poses = host.collect(PoseWithCovarianceStamped, "head_pose")
    assert host.spin_until(lambda: poses and all(plots.values()), 20)
    assert {name: values[0].data for name, values in plots.items()} == pytest.approx(expected)
    assert poses[0].pose == sent["head_poses"].poses[0].pose


def test_only_what_somebody_needs_is_subscribed(host, sent):
    def subscribed():
        return {topic for topic in INPUTS if host.client.count_subscribers(topic)}

    reports = host.collect(DiagnosticArray, "/diagnostics")
    assert host.spin_until(lambda: reports, 20)
    assert not subscribed()
    for kind, topic, needed in (
        (Float64, "plot/robot/pan", {"joint_states"}),
        (MarkerArray, "markers", set(INPUTS)),
    ):
        listener = host.client.create_subscription(kind, topic, lambda _: None, 1)
        assert host.spin_until(lambda needed=needed: subscribed() == needed, 20)
        host.client.destroy_subscription(listener)
        assert host.spin_until(lambda: not subscribed(), 20)


@pytest.mark.parametrize("probabilities", [[math.nan], []])
def test_a_malformed_input_is_named_and_the_rest_is_drawn(host, sent, probabilities):
    sent["intent"] = Intent(names=["cup"], probabilities=probabilities)
    arrays = host.collect(MarkerArray, "markers")
    reports = host.collect(DiagnosticArray, "/diagnostics")
    assert host.spin_until(lambda: any("use intent" in r.status[0].message for r in reports), 20)
    assert host.spin_until(lambda: any(group(array.markers, "gaze") for array in arrays), 20)
