"""How much of a recording is lost when the recorder is killed."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from mirrorhead_msgs.msg import Faces
from std_msgs.msg import Header

from bench.results import Result, at_most
from mirrorhead.study.recorded import read_session
from mirrorhead_nodes.head_pose_estimator import HeadPoseEstimator
from mirrorhead_nodes.hosting import Host


def measure(full: bool) -> Iterator[Result]:
    with Host() as host, tempfile.TemporaryDirectory() as folder:
        host.add(HeadPoseEstimator)
        faces, clock = host.client.create_publisher(Faces, "faces", 10), host.client.get_clock()
        host.client.create_timer(
            1 / 30, lambda: faces.publish(Faces(header=Header(stamp=clock.now().to_msg())))
        )
        waits_s = np.linspace(1.5, 2, 20 if full else 6, endpoint=False)
        lost_s = [_lost_s(host, Path(folder, str(n)), wait_s) for n, wait_s in enumerate(waits_s)]
    yield at_most(f"most that was lost in {len(lost_s)} kills (s)", max(lost_s), 1)


def _lost_s(host: Host, out: Path, wait_s: float) -> float:
    with subprocess.Popen(["mirrorhead", "record", out], stdout=subprocess.DEVNULL) as recorder:
        host.spin_until(out.exists, 30)
        host.spin_until(lambda: False, wait_s)
        killed_s = time.time()
        recorder.kill()
    return killed_s - read_session(out).frames["time_s"][-1]
