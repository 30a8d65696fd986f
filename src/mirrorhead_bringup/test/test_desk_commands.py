"""`scene add`, `scene check`, `look` and `calibrate`, as a user runs them."""

import os
import pty
import subprocess
import termios
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from mirrorhead_msgs.msg import Attention, HeadStatus
from mirrorhead_msgs.srv import EditScene
from std_srvs.srv import Trigger

from mirrorhead.attention.scene import Scene
from mirrorhead.cli.main import main
from mirrorhead.geometry.camera_file import CameraFile
from mirrorhead.heads.description import HeadDescription
from mirrorhead.perception.sources import read_photo
from mirrorhead_bringup import graph
from mirrorhead_bringup.running import run_simulation
from mirrorhead_nodes.node import LATCHED
from mirrorhead_sim.calibrating import COMMAND, calibrate_camera, write_board_scene

LEFT, DOWN = b"\x1b[D", b"\x1b[B"
SCENE = (
    "# Mine\ntargets:\n  cup: {position: [0.3, 0.3, 0]}  # blue\nsurfaces:\n  desk: {height: 0}\n"
)


class Desk:
    """An idle planner and a virtual head, whose pivot is 0.15 m above the desk."""

    def __init__(self, host, folder):
        self.host, self.scene = host, folder / "scene.yaml"
        self.scene.write_text(SCENE)
        for node in graph.head_graph(graph.LIVE_HEAD, "none", Path(os.path.relpath(self.scene))):
            if node.name in ("head_driver", "imitation_planner"):
                node.with_parameters({"mode": "idle"}).add_to(host)
        self.states = host.collect(HeadStatus, "head/status", LATCHED)

    def run(self, *arguments, keys=b"", status=0):
        keyboard, terminal = pty.openpty()
        settings = termios.tcgetattr(terminal)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        stdin = terminal if keys else subprocess.DEVNULL
        with subprocess.Popen([*COMMAND, *arguments], stdin=stdin, cwd="/", **pipes) as command:

            def takes_keys():
                return termios.tcgetattr(terminal) != settings

            try:
                self.host.spin_until(lambda: takes_keys() or command.poll() is not None, 90)
                os.write(keyboard, keys)
                assert self.host.spin_until(lambda: command.poll() is not None, 90)
            finally:
                command.kill()
            output = command.stdout.read()
        assert not takes_keys()
        os.close(keyboard)
        os.close(terminal)
        assert command.returncode == status, output
        return output


@pytest.fixture
def desk(host, tmp_path):
    return Desk(host, tmp_path)


def test_a_jogged_target_reaches_the_file_and_the_planner(desk, host):
    desk.run("scene", "add", "pen", "--on", "desk", keys=LEFT * 5 + b"+" + DOWN * 3 + b"\n")
    reach = 0.15 / np.tan(np.radians(15))
    expected = reach * np.array([np.cos(np.radians(10)), np.sin(np.radians(10)), 0])
    assert Scene.load(desk.scene).targets["pen"].position == pytest.approx(expected, abs=0.002)
    assert set(SCENE.splitlines()) < set(desk.scene.read_text().splitlines())
    running = host.call(EditScene, "planner/edit_scene", EditScene.Request()).scene
    assert [target.name for target in running.targets] == ["cup", "pen"]
    assert host.spin_until(lambda: not desk.states[-1].overridden, 30)


def test_a_script_takes_the_present_direction_into_a_new_file(desk, tmp_path):
    desk.run("scene", "add", "door", "--distance", "2", "--scene", tmp_path / "new.yaml")
    assert Scene.load(tmp_path / "new.yaml").targets["door"].position == (2, 0, 0.15)


def test_a_refusal_changes_nothing(desk, host):
    assert "already has" in desk.run("scene", "add", "cup", "--on", "desk", status=1)
    assert "never reaches" in desk.run("scene", "add", "pen", "--on", "desk", status=1)
    desk.run("scene", "add", "pen", "--distance", "1", keys=LEFT + b"q", status=1)
    host.call(Trigger, "head/stop", Trigger.Request())
    assert "stopped" in desk.run("scene", "add", "pen", "--on", "desk", keys=b"\n", status=1)
    assert desk.scene.read_text() == SCENE


def test_look_turns_the_head_to_a_target(desk, host):
    attention = host.collect(Attention, "attention")
    desk.run("look", "cup", "--dwell", "inf")
    assert host.spin_until(
        lambda: (attention[-1].state, attention[-1].target) == ("dwell", "cup"), 30
    )


@pytest.mark.parametrize("scene", ["live/scene", "scenes/default"])
def test_the_supplied_scenes_pass_the_check(config, tmp_path, scene):
    out = tmp_path / "scene.png"
    arguments = [config / f"{scene}.yaml", "--head", graph.LIVE_HEAD, "-o", out]
    result = CliRunner().invoke(main, ["scene", "check", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    assert read_photo(out).pixels.std() > 10


def test_the_check_names_a_close_pair(tmp_path):
    path = tmp_path / "scene.yaml"
    path.write_text("targets: {cup: {position: [0, 1, 0.4]}, $a^$: {position: [0.1, 1, 0.4]}}")
    result = CliRunner().invoke(main, ["scene", "check", str(path), "-o", str(tmp_path / "a.png")])
    assert result.exit_code == 1
    assert "cup and $a^$ are only 3.0 degrees apart" in result.output


@pytest.mark.gazebo
@pytest.mark.parametrize(("mount", "height"), [("head", 0.048), ("fixed", 0.26)])
def test_a_camera_in_gazebo_is_calibrated_from_its_pixels(tmp_path, mount, height):
    def head_with(name, keys):
        text = graph.GAZEBO_HEAD.read_text().partition("cameras:")[0]
        (tmp_path / name).write_text(f"{text}cameras:\n  left: {{mount: {mount}, {keys}}}  # USB\n")
        return tmp_path / name

    told = head_with("told.yaml", f"position: [0, 0, {height}], hfov_deg: 60")
    true = head_with(
        "true.yaml", f"position: [0.02, 0, {height}], rpy_deg: [2, 3, -4], hfov_deg: 78"
    )
    scene, idle = write_board_scene(tmp_path), {"face_detector", "goal_recognizer"}
    run_simulation(calibrate_camera, scene=scene, head=told, true_head=true, without=idle)
    found = HeadDescription.load(told).cameras.left
    assert found.rpy_deg == pytest.approx((2, 3, -4), abs=0.7)
    assert found.position == pytest.approx((0.02, 0, height), abs=0.008)
    assert CameraFile.load(tmp_path / found.camera_info).lens.fx == pytest.approx(395.2, rel=0.015)
    assert told.read_text().endswith("# USB\n")
