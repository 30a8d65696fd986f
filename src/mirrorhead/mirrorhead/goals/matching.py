"""The likelihood of what is seen under each known PB vector, over phase, speed and size.

Each way's closed-loop output is a row of cells, one a tick. A cell keeps the cost of the best
alignment of the stream that ends in it, and that alignment's estimate of the movement's size.
A tick updates every cell once, so its cost does not depend on the length of the stream.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from mirrorhead.arrays import Floats, Ints

# Costs, in units of the squared signature of one tick at the usual speed.
STAY, SKIP, LATE_START = np.float32(0.3), np.float32(0.3), 0.3
NEVER = np.float32(1e9)
# A position's cost grows with its square up to about this, and then with its size.
POSITION_KNEE = np.float32(4.0)
# Signatures grow with the root of a movement's size, so these allow 0.25 to 3.2 times that.
LEAST_GAIN, MOST_GAIN = np.float32(0.5), np.float32(1.8)
GAIN_STIFFNESS = np.float32(5.0)
# Squared signatures up to this are as likely at rest as in any movement.
REST_ENERGY = 0.15
PB_STIFFNESS = 2.0
GUARD = 2


@dataclass(frozen=True, kw_only=True)
class Template:
    """One way at one speed. ``slopes`` (ticks, features, 2) are its velocities' change with u."""

    signatures: Floats
    slopes: Floats
    cost: float = 0.0

    @property
    def energies(self) -> Floats:
        return (self.signatures[:, : self.slopes.shape[1]] ** 2).sum(axis=1)


class Cells:
    """Templates laid end to end, with guard cells between them that no alignment can cross."""

    def __init__(self, templates: Sequence[Template]) -> None:
        def laid(parts: Sequence[Floats], guard: float = 0.0) -> Floats:
            gap = np.full((GUARD, *parts[0].shape[1:]), guard)
            return np.concatenate([p for part in parts for p in (gap, part)], dtype=np.float32)

        energies = [template.energies for template in templates]
        shares = [np.cumsum(energy) / (energy.sum() + 1e-9) for energy in energies]
        late = [t.cost + LATE_START * np.arange(len(t.signatures)) for t in templates]
        self.bounds = np.cumsum([0, *(GUARD + len(energy) for energy in energies)])
        self.signatures = np.ascontiguousarray(laid([t.signatures for t in templates]).T)
        self.slopes = laid([t.slopes for t in templates])
        self.energies = laid(energies)
        self.progress = laid(shares)
        self.barriers = laid([0 * energy for energy in energies], NEVER)
        self.entries = laid(late, NEVER)


class Alignments:
    """The running match of one stream against ``cells``.

    A score is a log likelihood ratio against a background which leaves ``unexplained`` of the
    movement's energy unexplained, and pays ``allowance`` a tick for its positions. If ``patient``,
    it also pays for rest as a template does. With ``spotting`` a movement may begin at any tick.
    """

    def __init__(
        self,
        cells: Cells,
        *,
        position_weight: float,
        unexplained: float,
        allowance: float = 0.0,
        patient: bool = False,
        spotting: bool = False,
    ) -> None:
        self._cells = cells
        self._settings = (position_weight, unexplained, allowance, float(STAY * patient), spotting)
        # In a stream, the end of a template alone would match too much.
        self._entries = cells.entries + NEVER * (spotting & (cells.progress > 0.3))
        self._entries = self._entries.astype(np.float32)
        self._paths = np.empty((2, 3, len(cells.energies)), np.float32)
        self._pb_sums = np.empty((len(cells.bounds) - 1, 5))
        self.reset()

    def reset(self) -> None:
        self._paths[:, 0], self._paths[:, 1], self._paths[:, 2] = NEVER, 1, GAIN_STIFFNESS
        self._pb_sums[:] = 0
        self.ticks = 0

    def advance(self, signatures: Floats) -> tuple[Floats, Ints]:
        """For each tick and template: the score, and the cell in which its best alignment ends."""
        cells = self._cells
        scores, ends = _advance(
            signatures, self.ticks, cells.signatures, cells.energies, cells.barriers, self._entries,
            cells.bounds, cells.slopes, self._paths, self._pb_sums, *self._settings,
        )  # fmt: skip
        self.ticks += len(signatures)
        return scores, ends

    def u_change(self, template: int) -> tuple[float, float]:
        """A Gauss-Newton step from the template's PB vector towards what was seen."""
        a, b, c, x, y = self._pb_sums[template].tolist()
        stiffness = PB_STIFFNESS + 0.1 * (a + c)
        a, c = a + stiffness, c + stiffness
        return (c * x - b * y) / (a * c - b * b), (a * y - b * x) / (a * c - b * b)


