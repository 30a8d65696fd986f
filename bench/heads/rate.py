"""Command-and-read cycles a second, over a real pseudo-terminal to an emulator process."""

import random
import statistics
import subprocess
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from bench.heads._heads import KINDS, stand_in
from bench.results import Result, at_least
from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.backend import BackendContext, load_backend
from mirrorhead.heads.controller import HeadController, State

# Two SetPosition, a MultiUpdate and two GetActualPosition; a sync write and a sync read.
FEWEST_BYTES = {"biclops": 48, "dynamixel": 70}


def measure(full: bool) -> Iterable[Result]:
    for kind in KINDS:
        for baud in (9600, 115200):
            bits = 11 if (kind, baud) == ("biclops", 115200) else 10
            allowed_hz = baud / bits / FEWEST_BYTES[kind]
            rate_hz = _rate_hz(kind, baud, spells=9 if full else 3)
            yield Result(f"{kind} at {baud} baud: cycles a second", rate_hz)
            yield at_least(
                f"{kind} at {baud} baud: share of the line's limit", rate_hz / allowed_hz, 0.9
            )


def _rate_hz(kind: str, baud: int, spells: int) -> float:
    with stand_in(kind, baud=baud) as described:
        command = ["mirrorhead", "head", "emulate", "--homed", str(described.head_file)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as emulator:
            try:
                context = BackendContext(Path(emulator.stdout.readline().strip()))
                with closing(HeadController(load_backend(context))) as controller:
                    _connect(controller)
                    return statistics.median(_spell_hz(controller) for _ in range(spells))
            finally:
                emulator.terminate()


def _connect(controller: HeadController) -> None:
    deadline_s = time.monotonic() + 20
    while controller.status.state != State.READY:
        if time.monotonic() > deadline_s:
            raise MirrorheadError(controller.status.detail)
        controller.step()
        time.sleep(0.01)


def _spell_hz(controller: HeadController, seconds: float = 2.5) -> float:
    """Both targets are new in every cycle, and only published readings count."""
    chance, names = random.Random(0), controller.head.joint_names
    readings, start_s = 0, time.monotonic()
    while (elapsed_s := time.monotonic() - start_s) < seconds:
        way = 1 if elapsed_s < seconds / 2 else -1
        controller.command(names, [way * chance.uniform(0.2, 1.0), way * chance.uniform(0.1, 0.6)])
        readings += controller.step() is not None
    return readings / elapsed_s
