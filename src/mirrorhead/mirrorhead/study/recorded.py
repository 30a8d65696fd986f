"""Reads a recording into a Session, in batches, so that memory does not hold its messages."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import Target
from mirrorhead.errors import FileError
from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead.heads.description import HeadDescription
from mirrorhead.study import cdr
from mirrorhead.study.bag import Topic
from mirrorhead.study.bag_reader import BagReader
from mirrorhead.study.markers import Marker
from mirrorhead.study.session import FRAME, JOINTS, Session, Table

POSES, JOINT_STATES, SCENE, MARKERS, UTC = (
    "/head_poses",
    "/joint_states",
    "/scene",
    "/study/markers",
    "/study/utc",
)
BATCH = 4096
# Stamps that are further than this from their arrival come from another clock.
SAME_CLOCK_S = 1.0


def read_session(
    path: Path, head: HeadDescription | None = None, scene: Scene | None = None
) -> Session:
    """``head`` and ``scene`` take the place of the recorded ones."""
    bag = BagReader(path)
    head = head or _recorded_head(bag)
    parts: dict[str, list[Any]] = defaultdict(list)
    for name, arrivals_s, columns in _batches(bag, (POSES, JOINT_STATES, SCENE, MARKERS, UTC)):
        try:
            parts[name] += _convert(name, arrivals_s, columns, head)
        except (KeyError, ValueError) as error:
            raise FileError(bag.path, f"{name} is not what Mirrorhead records: {error}") from error
    if not parts[POSES]:
        raise FileError(
            bag.path, f"holds no {POSES}" + ("" if bag.complete else "; it is cut short")
        )
    notes: list[str] = []
    if parts[JOINT_STATES] and not any(len(joints) for _, joints in parts[JOINT_STATES]):
        notes.append("Its joints belong to no known head; give --head to code the robot's looks.")
    scenes = [(0.0, scene)] if scene else sorted(parts[SCENE], key=lambda pair: pair[0])
    utc = np.concatenate([np.zeros((0, 2)), *parts[UTC]])
    session = Session(
        frames=_in_order(parts.pop(POSES), FRAME, POSES, notes),
        joints=_in_order(parts.pop(JOINT_STATES, []), JOINTS, JOINT_STATES, notes),
        scenes=scenes or [(0.0, Scene())],
        markers=_sorted_markers(parts[MARKERS]),
        participant=bag.provenance.get("participant", ""),
        utc=utc[np.argsort(utc[:, 0])],
        provenance=bag.provenance,
        notes=notes,
    )
    if head:
        session.head, session.robot_eye = head.kinematics, head.kinematics.gaze_pose(0, 0).position
    if not any(scene.targets for _, scene in session.scenes):
        notes.append("It has no targets; give --scene to code looks at objects.")
    if not bag.complete:
        notes.append(
            f"It is cut short or damaged; what could be read ends at {session.span_s[1]:.1f} s."
        )
    return session


def read_markers(path: Path) -> list[Marker]:
    batches = _batches(BagReader(path), (MARKERS,))
    return _sorted_markers([m for batch in batches for m in _convert(*batch, None)])


def first_scene(bag: BagReader) -> Scene:
    for topic, _, data in bag.messages([SCENE]):
        return _scene(cdr.row(next(cdr.decode(topic.type, topic.definition, [data]))[1], 0))
    return Scene()


def _recorded_head(bag: BagReader) -> HeadDescription | None:
    if not (text := bag.provenance.get("files", {}).get("head")):
        return None
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "recorded_head.yaml")
        copy.write_text(text, encoding="utf-8")
        return HeadDescription.load(copy)


def _batches(bag: BagReader, names: Collection[str]) -> Iterator[tuple[str, Floats, cdr.Columns]]:
    """Each arrival time comes with the message's place in its topic, which breaks ties."""
    waiting: dict[str, tuple[Topic, list[int], list[bytes]]] = {}
    done: dict[str, int] = defaultdict(int)

    def decoded(name: str) -> Iterator[tuple[str, Floats, cdr.Columns]]:
        topic, times_ns, messages = waiting.pop(name)
        arrivals = np.column_stack(
            [np.array(times_ns) * 1e-9, done[name] + np.arange(len(messages))]
        )
        done[name] += len(messages)
        try:
            for indices, columns in cdr.decode(topic.type, topic.definition, messages):
                yield name, arrivals[indices], columns
        except (ValueError, RecursionError) as error:
            raise FileError(bag.path, f"a message on {name} is damaged: {error}") from error

    for topic, time_ns, data in bag.messages(names):
        if topic.name not in waiting:
            waiting[topic.name] = topic, [], []
        _, times_ns, messages = waiting[topic.name]
        times_ns.append(time_ns)
        messages.append(data)
        if len(messages) == BATCH:
            yield from decoded(topic.name)
    for name in list(waiting):
        yield from decoded(name)


