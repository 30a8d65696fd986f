"""Whether a replay gives the looks of the recording."""

import subprocess
from collections.abc import Iterator

from bench.results import Result, at_least
from bench.study._runs import runs
from mirrorhead.study.coding import Coding
from mirrorhead.study.recorded import read_session

FRAME_S = 1 / 30


def measure(full: bool) -> Iterator[Result]:
    same = count = 0
    shifts_s = []
    for run in (run for mount in ("fixed", "head") for run in runs(mount, full)):
        again = run.recording.with_name("again")
        subprocess.run(
            ["mirrorhead", "replay", run.recording, again], check=True, stdout=subprocess.DEVNULL
        )
        # The robot's joints are copied, so its looks would prove nothing.
        first, second = (Coding.of(read_session(p)).person for p in (run.recording, again))
        count += max(len(first), len(second))
        for look in first:
            twins = [
                other
                for other in second
                if (other.agent, other.target) == (look.agent, look.target)
            ]
            shift_s = min(
                (
                    max(abs(t.onset_s - look.onset_s), abs(t.offset_s - look.offset_s))
                    for t in twins
                ),
                default=float("inf"),
            )
            shifts_s.append(shift_s)
            same += shift_s <= FRAME_S
    yield Result("looks of the person", count)
    yield at_least("the same target, with both edges within a frame (%)", 100 * same / count, 100)
    yield Result("largest shift of an edge (ms)", 1e3 * max(shifts_s))
