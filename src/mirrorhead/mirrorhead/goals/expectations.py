"""What the networks expect to see under each known PB vector, ready for matching."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.goals.evidence import Calibration
from mirrorhead.goals.matching import REST_ENERGY, Cells, Template
from mirrorhead.goals.metric import Metric
from mirrorhead.goals.networks import Network, Way
from mirrorhead.goals.track import resampled

# Each speed with its prior cost. Matching stretches each by up to a half, either way.
SPEEDS = ((1.0, 0.0), (0.45, 2.0))
MAX_CELLS = 1000
U_STEP = 1e-3
PAUSE_TICKS = 15


class Expectations:
    """Templates sorted by goal. ``first_templates[g]`` is where goal g's begin.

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
        self.template_goals = np.repeat([order[way.goal] for _, way in ways], len(SPEEDS))
        self.template_networks = np.repeat([number for number, _ in ways], len(SPEEDS))
        self.template_u = np.repeat([way.u for _, way in ways], len(SPEEDS), axis=0)
        self.first_templates = np.searchsorted(self.template_goals, np.arange(len(self.goals)))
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
