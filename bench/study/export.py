"""The time and memory of `mirrorhead export`, on a simulated study repeated for hours."""

import re
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.peers import run_peer
from bench.results import Result, at_most
from bench.study._runs import simulated
from mirrorhead.study.bag import BagWriter
from mirrorhead.study.bag_reader import BagReader
from mirrorhead_nodes.study.tape import FLUSH_PERIOD_S

# Every recorded type starts with a stamp, after the four bytes that name the encoding.
STAMP = struct.Struct("<4si")
MEASURED = """
from mirrorhead.cli.main import main
main(standalone_mode=False)
print(open("/proc/self/status").read())
"""


def measure(full: bool) -> Iterator[Result]:
    source = simulated("head", 0).recording
    with tempfile.TemporaryDirectory() as folder:
        hour, ten = (repeat(source, Path(folder, f"{hours}h"), hours) for hours in (1, 10))
        hour_s, hour_mb = export(hour)
        ten_s, ten_mb = export(ten)
        yield Result("one hour: size of the recording (MB)", hour.stat().st_size / 1e6)
        yield at_most("one hour: time to export (s)", hour_s, 30)
        yield at_most("one hour: peak memory (MB)", hour_mb, 500)
        yield at_most("ten hours: time, as a multiple of one hour's", ten_s / hour_s, 10)
        yield Result("ten hours: peak memory (MB)", ten_mb)
        peer = run_peer(["rosbags==0.11.9"], Path(__file__).with_name("_rosbags.py"), hour.parent)
        yield Result("one hour: rosbags, only to decode poses and joints (s)", peer["seconds"])


def repeat(source: Path, folder: Path, hours: float) -> Path:
    """All topics at their real rates, in chunks as small as the recorder's."""
    bag = BagReader(source)
    messages = list(bag.messages())
    period_s = (messages[-1][1] - messages[0][1]) // 10**9 + 1
    copy, flushed_ns = BagWriter(folder, bag.provenance), 0
    for shift_s in range(0, int(hours * 3600), period_s):
        for topic, time_ns, data in messages:
            if shift_s and topic.latched:
                continue
            encoding, seconds = STAMP.unpack_from(data)
            time_ns += shift_s * 10**9
            copy.write(topic, time_ns, STAMP.pack(encoding, seconds + shift_s) + data[STAMP.size :])
            if time_ns - flushed_ns > FLUSH_PERIOD_S * 1e9:
                copy.flush(to_disk=False)
                flushed_ns = time_ns
    copy.close()
    return copy.path


def export(recording: Path) -> tuple[float, float]:
    """The command's wall time and peak memory, its start included."""
    started_s = time.perf_counter()
    command = [sys.executable, "-c", MEASURED, "export", "--overwrite", recording]
    status = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - started_s, int(
        re.findall(r"VmHWM:\s*(\d+)", status)[0]
    ) * 1024 / 1e6
