"""The RNNPB's equations: one pass through time, with derivatives if they are asked for.

With g the logistic function, x the input, c the context and p = g(u) the parametric bias::

    h       = g(W [x, c, p, 1])
    [y, k]  = g(V [h, 1])
    c      <- (1 - rate) c + rate k
    x      <- beta y + (1 - beta) target

A rate of 1 is the paper's context layer; a small one is Jordan's slowly decaying context.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from mirrorhead.arrays import Floats, Ints

INITIAL_CONTEXT = 0.5


@dataclass(frozen=True, kw_only=True)
class Layers:
    """The sizes of a network. Its weights are one vector: W, then V, both row by row."""

    features: int
    hidden: int
    context_rates: tuple[float, ...]
    pb: int

    @property
    def inputs(self) -> int:
        return self.features + len(self.context_rates) + self.pb + 1

    @property
    def weight_count(self) -> int:
        outputs = self.features + len(self.context_rates)
        return self.hidden * self.inputs + outputs * (self.hidden + 1)

    @cached_property
    def rates(self) -> Floats:
        return np.array(self.context_rates)

    def split(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return W and V as views of ``weights``."""
        count = self.hidden * self.inputs
        return (
            weights[:count].reshape(self.hidden, self.inputs),
            weights[count:].reshape(-1, self.hidden + 1),
        )


@dataclass(frozen=True)
class Batch:
    """Sequences laid end to end: number i is ``states[bounds[i]:bounds[i + 1]]``."""

    states: Floats
    bounds: Ints

    @classmethod
    def of(cls, sequences: list[Floats]) -> "Batch":
        return cls(np.concatenate(sequences, dtype=float), np.cumsum([0, *map(len, sequences)]))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def sums(self, per_sample: Floats) -> Floats:
        """Add up the first axis within each sequence."""
        return np.add.reduceat(per_sample, self.bounds[:-1], axis=0)


def run(
    layers: Layers, weights: Floats, u: Floats, batch: Batch, beta: float, columns: int = 0
) -> tuple[Floats, Floats]:
    """Run every sequence from its first state, under its own row of ``u``.

    Returns the outputs (samples, features), and their derivatives (samples, features, columns)
    by the first ``columns`` of: the sequence's u, then the weights.
    """
    outputs = np.empty_like(batch.states)
    derivatives = np.empty((*outputs.shape, columns))
    hidden_weights, output_weights = layers.split(weights)
    pb = logistic(u)
    _unroll(
        hidden_weights, output_weights, layers.rates, pb, batch.states, batch.bounds,
        float(beta), outputs, derivatives,
    )  # fmt: skip
    return outputs, derivatives


def generate(layers: Layers, weights: Floats, u: Floats, start: Floats, steps: int) -> Floats:
    """The closed-loop output (steps, features) under one ``u``, beginning with ``start``."""
    return run(layers, weights, u[None], Batch.of([np.tile(start, (steps, 1))]), 1.0)[0]


def logistic(u: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * u)


def logit(p: Floats) -> Floats:
    p = np.clip(p, 1e-15, 1 - 1e-15)
    return np.log(p / (1 - p))


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _unroll(
    w: Floats, v: Floats, rates: Floats, pb: Floats, targets: Floats, bounds: Ints,
    beta: float, outputs: Floats, derivatives: Floats,
) -> None:  # fmt: skip
    # The recurrent state [x, c] is small, so derivatives are cheapest carried forwards. Summed
    # against the errors they give the very gradient that backpropagation through time does.
    hidden, inputs = w.shape
    state, pb_nodes = v.shape[0], pb.shape[1]
    features, columns = targets.shape[1], derivatives.shape[2]
    z, h, y = np.ones(inputs), np.ones(hidden + 1), np.empty(state)
    d_state, d_y = np.empty((state, columns)), np.empty((state, columns))
    for sequence in range(len(bounds) - 1):
        first = bounds[sequence]
        d_state[:] = 0.0
        derivatives[first] = 0.0
        for i in range(features):
            z[i] = outputs[first, i] = targets[first, i]
        z[features:state] = INITIAL_CONTEXT
        for i in range(pb_nodes):
            z[state + i] = pb[sequence, i]
        for t in range(first + 1, bounds[sequence + 1]):
            _layer(w, z, h)
            _layer(v, h, y)
            if columns:
                _differentiate(w, v, z, h, y, d_state, d_y)
            for i in range(features):
                outputs[t, i] = y[i]
                z[i] = beta * y[i] + (1 - beta) * targets[t, i]
                for k in range(columns):
                    derivatives[t, i, k] = d_y[i, k]
                    d_state[i, k] = beta * d_y[i, k]
            for i in range(features, state):
                rate = rates[i - features]
                z[i] += rate * (y[i] - z[i])
                for k in range(columns):
                    d_state[i, k] += rate * (d_y[i, k] - d_state[i, k])


@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _layer(weights: Floats, below: Floats, above: Floats) -> None:
    for j in range(weights.shape[0]):
        net = 0.0
        for i in range(weights.shape[1]):
            net += weights[j, i] * below[i]
        above[j] = 1 / (1 + np.exp(-min(max(net, -30.0), 30.0)))


@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _differentiate(
    w: Floats, v: Floats, z: Floats, h: Floats, y: Floats, d_state: Floats, d_y: Floats
) -> None:
    """One step of the chain rule: from the derivatives of [x, c] to those of [y, k]."""
    hidden, inputs = w.shape
    state, columns = d_state.shape
    pb_nodes = inputs - state - 1
    d_y[:] = 0.0
    for o in range(state):
        slope = y[o] * (1 - y[o])
        for i in range(state + pb_nodes):
            by_input = 0.0
            for j in range(hidden):
                by_input += slope * v[o, j] * h[j] * (1 - h[j]) * w[j, i]
            if i < state:
                for k in range(columns):
                    d_y[o, k] += by_input * d_state[i, k]
            else:
                d_y[o, i - state] += by_input * z[i] * (1 - z[i])
        if columns > pb_nodes:
            for j in range(hidden):
                by_net = slope * v[o, j] * h[j] * (1 - h[j])
                for i in range(inputs):
                    d_y[o, pb_nodes + j * inputs + i] += by_net * z[i]
            for j in range(hidden + 1):
                d_y[o, pb_nodes + w.size + o * (hidden + 1) + j] += slope * h[j]