@njit(cache=True, nogil=True, error_model="numpy")
def _advance(
    seen: Floats, ticks: int, expected: Floats, energies: Floats, barriers: Floats,
    entries: Floats, bounds: Ints, slopes: Floats, paths: Floats, pb_sums: Floats,
    position_weight: float, unexplained: float, allowance: float, waiting: float, spotting: bool,
) -> tuple[Floats, Ints]:  # fmt: skip
    features, count = seen.shape[1] // 2, len(bounds) - 1
    scores, ends = np.empty((len(seen), count)), np.empty((len(seen), count), np.int64)
    dots, misses = np.empty_like(energies), np.empty_like(energies)
    for t in range(len(seen)):
        old, new = paths[(ticks + t) % 2], paths[(ticks + t + 1) % 2]
        energy = _compare(seen[t], expected, np.float32(position_weight / features), dots, misses)
        background = unexplained * energy + (1 - unexplained) * min(energy, REST_ENERGY) + allowance
        background += waiting * max(1 - energy / REST_ENERGY, 0.0)
        if spotting or ticks + t == 0:
            _enter(old[0, 1:-1], old[1, 1:-1], old[2, 1:-1], entries[GUARD:])
        _step(
            old,
            new,
            dots[GUARD:],
            misses[GUARD:],
            energies[GUARD:],
            barriers[GUARD:],
            np.float32(energy - background),
        )
        for m in range(count):
            costs = new[0, bounds[m] : bounds[m + 1]]
            best, least = 0, costs[0]
            for j in range(len(costs)):
                if costs[j] < least:
                    best, least = j, costs[j]
            cell = bounds[m] + best
            scores[t, m], ends[t, m] = -least, cell
            if spotting and least > 0:
                pb_sums[m] = 0.0
            for f in range(features):
                residual = seen[t, f] / new[1, cell] - expected[f, cell]
                first, second = slopes[cell, f, 0], slopes[cell, f, 1]
                pb_sums[m, 0] += first * first
                pb_sums[m, 1] += first * second
                pb_sums[m, 2] += second * second
                pb_sums[m, 3] += first * residual
                pb_sums[m, 4] += second * residual
    return scores, ends


@njit(cache=True, fastmath=True, error_model="numpy")
def _compare(seen: Floats, expected: Floats, weight: float, dots: Floats, misses: Floats) -> float:
    """Fill in each cell's product of velocities and its position's cost; return the energy seen."""
    features, energy = len(seen) // 2, 0.0
    dots[:], misses[:] = 0, 0
    for f in range(features):
        velocity, position = seen[f], seen[features + f]
        velocities, positions = expected[f], expected[features + f]
        energy += velocity * velocity
        for j in range(len(dots)):
            dots[j] += velocity * velocities[j]
            misses[j] += weight * (position - positions[j]) * (position - positions[j])
    return energy


@njit(cache=True, fastmath=True, error_model="numpy")
def _enter(costs: Floats, gains: Floats, evidence: Floats, entries: Floats) -> None:
    for j in range(len(entries)):
        fresh = entries[j] < costs[j]
        gains[j] = np.float32(1) if fresh else gains[j]
        evidence[j] = GAIN_STIFFNESS if fresh else evidence[j]
        costs[j] = min(entries[j], costs[j])


@njit(cache=True, fastmath=True, error_model="numpy")
def _step(
    old: Floats, new: Floats, dots: Floats, misses: Floats, energies: Floats, barriers: Floats,
    shared_cost: float,
) -> None:  # fmt: skip
    """Each cell takes the best of staying, stepping and skipping, and refits that path's gain."""
    # Shifted views and unconditional loads let the compiler work on many cells at once.
    cost0, cost1, cost2 = old[0, 2:], old[0, 1:], old[0]
    gain0, gain1, gain2 = old[1, 2:], old[1, 1:], old[1]
    known0, known1, known2 = old[2, 2:], old[2, 1:], old[2]
    costs, gains, evidence = new[0, 2:], new[1, 2:], new[2, 2:]
    for j in range(len(dots)):
        stay, step, skip = cost0[j] + STAY, cost1[j], cost2[j] + SKIP
        g0, g1, g2, k0, k1, k2 = gain0[j], gain1[j], gain2[j], known0[j], known1[j], known2[j]
        cost = min(stay, step, skip)
        gain = g1 if step == cost else g0 if stay == cost else g2
        known = k1 if step == cost else k0 if stay == cost else k2
        total = known + energies[j]
        fitted = min(max((known * gain + dots[j]) / total, LEAST_GAIN), MOST_GAIN)
        cost += fitted * (fitted * energies[j] - dots[j] - dots[j]) + known * (fitted - gain) * (
            fitted - gain
        )
        cost += (
            shared_cost
            + np.sqrt(POSITION_KNEE * (POSITION_KNEE + misses[j] + misses[j]))
            - POSITION_KNEE
            + barriers[j]
        )
        costs[j], gains[j], evidence[j] = min(cost, NEVER), fitted, total
