"""The time of one intent update, early and late in a long history."""

import time
from collections.abc import Iterable
from functools import partial
from itertools import pairwise

import numpy as np

from bench.results import Result, at_most
from mirrorhead.imitation.maze.layout import Maze
from mirrorhead.imitation.observer import Observer
from mirrorhead.imitation.world import babble

STEPS, WINDOW = 50_000, 2_000


def measure(full: bool) -> Iterable[Result]:
    rng = np.random.default_rng(0)
    maze = Maze.generate(100, rng)
    body = partial(maze.dynamics.sample, rng=rng)
    goals = rng.choice(maze.world.n_states, 100, replace=False).tolist()
    experience = babble(maze.world, body, start=0, steps=30_000, rng=rng)
    observer = Observer.learn(maze.world, experience, goals, switch_rate=0.01)
    path = babble(maze.world, body, start=5050, steps=STEPS, rng=rng).states.tolist()
    stamps = [time.perf_counter()]
    for state, following in pairwise(path):
        observer.watch(state, following)
        stamps.append(time.perf_counter())
    microseconds = 1e6 * np.diff(stamps)
    name = "intent update, 100 goals on 10^4 states"
    yield at_most(f"{name}: mean of the first {WINDOW}, us", microseconds[:WINDOW].mean(), 100)
    yield at_most(f"{name}: mean after {STEPS - WINDOW}, us", microseconds[-WINDOW:].mean(), 100)
    yield Result(f"{name}: 99th percentile, us", np.percentile(microseconds, 99))
