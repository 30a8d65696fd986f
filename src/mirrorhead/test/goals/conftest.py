import numpy as np
import pytest

from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.track import Track

SHAPES = {
    "circle": lambda a: (np.sin(a), 1 - np.cos(a)),
    "eight": lambda a: (np.sin(a), 0.6 * np.sin(2 * a)),
    "wave": lambda a: (a / 3, 0.5 * np.sin(3 * a)),
    "zigzag": lambda a: (-0.7 * np.sin(2 * a), -a / 3),
    "hook": lambda a: (-np.sin(a / 2) * 2, np.sin(a * 0.75) - a / 4),
}


@pytest.fixture(scope="session")
def draw():
    def draw(name, *, seconds=1.5, size=1.0, rate=30, seed=0, start=0.0):
        rng = np.random.default_rng(seed)
        phase = np.linspace(start, 1, round(seconds * rate * (1 - start)))
        angle = 2 * np.pi * (phase + rng.uniform(-0.04, 0.04) * np.sin(2 * np.pi * phase))
        states = np.column_stack(SHAPES[name](angle)) @ (np.eye(2) + rng.normal(0, 0.08, (2, 2)))
        return Track(phase * seconds, size * states + rng.normal(0, 0.005, states.shape))

    return draw


@pytest.fixture(scope="session")
def lessons(draw):
    goals = [name for name in ("circle", "eight", "wave") for _ in range(3)]
    return [draw(name, seconds=1.4 + i % 3 / 10, seed=i) for i, name in enumerate(goals)], goals


@pytest.fixture(scope="session")
def shapes(lessons):
    return Repertoire(features=("x", "y")).fit(*lessons)
