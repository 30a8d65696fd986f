import math

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.camera_file import CameraFile, Matrix
from mirrorhead_nodes.camera import Camera
from mirrorhead_nodes.messages.images import camera_from_message, pixels_from_message

LENS = CameraModel(
    width=160, height=120, fx=130, fy=131, cx=82, cy=58, distortion=(-0.1, 0.02, 0, 0, 0)
)
ORANGE = (0, 128, 255)


@pytest.fixture
def clip(tmp_path):
    path = str(tmp_path / "clip.avi")
    writer = cv2.VideoWriter(path, cv2.VideoWriter_fourcc(*"MJPG"), 30, (160, 120))
    for _ in range(10):
        writer.write(np.full((120, 160, 3), ORANGE, np.uint8))
    writer.release()
    return path


@pytest.fixture
def start(host, clip, config, tmp_path):
    """A camera of a stereo head, whose file gives it these further keys."""

    def add(keys="", side="left", **parameters):
        text = (config / "heads/gazebo.yaml").read_text().partition("cameras:")[0]
        text += f"cameras:\n  left: {{position: [0, 0.05, 0], hfov_deg: 90, {keys}}}\n"
        text += f"  right: {{position: [0, -0.07, 0], hfov_deg: 90, {keys}}}\n"
        (tmp_path / "head.yaml").write_text(text)
        given = {"head": str(tmp_path / "head.yaml"), "source": clip, "loop": True, "side": side}
        return host.add(Camera, given | parameters)

    return add


def first(host, kind, topic):
    messages = host.collect(kind, topic)
    assert host.spin_until(lambda: messages, 30)
    return messages[0]


@pytest.mark.parametrize(("kind", "suffix"), [(Image, ""), (CompressedImage, "/compressed")])
def test_images_come_with_an_info_of_the_same_stamp(host, start, kind, suffix):
    infos = host.collect(CameraInfo, "camera/left/camera_info")
    images = host.collect(kind, f"camera/left/image_raw{suffix}")
    start()
    assert host.spin_until(lambda: images and images[-1].header in [i.header for i in infos], 30)
    assert images[0].header.frame_id == "left_camera_optical"
    assert pixels_from_message(images[0])[60, 80].tolist() == pytest.approx(ORANGE, abs=6)
    assert camera_from_message(infos[0]).fx == pytest.approx(80)


def test_without_a_head_the_lens_is_unknown(host, start):
    start(head="")
    info = first(host, CameraInfo, "camera/left/camera_info")
    assert (info.width, info.k[0]) == (160, 0)


def test_a_file_ends_the_node_unless_it_loops(host, start):
    node = start(loop=False)
    assert host.spin_until(lambda: node.finished, 30)
    assert node.status().values["images"] == 10


def test_the_heads_calibration_is_found_beside_it_and_sets_the_size(host, start, tmp_path):
    CameraFile.of(LENS, "left").save(tmp_path / "lens.yaml")
    node = start("camera_info: lens.yaml")
    info = first(host, CameraInfo, "camera/left/camera_info")
    assert camera_from_message(info) == LENS
    assert info.p[3] == 0
    assert node.get_parameter("width").value == 160


@pytest.mark.parametrize(("keys", "focal"), [("", 80), ("camera_info: lens.yaml", 130)])
def test_a_right_camera_carries_the_baseline(host, start, tmp_path, keys, focal):
    CameraFile.of(LENS, "right").save(tmp_path / "lens.yaml")
    start(keys, "right")
    assert first(host, CameraInfo, "camera/right/camera_info").p[3] == pytest.approx(-focal * 0.12)


def test_a_stereo_calibration_keeps_its_own_rectification(host, start, tmp_path):
    turn = cv2.Rodrigues(np.array([0, 0.02, 0]))[0]
    matrices = {
        "projection_matrix": Matrix.of(np.column_stack([LENS.matrix, [-13.0, 0, 0]])),
        "rectification_matrix": Matrix.of(turn),
    }
    CameraFile.of(LENS, "right").model_copy(update=matrices).save(tmp_path / "stereo.yaml")
    start(side="right", camera_info=str(tmp_path / "stereo.yaml"))
    info = first(host, CameraInfo, "camera/right/camera_info")
    assert (info.p[3], info.r[2]) == pytest.approx((-13, math.sin(0.02)), abs=1e-5)


def test_a_calibration_of_another_size_stops_the_node(host, start, tmp_path):
    CameraFile.of(LENS.resized(320, 240), "left").save(tmp_path / "lens.yaml")
    images = host.collect(Image, "camera/left/image_raw")
    start("camera_info: lens.yaml")
    with pytest.raises(FileError, match="is for images of 320x240, but they are 160x120"):
        host.spin_until(lambda: False, 30)
    assert not images


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [({"source": "absent.avi"}, "does not exist"), ({"camera_info": "absent"}, "cannot be read")],
)
def test_a_missing_file_fails_at_start(start, parameters, cause):
    with pytest.raises(MirrorheadError, match=cause):
        start(**parameters)


def test_a_source_that_vanishes_is_reported_and_taken_up_again(host, start, clip, tmp_path):
    reports = host.collect(DiagnosticArray, "/diagnostics")
    start()
    moved = (tmp_path / "clip.avi").rename(tmp_path / "away")
    assert host.spin_until(lambda: reports and "not exist" in reports[-1].status[0].message, 30)
    moved.rename(clip)
    assert host.spin_until(lambda: reports[-1].status[0].message == "publishing", 30)
