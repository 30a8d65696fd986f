"""Planning in generated mazes, beside the fastest of QuantEcon's methods."""

import re
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from bench.peers import run_peer
from bench.results import Result, at_least, at_most
from mirrorhead.imitation.maze.layout import Maze
from mirrorhead.imitation.planning import Planner

PEER = ["quantecon==0.8.1"]
DISCOUNT = 0.99
EPSILON = 1e-3
# The change per sweep at which QuantEcon's value iteration stops for that epsilon.
TOLERANCE = EPSILON * (1 - DISCOUNT) / (2 * DISCOUNT)
# Its plain policy iteration is left out: five solves on 10^4 states took over a minute.
METHODS = ("modified_policy_iteration", "value_iteration")


def measure(full: bool) -> Iterable[Result]:
    yield from _compare(100, METHODS, repeats=5)
    yield from _compare(1000, METHODS, repeats=3 if full else 1)


def _compare(size: int, methods: tuple[str, ...], *, repeats: int) -> Iterable[Result]:
    name = f"planning, 10^{2 * np.log10(size):.0f} states"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
            goal, steps, ours_s, peak_gb = fresh_process.submit(
                _plan, size, repeats, folder
            ).result()
        script = Path(__file__).with_name("_quantecon.py")
        peer_s = run_peer(PEER, script, folder, goal, DISCOUNT, EPSILON, repeats, *methods)
        gap = max(np.abs(np.load(folder / f"{method}.npy") - steps).max() for method in methods)
    yield Result(f"{name}: ms", 1e3 * ours_s)
    for method, seconds in peer_s.items():
        yield Result(f"{name}: QuantEcon {method.replace('_', ' ')}, ms", 1e3 * seconds)
    yield at_least(f"{name}: times as fast as the fastest", min(peer_s.values()) / ours_s, 5)
    yield at_most(f"{name}: largest difference from QuantEcon's values", gap, EPSILON)
    yield at_most(f"{name}: peak memory of the process, GB", peak_gb, 1)


def _plan(size: int, repeats: int, folder: Path) -> tuple[int, np.ndarray, float, float]:
    rng = np.random.default_rng(0)
    Planner(Maze.generate(3, rng).dynamics).plan(0)  # Compiles.
    forward = Maze.generate(size, rng).dynamics
    goal, times = int(rng.integers(size**2)), []
    for _ in range(repeats):
        began = time.perf_counter()
        plan = Planner(forward, discount=DISCOUNT).plan(goal, tolerance=TOLERANCE)
        times.append(time.perf_counter() - began)
    # Unlike getrusage, this does not inherit the parent's peak.
    peak_kb = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    np.savez(
        folder / "problem.npz", table=forward.probabilities, successors=forward.world.successors
    )
    return goal, plan.steps, min(times), peak_kb * 1024 / 1e9
