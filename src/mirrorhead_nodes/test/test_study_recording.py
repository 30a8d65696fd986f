"""The library's own reader against messages that ROS has serialised."""

import numpy as np
import pytest
from geometry_msgs.msg import Vector3
from hypothesis import given
from hypothesis import strategies as st
from mcap.reader import make_reader
from mirrorhead_msgs.msg import HeadPose, HeadPoses
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from mirrorhead.errors import FileError
from mirrorhead.study import cdr
from mirrorhead.study.bag import BagWriter
from mirrorhead.study.recorded import read_session
from mirrorhead_nodes.messages.stamps import stamp_from_seconds
from mirrorhead_nodes.messages.study import described_topic

POSES = described_topic("/head_poses", HeadPoses)
JOINTS = described_topic("/joint_states", JointState)
names = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=5)
numbers = st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=3)


@given(st.lists(st.tuples(names, st.lists(names, max_size=3), numbers, numbers), max_size=8))
def test_decoding_gives_back_what_ros_encoded(states):
    messages = [
        serialize_message(
            JointState(header=Header(frame_id=frame), name=name, position=at, effort=effort)
        )
        for frame, name, at, effort in states
    ]
    decoded = {}
    for indices, columns in cdr.decode(JOINTS.type, JOINTS.definition, messages):
        for place, index in enumerate(indices):
            row = cdr.row(columns, place)
            decoded[index] = row["header"]["frame_id"], row["name"], row["position"], row["effort"]
    assert decoded == dict(enumerate(states))


@given(st.binary(max_size=60))
def test_any_bytes_decode_or_are_refused(data):
    try:
        groups = list(cdr.decode(POSES.type, POSES.definition, [b"\0\1\0\0" + data]))
    except ValueError as error:
        assert "shorter than its definition" in str(error)
    else:
        assert groups[0][1]["poses"] == []


def record(folder, stamps_s, arrivals_s, **provenance):
    """Every other frame also shows a bystander, first."""
    bag = BagWriter(folder, provenance)
    for index, (stamp_s, arrival_s) in enumerate(zip(stamps_s, arrivals_s, strict=True)):
        poses = [HeadPose(face=9)] * (index % 2) + [
            HeadPose(face=4, instructor=True, gaze=Vector3(x=-1.0))
        ]
        message = HeadPoses(header=Header(stamp=stamp_from_seconds(stamp_s)), poses=poses)
        bag.write(POSES, int(arrival_s * 1e9), serialize_message(message))
        if index % 10 == 9:
            bag.flush()
    bag.close()
    return bag.path


TIMES_S = 100 + np.arange(60) / 10
FOOTER_BYTES = 37


def test_a_file_cut_anywhere_keeps_its_whole_chunks(tmp_path):
    whole = record(tmp_path / "run", TIMES_S, TIMES_S + 0.03).read_bytes()
    counts = []
    for size in range(0, len(whole) - FOOTER_BYTES, 37):
        (tmp_path / "cut.mcap").write_bytes(whole[:size] + bytes(size % 2 * 4096))
        try:
            session = read_session(tmp_path / "cut.mcap")
        except FileError:
            counts.append(0)
            continue
        counts.append(len(session.frames))
        assert session.frames["time_s"] == pytest.approx(TIMES_S[: counts[-1]])
        assert set(session.frames["face"]) == {4}
        assert "cut short" in session.notes[-1]
    assert counts == sorted(counts)
    assert set(counts) == set(range(0, 61, 10))


def test_damage_costs_only_its_own_chunk(tmp_path):
    path = record(tmp_path / "run", TIMES_S, TIMES_S)
    with path.open("r+b") as file:
        file.seek(make_reader(file).get_summary().chunk_indexes[2].chunk_start_offset + 90)
        file.write(b"damage")
    session = read_session(path)
    assert session.frames["time_s"] == pytest.approx(np.delete(TIMES_S, slice(20, 30)))
    assert "damaged" in session.notes[-1]


@pytest.mark.parametrize("stamps_s", [TIMES_S + 5000, TIMES_S % 2], ids=["offset", "looping"])
def test_stamps_of_another_clock_follow_their_arrival(tmp_path, stamps_s):
    session = read_session(record(tmp_path / "run", stamps_s, TIMES_S))
    assert session.frames["time_s"] == pytest.approx(TIMES_S, abs=1e-3)
    assert "another clock" in session.notes[0]


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(FileError, match="format version 2"):
        read_session(record(tmp_path / "run", TIMES_S, TIMES_S, format_version=2))
