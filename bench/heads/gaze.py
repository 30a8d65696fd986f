"""The whole graph, from a recorded video of a person to the shaft of each emulated head.

The video has no labels, so this tests the chain behind perception, and not its accuracy. The
camera is fixed, as a recording cannot turn with the head.
"""

import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import yaml
from mirrorhead_msgs.msg import Attention, HeadPoses

from bench.heads._heads import KINDS, head_file, stand_in
from bench.results import Result, at_least, at_most, data_folder
from mirrorhead.heads.description import HeadDescription
from mirrorhead.heads.emulators.terminal import Terminal
from mirrorhead.perception.sources import Video
from mirrorhead_bringup.graph import head_graph
from mirrorhead_nodes.emulated_neck import EmulatedNeck
from mirrorhead_nodes.hosting import Host

# One sweep of a head from side to side, played back and forth with a pause at these frames.
VIDEO, FPS, PAUSE_FRAMES = "head-pose-female.gif", 12, 30
AHEAD, HER_LEFT, HER_RIGHT = 9, 13, 2
STOPS = (AHEAD, *(AHEAD, HER_LEFT, AHEAD, HER_RIGHT) * 2)
PAN_SIDE = {HER_LEFT: -1, HER_RIGHT: 1}
TURNED_RAD = np.radians(15)
FIXED_CAMERA = {"left": {"mount": "fixed", "position": [0.0, 0.0, 0.3], "hfov_deg": 60}}
TrueAngles = Callable[[], Iterable[float]]


def measure(full: bool) -> Iterable[Result]:
    for kind in (*KINDS, "ros2_control"):
        with tempfile.TemporaryDirectory() as folder, _emulated(kind) as (host, described, truth):
            head = Path(folder) / "head.yaml"
            fields = yaml.safe_load(described.read_text()) | {"cameras": FIXED_CAMERA}
            if "config" in fields["backend"]:
                fields["backend"]["config"] = str(described.parent / fields["backend"]["config"])
            head.write_text(yaml.safe_dump(fields))
            yield from _follow(kind, host, head, truth)


@contextmanager
def _emulated(kind: str) -> Iterator[tuple[Host, Path, TrueAngles]]:
    if kind == "ros2_control":
        with Host() as host:
            neck = host.add(EmulatedNeck)
            yield host, head_file(kind), lambda: neck.positions
        return
    with stand_in(kind) as emulated:
        emulated.home()
        with Terminal(emulated.line, emulated.port) as terminal, Host() as host:

            def truth() -> Iterable[float]:
                with terminal.lock:
                    return np.radians(emulated.true_angles_deg(terminal.now_s()))

            yield host, emulated.head_file, truth


def _write_clip(path: Path) -> Path:
    with Video(str(data_folder() / "video" / VIDEO)) as video:
        frames = [frame.pixels for frame in video]
    writer = cv2.VideoWriter(
        str(path), cv2.VideoWriter_fourcc(*"MJPG"), FPS, frames[0].shape[1::-1]
    )
    for start, end in itertools.pairwise(STOPS):
        for index in [*range(start, end, 1 if end > start else -1), *[end] * PAUSE_FRAMES]:
            writer.write(frames[index])
    writer.release()
    return path


def _follow(kind: str, host: Host, head: Path, truth: TrueAngles) -> Iterable[Result]:
    description = HeadDescription.load(head)
    for node in head_graph(head, str(_write_clip(head.with_name("clip.avi"))), None):
        node.add_to(host)
    sides, errors = [], []

    def hear(attention: Attention) -> None:
        if attention.state == Attention.DWELL:
            point = np.array([attention.point.x, attention.point.y, attention.point.z])
            wanted, angles = description.kinematics.aim_at(point), list(truth())
            reachable = [j.clamp(a) for j, a in zip(description.joints, wanted, strict=True)]
            errors.append(np.degrees(np.abs(np.subtract(reachable, angles)).max()))
            if abs(angles[0]) > TURNED_RAD:
                sides.append(int(np.sign(angles[0])))

    host.client.create_subscription(Attention, "attention", hear, 10)
    poses = host.collect(HeadPoses, "head_poses")
    host.spin_until(lambda: poses, 60)
    host.spin_until(lambda: False, (len(STOPS) - 1) * PAUSE_FRAMES / FPS + 5)
    turns = [side for side, _ in itertools.groupby(sides)]
    wanted = [PAN_SIDE[stop] for stop in STOPS if stop in PAN_SIDE]
    followed = sum(a == b for a, b in zip(turns, wanted, strict=False)) - len(turns[len(wanted) :])
    yield at_least(f"{kind}: looks in a video followed to the right side", followed, len(wanted))
    error = np.median(errors) if errors else np.inf
    yield at_most(f"{kind}: median aiming error while dwelling, degrees", error, 1)
