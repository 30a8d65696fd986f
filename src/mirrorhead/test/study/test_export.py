import csv
import subprocess
import sys

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from mirrorhead.cli.main import main
from mirrorhead.study.export import export
from mirrorhead.study.markers import Marker

WITHOUT_ROS = """
import sys
sys.modules.update(dict.fromkeys(["rclpy", "mirrorhead_msgs", "mirrorhead_nodes"]))
from mirrorhead.cli.main import main
main()
"""


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_rows_carry_their_trial_and_both_clocks(act, tmp_path):
    session = act({1: "red_cup", 4: "robot"}, {2: "red_cup", 5: "person"})
    condition = "=$\\slow$, é"
    session.participant, session.utc = "P01", np.array([[0, 1e9], [8, 1e9 + 16]])
    session.markers = [
        Marker(time_s=0.5, event="trial_start", trial=3, condition=condition, detail="follow"),
        Marker(time_s=4.0, event="trial_end", trial=3, condition=condition, detail="completed"),
    ]
    export(session, tmp_path)
    looks = rows(tmp_path / "looks.csv")
    assert [(row["agent"], row["target"], row["trial"]) for row in looks[2:]] == [
        ("person", "red_cup", "3"),
        ("robot", "red_cup", "3"),
        ("person", "robot", ""),
        ("robot", "person", ""),
    ]
    (trial,) = rows(tmp_path / "trials.csv")
    assert (trial["participant"], trial["condition"]) == ("P01", f"'{condition}")
    assert (trial["onset_s"], trial["onset_utc"]) == ("0.500", "2001-09-09T01:46:41.000Z")
    assert (trial["joined"], trial["leader"]) == ("TRUE", "person")
    assert float(trial["latency_s"]) == pytest.approx(1, abs=0.05)
    for picture in ("timeline.png", "conditions.png"):
        assert cv2.imread(str(tmp_path / picture)).std() > 10


def test_a_session_without_a_face_is_one_gap(act, tmp_path):
    export(act({}, hidden=[(-1, 9)]), tmp_path)
    assert [(row["cause"], row["onset_utc"]) for row in rows(tmp_path / "gaps.csv")] == [
        ("no_face", "")
    ]
    assert [row["target"] for row in rows(tmp_path / "looks.csv")] == ["elsewhere"]


def test_a_plain_video_is_coded_without_ros(data, tmp_path):
    """A second each of one person's photos: straight ahead, to their left, and to their right."""
    video = cv2.VideoWriter(
        str(tmp_path / "lab.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 20, (384, 288)
    )
    for name in ("s01_1_46", "s01_1_43", "s01_1_49"):
        photo = cv2.resize(cv2.imread(str(data / f"pointing04/images/{name}.jpg")), (384, 288))
        for _ in range(20):
            video.write(photo)
    video.release()
    scene = tmp_path / "scene.yaml"
    scene.write_text(
        "targets: {left: {position: [0.4, -0.8, 0]}, right: {position: [0.4, 0.8, 0]}}"
    )
    arguments = ["export", str(tmp_path / "lab.avi"), "--scene", str(scene), "--hfov-deg", "25"]
    start = ["--start", "2025-03-01T14:05:00+01:00"]
    subprocess.run([sys.executable, "-c", WITHOUT_ROS, *arguments, *start], check=True)
    looks = rows(tmp_path / "lab_export/looks.csv")
    assert [row["target"] for row in looks] == ["robot", "left", "right"]
    assert [float(row["onset_s"]) for row in looks] == pytest.approx([0, 1, 2], abs=0.5)
    assert looks[0]["onset_utc"] == "2025-03-01T13:05:00.000Z"
    assert "exists already" in CliRunner().invoke(main, arguments).output


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("run.mcap", b"", "is not an MCAP recording"),
        ("run.mcap", b"\x89MCAP0\r\n\x01\xff\xff", "holds no /head_poses; it is cut short"),
        ("clip.mp4", b"", "a video needs --scene"),
    ],
)
def test_a_useless_input_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    result = CliRunner().invoke(main, ["export", str(tmp_path / name)])
    assert (result.exit_code > 0, message in result.output) == (True, True)