def _convert(
    name: str, arrivals: Floats, columns: cdr.Columns, head: HeadDescription | None
) -> list[Any]:
    stamps_s = _seconds(columns["header"]["stamp"])
    if name == POSES:
        return [(arrivals, _frames(stamps_s, columns["poses"]))]
    if name == JOINT_STATES:
        joints = _joints(stamps_s, columns, head.joint_names if head else ("", ""))
        known = np.isfinite(joints["angles"]).all(axis=1)
        return [(arrivals[known], joints[known])]
    if name == UTC:
        return [np.column_stack([stamps_s, _seconds(columns["time_ref"])])]
    rows = [cdr.row(columns, index) for index in range(len(arrivals))]
    if name == SCENE:
        return [(time_s, _scene(row)) for (time_s, _), row in zip(arrivals, rows, strict=True)]
    return [(place, _marker(row)) for (_, place), row in zip(arrivals, rows, strict=True)]


def _frames(stamps_s: Floats, poses: list[cdr.Columns]) -> Table:
    frames = np.zeros(len(stamps_s), FRAME)
    frames["time_s"] = stamps_s
    for pose in poses:
        position, gaze = _vectors(pose["pose"]["pose"]["position"]), _vectors(pose["gaze"])
        chosen = pose["instructor"] & np.isfinite(position + gaze).all(axis=1)
        values = pose | {"position": position, "gaze": facing_from_direction(gaze)}
        for name in ("face", "position", "gaze", "gain_sd", "eyes_open"):
            frames[name][chosen] = np.nan_to_num(values[name][chosen])
    return frames


def _joints(stamps_s: Floats, columns: cdr.Columns, wanted: tuple[str, str]) -> Table:
    joints = np.zeros(len(stamps_s), JOINTS)
    joints["time_s"], joints["angles"] = stamps_s, np.nan
    for names, positions in zip(columns["name"], columns["position"].T, strict=False):
        for axis, name in enumerate(wanted):
            named = names == name.encode()
            joints["angles"][named, axis] = positions[named]
    return joints


def _in_order(parts: list[tuple[Floats, Table]], dtype: Any, name: str, notes: list[str]) -> Table:
    """Join the batches, with their stamps on the recorder's clock and rising."""
    arrivals = np.concatenate([np.zeros((0, 2)), *(arrival for arrival, _ in parts)])
    order = np.argsort(arrivals[:, 1])
    table = np.concatenate([np.zeros(0, dtype), *(rows for _, rows in parts)])[order]
    parts.clear()
    if not len(table):
        return table
    times_s = table["time_s"]
    lags_s = arrivals[order, 0] - times_s
    # A backlog changes the lag too, but it leaves the stamps evenly spaced.
    jumped = (np.abs(np.diff(lags_s)) > SAME_CLOCK_S) & (np.abs(np.diff(times_s)) > SAME_CLOCK_S)
    jumps, foreign = np.flatnonzero(jumped) + 1, False
    for stamps_s, lag_s in zip(np.split(times_s, jumps), np.split(lags_s, jumps), strict=True):
        if abs(offset_s := lag_s.min()) > SAME_CLOCK_S:
            stamps_s += offset_s
            foreign = True
    if foreign:
        notes.append(f"{name} was stamped by another clock; its times follow their arrival.")
    rising = np.append(True, times_s[1:] > np.maximum.accumulate(times_s)[:-1])
    if (lost_s := np.diff(times_s).clip(0)[~rising[1:]].sum()) > SAME_CLOCK_S:
        notes.append(f"The clock went back, and {lost_s:.0f} s of {name} were left out.")
    return table[rising]


def _sorted_markers(placed: list[tuple[float, Marker]]) -> list[Marker]:
    return [marker for _, marker in sorted(placed, key=lambda pair: pair[0])]


def _marker(row: dict[str, Any]) -> Marker:
    time_s, point = _seconds(row.pop("header")["stamp"]), tuple(row.pop("point").values())
    return Marker(time_s=time_s, point=point, **row)


def _scene(row: dict[str, Any]) -> Scene:
    targets = {
        t["name"]: Target(position=tuple(t["position"].values()), saliency=t["saliency"])
        for t in row["targets"]
    }
    return Scene(targets, dict(zip(row["surface_names"], row["surface_heights"], strict=True)))


def _seconds(stamp: cdr.Columns) -> Any:
    return stamp["sec"] + stamp["nanosec"] * 1e-9


def _vectors(columns: cdr.Columns) -> Floats:
    return np.column_stack([columns[axis] for axis in "xyz"])
