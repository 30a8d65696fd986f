"""The stack on a real clip and an emulated head, in processes that the benchmark watches."""

import json
import multiprocessing
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
import psutil
import yaml
from mirrorhead_msgs.msg import Attention
from trajectory_msgs.msg import JointTrajectory

from bench.results import data_folder
from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.emulators.stand_in import StandIn
from mirrorhead.heads.emulators.terminal import Terminal
from mirrorhead.perception.sources import Video
from mirrorhead_bringup import graph
from mirrorhead_nodes.messages.stamps import seconds_from_stamp

PATIENCE_S = 180


def write_clip(path, fps=30, change=lambda pixels: pixels):
    """A real person at 640x480 in MJPEG, as a webcam sends it; forth and back, so that it loops."""
    with Video(str(data_folder() / "video" / "signing-sorry.mkv")) as video:
        frames = [change(frame.pixels) for frame in video]
    writer = cv2.VideoWriter(
        str(path), cv2.VideoWriter_fourcc(*"MJPG"), fps, frames[0].shape[1::-1]
    )
    for pixels in (frames + frames[-2:0:-1]) * 4:
        writer.write(pixels)
    writer.release()
    return path


def _serve(real_head, folder):
    stand_in = StandIn(real_head, folder)
    with Terminal(stand_in.line, stand_in.port):
        signal.pause()


@contextmanager
def desk():
    """Yield a folder with clip.avi and head.yaml, an emulated Dynamixel head beside its camera."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_clip(folder / "clip.avi")
        head = yaml.safe_load((graph.CONFIG / "heads" / "dynamixel.yaml").read_text())
        head["cameras"]["left"] = {"mount": "fixed", "position": [0.0, 0.1, 0.15]}
        (folder / "real.yaml").write_text(yaml.safe_dump(head))
        spawn = multiprocessing.get_context("spawn")
        emulator = spawn.Process(target=_serve, args=(folder / "real.yaml", folder))
        emulator.start()
        try:
            while emulator.is_alive() and not (folder / "port").exists():
                time.sleep(0.05)
            yield folder
        finally:
            emulator.kill()
            emulator.join()


def mirroring_graph(folder, clip="clip.avi", scene=graph.DEFAULT_SCENE):
    nodes = graph.head_graph(folder / "head.yaml", str(folder / clip), scene, loop=True)
    chosen = {"imitation_planner": {"mode": "mirror"}, "head_pose_estimator": {"instructor": "A"}}
    return [node.with_parameters(chosen.get(node.name, {})) for node in nodes]


def start(nodes):
    specs = json.dumps([asdict(node) for node in nodes])
    return psutil.Popen(
        [sys.executable, "-P", "-m", "bench.stack._process", specs], stderr=subprocess.DEVNULL
    )


def stop(process):
    process.terminate()
    process.wait(30)


@contextmanager
def running(nodes, *, separate=False):
    with ExitStack() as cleanup:
        processes = []
        for group in [[node] for node in nodes] if separate else [nodes]:
            processes.append(start(group))
            cleanup.callback(stop, processes[-1])
        yield processes


class LatencyProbe:
    """A command has no stamp. The `attention` message that follows it at once has the image's."""

    def __init__(self, host):
        self._host = host
        self._commanded_s = self.newest_stamp_s = 0.0
        self.stamps_s, self.latencies_s = [], []
        host.client.create_subscription(JointTrajectory, "head/command", self._on_command, 100)
        host.client.create_subscription(Attention, "attention", self._on_attention, 100)

    def wait_for_frames(self, count):
        wanted = len(self.stamps_s) + count
        if not self._host.spin_until(lambda: len(self.stamps_s) >= wanted, PATIENCE_S):
            raise MirrorheadError("the stack sent no commands")

    def measure(self, duration_s):
        """The stamps of the images that led to a command, and the latencies in milliseconds."""
        self.stamps_s, self.latencies_s = [], []
        self._host.spin_until(lambda: False, duration_s)
        return np.array(self.stamps_s), 1000 * np.array(self.latencies_s)

    def _on_command(self, _):
        self._commanded_s = time.time()

    def _on_attention(self, message):
        stamp_s = seconds_from_stamp(message.header.stamp)
        if message.state == Attention.MIRROR and stamp_s != self.newest_stamp_s:
            self.newest_stamp_s = stamp_s
            self.stamps_s.append(stamp_s)
            commanded_s = self._commanded_s if self._commanded_s > stamp_s else time.time()
            self.latencies_s.append(commanded_s - stamp_s)
