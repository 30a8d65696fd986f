"""What each launch file must do. test_launch.py and test_graph.py both run these."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from mirrorhead_msgs.msg import Attention, HeadPoses

from mirrorhead_bringup import graph

PATIENCE_S = 200


@dataclass(frozen=True)
class Scenario:
    launch_file: str
    arguments: dict[str, str]
    nodes: list[graph.NodeSpec]
    check: Callable


def write_clip(path):
    """Our own render of the simulated instructor, drifting sideways."""
    picture = cv2.imread(str(Path(__file__).with_name("instructor.jpg")))
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 30, picture.shape[1::-1])
    for phase in np.linspace(0, 2 * np.pi, 60):
        writer.write(np.roll(picture, round(40 * np.sin(phase)), axis=1))
    writer.release()
    return path


def expect_healthy(host, nodes):
    reports = host.collect(DiagnosticArray, "/diagnostics")

    def unhealthy():
        latest = {status.name: status for report in reports for status in report.status}
        healthy = {name for name, status in latest.items() if status.level == status.OK}
        return {f"/{node.name}" for node in nodes} - healthy

    assert host.spin_until(lambda: not unhealthy(), PATIENCE_S), unhealthy()


def replay(folder):
    clip = str(write_clip(folder / "a clip.avi"))
    nodes = graph.watching_graph(clip, loop=True)

    def check(host):
        messages = host.collect(HeadPoses, "head_poses")
        assert host.spin_until(lambda: sum(bool(m.poses) for m in messages) >= 30, PATIENCE_S)
        pose = next(message for message in reversed(messages) if message.poses).poses[0]
        assert pose.instructor
        assert 0.4 < pose.pose.pose.position.x < 1.6
        assert pose.gaze.x < -0.9
        assert pose.pose.covariance[35] > 0
        expect_healthy(host, nodes)

    return Scenario("replay.launch.py", {"camera": clip, "loop": "true"}, nodes, check)


def sim(folder):
    head, scene = graph.GAZEBO_HEAD, graph.DEFAULT_SCENE
    demo = graph.demo_node(head, scene, trials=3, seed=0, out=folder, gui=False)
    nodes = [demo, *graph.simulated_graph(head, scene)]

    def check(host):
        attention = host.collect(Attention, "attention")
        expect_healthy(host, nodes)
        assert host.spin_until((folder / "report.html").exists, PATIENCE_S)
        assert {"watch", "follow", "dwell", "check_back"} <= {m.state for m in attention}
        trials = json.loads((folder / "report.json").read_text())["trials"]
        assert len(trials) == 3
        assert any(trial["right"] and trial["pointing_error_deg"] < 3 for trial in trials)

    return Scenario("sim.launch.py", {"trials": "3", "out": str(folder)}, nodes, check)


SCENARIOS = {"replay": replay, "sim": sim}
