"""The window on a virtual screen, with real key presses and a video file for the webcam."""

import os
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from mirrorhead_msgs.msg import Attention, Goal, HeadStatus
from mirrorhead_msgs.srv import Calibrate
from PIL import ImageGrab
from sensor_msgs.msg import JointState

from mirrorhead.errors import MirrorheadError
from mirrorhead_bringup import graph
from mirrorhead_nodes.display import pen
from mirrorhead_nodes.node import LATCHED
from mirrorhead_sim.calibrating import COMMAND

write_clip = runpy.run_path(str(Path(__file__).with_name("scenarios.py")))["write_clip"]

PATIENCE_S = 120
CAMERA, ROOM = np.s_[40:430, 8:528], np.s_[40:430, 536:1056]
TARGETS, GESTURES = np.s_[438:624, 202:625], np.s_[438:624, 633:1056]
LIKELIHOOD = np.s_[466:600, 8:194]


@pytest.fixture(scope="module")
def display():
    if missing := [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"needs {' and '.join(missing)} for a virtual screen: apt install xvfb xdotool"
        )
    arguments = ["-displayfd", "1", "-screen", "0", "1100x700x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(["Xvfb", *arguments], stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


class User:
    """Every window is in a process of its own, since Xlib exits when its screen goes."""

    def __init__(self, host, cleanup, display):
        self.host, self._cleanup, self._display = host, cleanup, display
        self._environment = os.environ | {"DISPLAY": display}
        self._started = []

    def start(self, *arguments):
        process = subprocess.Popen([*COMMAND, *map(str, arguments)], env=self._environment)
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.terminate)
        self._started.append(process)
        return process

    def press(self, *keys):
        command = ["xdotool", "mousemove", "300", "20", "key", *keys]
        subprocess.run(command, env=self._environment, check=True)

    def wait(self, done):
        def has_failed():
            return any(process.poll() for process in self._started)

        assert self.host.spin_until(lambda: has_failed() or done(), PATIENCE_S)
        assert not has_failed()

    def sees(self, *signs):
        """Each sign is a panel, and a colour that must cover some of it."""
        self.host.spin_until(lambda: False, 0.2)
        screen = np.asarray(ImageGrab.grab(xdisplay=self._display))[..., ::-1].astype(int)
        return all((np.abs(screen[at] - bgr).max(axis=2) < 25).sum() > n for at, bgr, n in signs)


@pytest.fixture
def user(host, cleanup, display):
    return User(host, cleanup, display)


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "clip.avi")


def test_live_shows_everything_and_obeys_its_keys(user, host, clip):
    attention, goals = host.collect(Attention, "attention"), host.collect(Goal, "goal")
    joints = host.collect(JointState, "joint_states")
    states = host.collect(HeadStatus, "head/status", LATCHED)
    live = user.start("live", "--camera", clip, "--loop")
    face, ray, head = (CAMERA, pen.FACE, 100), (CAMERA, pen.GAZE, 20), (ROOM, pen.ROBOT, 300)
    bars = (TARGETS, pen.GAZE, 1000), (GESTURES, pen.FACE, 1000)
    user.wait(lambda: user.sees(face, ray, head, *bars, (LIKELIHOOD, (164, 255, 252), 0)))
    user.wait(lambda: joints and np.ptp([message.position[0] for message in joints]) > 0.05)

    user.press("m")
    user.wait(lambda: attention[-1].mode == "mirror")
    user.press("t", "i", "q", "x", "BackSpace", "Return")
    user.wait(lambda: goals[-1].teaching == "iq")
    user.press("Escape")
    user.wait(lambda: not goals[-1].teaching)
    user.press("space")
    user.wait(lambda: states[-1].state == HeadStatus.STOPPED)
    user.press("r")
    user.wait(lambda: states[-1].state == HeadStatus.READY)
    user.press("c")
    user.wait(lambda: attention[-1].mode == "directed")
    user.press("q")
    user.wait(lambda: live.poll() == 0)


def test_watch_attaches_calibrates_and_leaves_the_graph_as_it_was(user, host, clip):
    looks = []

    def calibrate(request, response):
        looks.append([request.point.x, request.point.y, request.point.z])
        response.success = True
        return response

    nodes = graph.head_graph(graph.LIVE_HEAD, str(clip), graph.LIVE_SCENE, loop=True)
    for node in nodes:
        moved = {"~/calibrate": "unused"}  # Here the test takes the looks, to see what is sent.
        graph.NodeSpec(node.name, node.node_type, node.parameters, moved).add_to(host)
    host.client.create_service(Calibrate, "head_pose_estimator/calibrate", calibrate)
    attention = host.collect(Attention, "attention")
    watch = user.start("watch")
    user.wait(lambda: user.sees((CAMERA, pen.GAZE, 20), (ROOM, pen.ROBOT, 300)))

    user.press("c", "Return")
    user.wait(lambda: user.sees((ROOM, pen.ALERT, 100)))
    user.press("Return")
    user.wait(lambda: len(looks) == 2 and attention[-1].mode == "directed")
    assert looks == [[0, 0, 0.15], [0.1, -0.33, 0.45]]
    user.press("q")
    user.wait(lambda: watch.poll() == 0 and attention[-1].mode == "follow")


def test_watch_waits_for_a_graph_and_ends_on_a_signal(user):
    watch = user.start("watch")
    user.wait(lambda: user.sees((ROOM, pen.PANEL, 100_000)))
    user.press("m", "c", "Return", "t", "a", "Return", "space")
    user.wait(lambda: user.sees((np.s_[626:650], pen.GAZE, 50)))
    watch.terminate()
    user.wait(lambda: watch.poll() == 0)


def test_without_a_screen_the_cause_is_named(clip):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [*COMMAND, "live", "--camera", clip]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "Error: the window needs a screen" in result.stderr


def test_live_never_drives_another_head(host):
    with pytest.raises(MirrorheadError, match="needs `virtual`"):
        graph.live_graph("0", graph.GAZEBO_HEAD)
    host.client.create_publisher(HeadStatus, "head/status", LATCHED)
    nodes = {node.name: node for node in graph.live_graph("0")}
    assert list(nodes).index("head_driver") < list(nodes).index("imitation_planner")
    with pytest.raises(MirrorheadError, match="another head is running"):
        nodes["head_driver"].add_to(host)
