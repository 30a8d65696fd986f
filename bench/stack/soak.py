"""Memory and latency over a long run, from the end of its first minute."""

import numpy as np

from bench.results import at_most
from bench.stack._rig import LatencyProbe, desk, mirroring_graph, running
from mirrorhead_nodes.hosting import Host


def measure(full):
    minutes = 30 if full else 3
    with desk() as folder, running(mirroring_graph(folder)) as (process,), Host() as host:
        probe = LatencyProbe(host)
        probe.wait_for_frames(1)
        medians_ms, sizes = [], []
        for _ in range(minutes):
            medians_ms.append(np.median(probe.measure(60)[1]))
            sizes.append(process.memory_info().rss)
    yield at_most(
        f"memory growth from minute 1 to {minutes}, %", 100 * (sizes[-1] / sizes[0] - 1), 5
    )
    yield at_most("median latency, last minute over first", medians_ms[-1] / medians_ms[0], 1.25)
