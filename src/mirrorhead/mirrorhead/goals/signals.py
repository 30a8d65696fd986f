"""The paper's three signals (section 4.1)."""

import numpy as np

from mirrorhead.arrays import Floats

NAMES = ("sin 3t", "sin 6t", "aperiodic")
# The paper gives no time step or length. Its recipe works at the first of these only.
SAMPLINGS = ((0.35, 30), (0.2, 32), (0.1, 63))


def sample_times(sampling: tuple[float, int] = SAMPLINGS[0]) -> Floats:
    return sampling[0] * np.arange(sampling[1])


def sinusoid(t: Floats, frequency: float, amplitude: float = 0.8) -> Floats:
    return 0.5 * (amplitude * np.sin(frequency * t) + 1)


def three_signals(t: Floats) -> list[Floats]:
    return [sinusoid(t, 3), sinusoid(t, 6), 0.9 - 0.8 * np.exp(-t)]
