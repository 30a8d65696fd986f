"""Image stamp to motor command in mirror mode, beside its floor; and the stack's CPU."""

import time

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo

from bench.results import Result, at_most
from bench.stack._floor import floor_graph
from bench.stack._rig import LatencyProbe, desk, mirroring_graph, running
from mirrorhead_nodes.hosting import Host
from mirrorhead_nodes.messages.stamps import seconds_from_stamp


def _run(nodes, separate, duration_s):
    with running(nodes, separate=separate) as processes, Host() as host:
        probe = LatencyProbe(host)
        infos = host.collect(CameraInfo, "camera/left/camera_info", qos_profile_sensor_data)
        probe.wait_for_frames(90)

        def cpu_s():
            return sum(sum(process.cpu_times()[:2]) for process in processes)

        start_s, start_cpu_s = time.monotonic(), cpu_s()
        stamps_s, latencies_ms = probe.measure(duration_s)
        cores = (cpu_s() - start_cpu_s) / (time.monotonic() - start_s)
    sent = {
        s for m in infos if stamps_s[0] <= (s := seconds_from_stamp(m.header.stamp)) <= stamps_s[-1]
    }
    return latencies_ms, len(sent - set(stamps_s)), cores


def measure(full):
    duration_s = 60 if full else 12
    with desk() as folder:
        nodes = mirroring_graph(folder)
        for separate, label in ((False, "one process"), (True, "separate processes")):
            floor_ms, _, floor_cores = _run(floor_graph(nodes), separate, duration_s)
            ours_ms, lost, cores = _run(nodes, separate, duration_s)
            floor, median = np.median(floor_ms), np.median(ours_ms)
            yield Result(f"{label}: floor's median latency, ms", floor)
            yield Result(f"{label}: median latency, ms", median)
            yield at_most(f"{label}: median over the floor's", median / floor, 1.5)
            yield at_most(f"{label}: 99th percentile, ms", np.percentile(ours_ms, 99), 33.3)
            yield at_most(f"{label}: frames lost, of {len(ours_ms) + lost}", lost, 0)
            yield Result(f"{label}: floor's share of a core", floor_cores)
            name = f"{label}: share of a core"
            yield Result(name, cores) if separate else at_most(name, cores, 0.25)
