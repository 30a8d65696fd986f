"""What the networks expect to see under each known PB vector, ready for matching."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.goals.calibration import Calibration
from mirrorhead.goals.matching import REST_ENERGY, Cells, Template
from mirrorhead.goals.metric import Metric
from mirrorhead.goals.networks import Network, Way
from mirrorhead.goals.track import resampled

# Each speed with its prior cost. Matching stretches each by up to a half, either way.
SPEEDS = ((1.0, 0.0), (0.45, 2.0))
MAX_CELLS = 1000
U_STEP = 1e-3
PAUSE_TICKS = 15


class Source(NamedTuple):
    """Where a template comes from."""

    goal: int
    network: int
    u: list[float]


class Expectations:
    """Templates sorted by goal. Goal g's begin at ``goal_bounds[g]``.

    A rest of ``pause_s`` is longer than any within a taught movement.
    """

    def __init__(
        self,
        ends: Mapping[str, Floats],
        networks: Sequence[Network],
        metric: Metric,
        calibration: Calibration,
    ) -> None:
        self.goals, self.metric, self.calibration = list(ends), metric, calibration
        self.ends = metric.positions(np.array(list(ends.values())))
        order = {name: index for index, name in enumerate(self.goals)}
        ways = sorted(
            ((number, way) for number, network in enumerate(networks) for way in network.ways),
            key=lambda found: order[found[1].goal],
        )
        templates = [t for n, way in ways for t in _templates(networks[n], way, metric)]
        self.cells = Cells(templates)
        self.sources = [
            Source(order[way.goal], number, way.u.tolist()) for number, way in ways for _ in SPEEDS
        ]
        owners = [source.goal for source in self.sources]
        self.goal_bounds = np.searchsorted(owners, np.arange(len(self.goals) + 1))
        self.pause_s = metric.tick_s * max(
            PAUSE_TICKS, 1.5 * _longest_halt(templates[:: len(SPEEDS)])
        )


def _templates(network: Network, way: Way, metric: Metric) -> Iterator[Template]:
    outputs = [network.generate(way, way.u + step) for step in ([0, 0], [U_STEP, 0], [0, U_STEP])]
    for speed, cost in SPEEDS:
        count = int(np.clip(round(way.duration_s / speed / metric.tick_s) + 1, 3, MAX_CELLS))
        own, *nudged = (
            metric.signatures(x) for x in np.hsplit(resampled(np.hstack(outputs), count), 3)
        )
        slopes = np.stack([(other - own)[:, : len(way.start)] for other in nudged], axis=2) / U_STEP
        yield Template(signatures=own, slopes=slopes, cost=cost)


def _longest_halt(templates: Sequence[Template]) -> int:
    stirring = (np.flatnonzero(template.energies > REST_ENERGY) for template in templates)
    return max(int(np.diff(ticks).max(initial=0)) for ticks in stirring)
