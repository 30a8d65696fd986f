"""What each launch file must do. test_launch.py and test_graph.py both run these."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import yaml
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from mirrorhead_msgs.msg import Attention, HeadPoses

from mirrorhead.heads.emulators.stand_in import StandIn
from mirrorhead.heads.emulators.terminal import Terminal
from mirrorhead_bringup import graph

PATIENCE_S = 90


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
    for phase in np.linspace(0, 2 * np.pi, 90):
        writer.write(np.roll(picture, round(70 * np.sin(phase)), axis=1))
    writer.release()
    return path


def expect_healthy(host, nodes):
    reports = host.collect(DiagnosticArray, "/diagnostics")

    def unhealthy():
        latest = {status.name: status for report in reports for status in report.status}
        healthy = {name for name, status in latest.items() if status.level == status.OK}
        return {f"/{node.name}" for node in nodes} - healthy

    assert host.spin_until(lambda: not unhealthy(), PATIENCE_S), unhealthy()


def replay(folder, cleanup):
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


def sim(folder, cleanup):
    head, scene = graph.GAZEBO_HEAD, graph.DEFAULT_SCENE
    demo = graph.demo_node(head, scene, trials=3, seed=0, out=folder, gui=False)
    nodes = [demo, *graph.simulated_graph(head, scene)]

    def check(host):
        attention = host.collect(Attention, "attention")
        expect_healthy(host, nodes)
        assert host.spin_until((folder / "report.html").exists, 3 * PATIENCE_S)
        assert {"watch", "follow", "dwell", "check_back"} <= {m.state for m in attention}
        report = json.loads((folder / "report.json").read_text())
        trials = report["trials"]
        assert report["gesture"] == {"taught": "circle", "recognized": "circle", "performed": True}
        assert len(trials) == 3
        assert any(trial["right"] and trial["pointing_error_deg"] < 3 for trial in trials)

    return Scenario("sim.launch.py", {"trials": "3", "out": str(folder)}, nodes, check)


class Desk:
    """An emulated Dynamixel head on a pseudo-terminal, and a clip for its fixed camera."""

    def __init__(self, folder, cleanup):
        folder.mkdir(exist_ok=True)
        head = yaml.safe_load((graph.CONFIG / "heads" / "dynamixel.yaml").read_text())
        head["cameras"]["left"] = {"mount": "fixed", "position": [0, 0, 0.1]}
        (folder / "real.yaml").write_text(yaml.safe_dump(head))
        self._stand_in = StandIn(folder / "real.yaml", folder)
        self._terminal = cleanup.enter_context(Terminal(self._stand_in.line, self._stand_in.port))
        self.head, self.clip = self._stand_in.head_file, str(write_clip(folder / "clip.avi"))
        self.nodes = graph.head_graph(self.head, self.clip, graph.DEFAULT_SCENE, loop=True)

    @property
    def pan_deg(self):
        with self._terminal.lock:
            self._stand_in.line.device.advance(self._terminal.now_s())
            return self._stand_in.true_angles_deg(self._terminal.now_s())[0]

    @property
    def has_torque(self):
        return any(mechanism.driven for mechanism in self._stand_in.line.device.mechanisms)

    def tracks_the_face(self):
        """A condition that holds once the real joint has gone left, right and left with it."""
        sides = []

        def has_swung():
            if 2 < abs(pan := self.pan_deg) < 20 and sides[-1:] != [pan > 0]:
                sides.append(pan > 0)
            return len(sides) > 2

        return has_swung


def head(folder, cleanup):
    desk = Desk(folder, cleanup)

    def check(host):
        assert host.spin_until(desk.tracks_the_face(), PATIENCE_S)
        expect_healthy(host, desk.nodes)

    files = {"head": str(desk.head), "camera": desk.clip, "scene": str(graph.DEFAULT_SCENE)}
    return Scenario("head.launch.py", files | {"loop": "true"}, desk.nodes, check)


def start(node, namespace="/"):
    """Run a node's executable, as a launch file would."""
    executable = Path(get_package_prefix(node.package), "lib", node.package, node.executable)
    arguments = ["--ros-args", "--params-file", graph.PARAMETERS, "-r", f"__node:={node.name}"]
    arguments += ["-r", f"__ns:={namespace}"]
    for name, value in node.parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value)}"]
    return subprocess.Popen([executable, *arguments])


SCENARIOS = {"replay": replay, "head": head, "sim": sim}
