"""From typing `mirrorhead start` to the first head pose, with the caches warm."""

import subprocess
import time

import numpy as np
import psutil
from mirrorhead_msgs.msg import HeadPoses

from bench.results import ROOT, at_most
from bench.stack._rig import PATIENCE_S, desk, stop
from mirrorhead_nodes.hosting import Host


def measure(full):
    times_s = []
    with desk() as folder, Host() as host:
        messages = host.collect(HeadPoses, "head_poses")
        options = ["--head", folder / "head.yaml", "--camera", folder / "clip.avi"]
        for _ in range(11 if full else 4):
            host.spin_until(lambda: False, 0.3)
            messages.clear()
            start_s = time.monotonic()
            process = psutil.Popen(
                [ROOT / "run", "mirrorhead", "start", *options], stderr=subprocess.DEVNULL
            )
            host.spin_until(lambda: any(message.poses for message in messages), PATIENCE_S)
            times_s.append(time.monotonic() - start_s)
            stop(process)
    yield at_most("warm start to the first pose, median, s", np.median(times_s[1:]), 3)
