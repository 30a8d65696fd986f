"""`./run demo` as a user types it, over several seeds."""

import json
import os
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from bench.results import ROOT, Result, at_least, at_most


def _count_processes(mark):
    count = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            count += process.environ().get("MIRRORHEAD_BENCH_MARK") == mark
    return count


def measure(full):
    seeds, mark = range(200, 220 if full else 202), uuid.uuid4().hex
    reports, times_s, left = [], [], 0
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            start_s = time.monotonic()
            demo = subprocess.run(
                [ROOT / "run", "demo", "--seed", str(seed), "--out", folder],
                env=os.environ | {"MIRRORHEAD_BENCH_MARK": mark},
                stdout=subprocess.DEVNULL,
            )
            times_s.append(time.monotonic() - start_s)
            if demo.returncode == 0:
                reports.append(json.loads(Path(folder, "report.json").read_text()))
        time.sleep(0.5)
        left += _count_processes(mark)
    trials = [trial for report in reports for trial in report["trials"]]
    gestures = [report["gesture"] for report in reports]
    answered = sum(g["recognized"] == g["taught"] and g["performed"] for g in gestures)
    yield at_least(f"demos that finished, of {len(seeds)}", len(reports), len(seeds))
    yield at_most("processes left behind", left, 0)
    yield at_most("longest demo, s", max(times_s), 90)
    yield Result(f"right trials, of {len(trials)}", sum(trial["right"] for trial in trials))
    yield Result(f"gestures named and performed, of {len(reports)}", answered)
