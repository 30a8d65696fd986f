"""The whole stack on an emulated head: it recovers, or it names the cause."""

import array
import random
import shutil
import subprocess

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point
from mirrorhead_msgs.srv import Calibrate, SetMode
from rosgraph_msgs.msg import Clock
from scenarios import PATIENCE_S, Desk, expect_healthy, start
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from mirrorhead.files.stored import head_folder, instructor_folder, storage_folder
from mirrorhead.perception.sources import Video
from mirrorhead_nodes.messages.images import image_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds
from mirrorhead_nodes.node import CHANGES_VARIABLE

LOOK = Calibrate.Request(point=Point(z=0.1))
NAMED = {"head_pose_estimator": {"instructor": "A"}}


@pytest.fixture
def desk(tmp_path, cleanup):
    return Desk(tmp_path, cleanup)


def host_stack(host, desk, without=(), everywhere=None):
    for node in desk.nodes:
        if node.name not in without:
            node.with_parameters(NAMED.get(node.name, {}) | (everywhere or {})).add_to(host)


def expect_following(host, desk):
    assert host.spin_until(desk.tracks_the_face(), PATIENCE_S)


def expect_complaint(host, node, words):
    reports = host.collect(DiagnosticArray, "/diagnostics")

    def complaints():
        statuses = [status for report in reports for status in report.status]
        return {s.message for s in statuses if s.name == f"/{node}" and s.level != s.OK}

    assert host.spin_until(lambda: any(words in c for c in complaints()), 30), complaints()


def test_nodes_start_in_any_order_and_come_back_after_a_kill(desk, host, cleanup):
    nodes = random.Random(1).sample(desk.nodes, len(desk.nodes))
    processes = {}
    cleanup.callback(
        lambda: [(process.terminate(), process.wait()) for process in processes.values()]
    )
    for node in nodes:
        processes[node.name] = start(node)
        assert host.spin_until(lambda n=node: n.name in host.client.get_node_names(), PATIENCE_S)
    expect_following(host, desk)
    for node in nodes:
        processes[node.name].kill()
        processes[node.name].wait()
        processes[node.name] = start(node)
        host.spin_until(lambda: False, 0.7)  # The last command has run out by now.
        expect_following(host, desk)
    expect_healthy(host, nodes)
    assert [process.poll() for process in processes.values()] == [None] * len(nodes)


def test_an_idle_planner_is_still_idle_after_a_crash(desk, host, tmp_path, monkeypatch):
    monkeypatch.setenv(CHANGES_VARIABLE, str(tmp_path / "changes"))
    (planner,) = [node for node in desk.nodes if node.name == "imitation_planner"]
    modes = []
    for request in (SetMode.Request(mode="idle"), SetMode.Request()):
        # A namespace for each, or the dead one's service would still seem to be there.
        with start(planner, f"/run{len(modes)}") as process:
            try:
                reply = host.call(SetMode, f"run{len(modes)}/planner/set_mode", request, PATIENCE_S)
            finally:
                process.kill()
        modes.append(reply.mode)
    assert modes == ["idle", "idle"]


class LoopingBag:
    """Publishes the clip and its clock, which starts again with each loop."""

    def __init__(self, host, clip):
        with Video(clip) as video:
            self._frames = [frame.pixels for frame in video]
        self._images = host.client.create_publisher(Image, "camera/left/image_raw", 1)
        self._clock = host.client.create_publisher(Clock, "/clock", 1)
        self.published, self.instead = 0, None
        self.timer = host.client.create_timer(1 / 30, self._publish)

    def _publish(self):
        index = self.published % (2 * len(self._frames))
        header = Header(stamp=stamp_from_seconds(1000 + index / 30))
        self._clock.publish(Clock(clock=header.stamp))
        image = self.instead or image_message(self._frames[index % len(self._frames)], header)
        image.header = header
        self._images.publish(image)
        self.published += 1


def test_a_clock_that_jumps_back_is_followed(desk, host):
    host_stack(host, desk, without=["camera"], everywhere={"use_sim_time": True})
    bag = LoopingBag(host, desk.clip)
    assert host.spin_until(lambda: bag.published > 180, PATIENCE_S)
    started = bag.published
    expect_following(host, desk)
    assert bag.published - started < 180, "it followed only once the clock had caught up"


def test_bad_images_and_a_stopped_camera_are_named_and_survived(desk, host):
    host_stack(host, desk, without=["camera"], everywhere={"use_sim_time": True})
    bag = LoopingBag(host, desk.clip)
    truncated = Image(width=640, height=480, step=1920, encoding="bgr8")
    truncated.data = array.array("B", bytes(1000))
    huge = Image(width=60000, height=60000, step=180000, encoding="bgr8")
    for bag.instead, words in ((Image(), "0x0"), (truncated, "1000 bytes"), (huge, "60000")):
        expect_complaint(host, "face_detector", words)
    bag.instead = None
    bag.timer.cancel()
    expect_complaint(host, "face_detector", "waiting for images")
    resting_deg = desk.pan_deg
    assert not host.spin_until(lambda: abs(desk.pan_deg - resting_deg) > 0.5, 1.5)
    bag.timer.reset()
    expect_following(host, desk)


def test_corrupt_models_are_named_and_kept(desk, host):
    files = {
        "head_pose_estimator": instructor_folder("A") / "gaze_calibration.json",
        "imitation_planner": head_folder("emulated-dynamixel") / "motor_model.json",
        "goal_recognizer": head_folder("emulated-dynamixel") / "gestures.json",
    }
    for file in files.values():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text('{"format": "mirr')
    host_stack(host, desk)
    expect_following(host, desk)
    assert not host.call(Calibrate, "head_pose_estimator/calibrate", LOOK).success
    for node, file in files.items():
        expect_complaint(host, node, str(file))
        assert file.read_text() == '{"format": "mirr'


def test_a_full_disk_loses_nothing(desk, host, cleanup):
    disk = storage_folder()
    mount = ["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs root, to mount a small disk")
    cleanup.callback(subprocess.run, ["umount", "--lazy", disk])
    host_stack(host, desk)
    expect_following(host, desk)
    assert host.call(Calibrate, "head_pose_estimator/calibrate", LOOK).success
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free))
    saved = {file: file.read_bytes() for file in disk.rglob("*.json")}
    reply = host.call(Calibrate, "head_pose_estimator/calibrate", LOOK)
    assert not reply.success and "No space left" in reply.message
    assert saved and {file: file.read_bytes() for file in disk.rglob("*.json")} == saved
    (disk / "filler").unlink()
    assert host.call(Calibrate, "head_pose_estimator/calibrate", LOOK).success


def test_two_heads_in_two_namespaces_leave_each_other_alone(tmp_path, cleanup, host):
    left, right = Desk(tmp_path / "left", cleanup), Desk(tmp_path / "right", cleanup)
    for name, desk in (("left", left), ("right", right)):
        desk.head.write_text(desk.head.read_text().replace("emulated-dynamixel", name))
        options = ["--head", desk.head, "--camera", desk.clip, "--loop", "--namespace", name]
        process = cleanup.enter_context(subprocess.Popen(["mirrorhead", "start", *options]))
        cleanup.callback(process.terminate)
    expect_following(host, left)
    expect_following(host, right)
    subprocess.run(["mirrorhead", "head", "stop", "--namespace", "left"], check=True)
    host.spin_until(lambda: False, 1)
    stopped_deg = left.pan_deg
    expect_following(host, right)
    assert left.pan_deg == pytest.approx(stopped_deg, abs=0.2)
