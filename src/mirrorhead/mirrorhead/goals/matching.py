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
        self.barriers = laid([0 * energy for energy in energies], float(NEVER))
        self.entries = laid(late, float(NEVER))


@dataclass(frozen=True, kw_only=True)
class Background:
    """What the templates compete with: a model that leaves a share of any movement unexplained.

    With ``spotting`` it explains the stream up to any tick, at which a movement then begins.
    """

    unexplained: float
    spotting: bool = False


class Alignments:
    """The running match of one stream against ``cells``.

    Attributes:
        scores: Each template's log likelihood ratio against the background.
        ends: The cell in which each template's best alignment ends.
    """

    def __init__(self, cells: Cells, position_weight: float, background: Background) -> None:
        # In a stream, the end of a template alone would match too much.
        entries = np.where(background.spotting & (cells.progress > 0.3), NEVER, cells.entries)
        count = len(cells.bounds) - 1
        self.scores, self.ends = np.zeros(count), np.zeros(count, np.int64)
        self._paths = np.empty((2, 3, len(entries)), np.float32)
        self._pb_sums = np.empty((count, 5))
        self._arguments = (
            cells.signatures, np.stack([cells.energies, cells.barriers, entries]), cells.bounds,
            cells.slopes, float(position_weight), float(background.unexplained),
            background.spotting, self._paths, self._pb_sums, self.scores, self.ends,
        )  # fmt: skip
        self.reset()

    def reset(self) -> None:
        self._paths[:, 0], self._paths[:, 1], self._paths[:, 2] = NEVER, 1, GAIN_STIFFNESS
        self._pb_sums[:], self.scores[:], self.ends[:] = 0, 0, 0
        self.ticks = 0

    def advance(self, signatures: Floats) -> int:
        """Take these ticks, and return the template that now matches best."""
        best = _advance(signatures, self.ticks, *self._arguments)
        self.ticks += len(signatures)
        return best

    def u_change(self, template: int) -> tuple[float, float]:
        """A Gauss-Newton step from the template's PB vector towards what was seen."""
        a, b, c, x, y = self._pb_sums[template].tolist()
        stiffness = PB_STIFFNESS + 0.1 * (a + c)
        a, c = a + stiffness, c + stiffness
        return (c * x - b * y) / (a * c - b * b), (a * y - b * x) / (a * c - b * b)


@njit(cache=True, nogil=True, error_model="numpy")
def _advance(
    seen: Floats, ticks: int, expected: Floats, constants: Floats, bounds: Ints, slopes: Floats,
    position_weight: float, unexplained: float, spotting: bool,
    paths: Floats, pb_sums: Floats, scores: Floats, ends: Ints,
) -> int:  # fmt: skip
    weight, best = np.float32(position_weight / slopes.shape[1]), 0
    dots, misses = np.empty_like(expected[0]), np.empty_like(expected[0])
    for t in range(len(seen)):
        old, new = paths[(ticks + t) % 2], paths[(ticks + t + 1) % 2]
        energy = _compare(seen[t], expected, weight, dots, misses)
        background = unexplained * max(energy - REST_ENERGY, 0.0) + min(energy, REST_ENERGY)
        if not spotting:
            # A template pays for waiting at its start or end, which must be no evidence.
            background += float(STAY) * max(1 - energy / REST_ENERGY, 0.0)
        if spotting or ticks + t == 0:
            _enter(old[0, 1:-1], old[1, 1:-1], old[2, 1:-1], constants[2, GUARD:])
        _step(old, new, dots[GUARD:], misses[GUARD:], constants, np.float32(energy - background))
        old[0, :GUARD] = NEVER  # No step rewrites these, so an entry would stay open.
        best = _find_ends(new[0], bounds, scores, ends)
        _add_pb_evidence(seen[t], expected, slopes, new[1], ends, pb_sums)
        for m in range(len(scores) if spotting else 0):
            if scores[m] < 0:
                pb_sums[m] = 0.0
    return best


@njit(cache=True, fastmath=True, error_model="numpy")
def _find_ends(costs: Floats, bounds: Ints, scores: Floats, ends: Ints) -> int:
    best = 0
    for m in range(len(scores)):
        least = NEVER
        for j in range(np.uint64(bounds[m]), np.uint64(bounds[m + 1])):
            least = costs[j] if costs[j] < least else least
        # The best cell is nearly always just ahead of the last, so the search begins there.
        cell = max(ends[m], bounds[m])
        for _ in range(bounds[m + 1] - bounds[m]):
            if costs[cell] == least:
                break
            cell = cell + 1 if cell + 1 < bounds[m + 1] else bounds[m]
        scores[m], ends[m] = -least, cell
        best = m if scores[m] > scores[best] else best
    return best


@njit(cache=True, fastmath=True, error_model="numpy")
def _add_pb_evidence(
    seen: Floats, expected: Floats, slopes: Floats, gains: Floats, ends: Ints, sums: Floats
) -> None:
    for m in range(len(ends)):
        cell = ends[m]
        for f in range(slopes.shape[1]):
            residual = seen[f] / gains[cell] - expected[f, cell]
            first, second = slopes[cell, f, 0], slopes[cell, f, 1]
            sums[m, 0] += first * first
            sums[m, 1] += first * second
            sums[m, 2] += second * second
            sums[m, 3] += first * residual
            sums[m, 4] += second * residual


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
    old: Floats, new: Floats, dots: Floats, misses: Floats, constants: Floats, shared_cost: float
) -> None:
    """Each cell takes the best of staying, stepping and skipping, and refits that path's gain."""
    # Shifted views and unconditional loads let the compiler work on many cells at once.
    energies, barriers = constants[0, GUARD:], constants[1, GUARD:]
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
        cost += fitted * (fitted * energies[j] - dots[j] - dots[j])
        cost += known * (fitted - gain) * (fitted - gain)
        cost += np.sqrt(POSITION_KNEE * (POSITION_KNEE + misses[j] + misses[j])) - POSITION_KNEE
        cost += shared_cost + barriers[j]
        costs[j], gains[j], evidence[j] = min(cost, NEVER), fitted, total
