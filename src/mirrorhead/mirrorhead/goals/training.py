"""Two ways to minimise the RNNPB's squared error: the paper's, and a reliable one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import lapack
from threadpoolctl import ThreadpoolController

from mirrorhead.arrays import Floats
from mirrorhead.goals.network import Batch, Layers, logistic, run

REGRESSION_STEPS = 12
# How far the u of a movement is expected to lie from that of its goal.
U_SD = 0.3


@dataclass(frozen=True)
class Fit:
    """Trained weights, with each sequence's u and closed-loop RMSE, and the PB of each epoch."""

    weights: Floats
    u: Floats
    rmse: Floats
    pb_history: Floats


def rmse(outputs: Floats, batch: Batch) -> Floats:
    squares = batch.sums(((outputs - batch.states) ** 2).mean(axis=1))
    return np.sqrt(squares / np.diff(batch.bounds))


def gradients(
    layers: Layers, weights: Floats, u: Floats, batch: Batch, beta: float, columns: int
) -> Floats:
    """For each sequence, the gradient of half of Eq. 1 by the first ``columns`` of [u, weights]."""
    outputs, derivatives = run(layers, weights, u, batch, beta, columns)
    return batch.sums(np.einsum("tf,tfk->tk", outputs - batch.states, derivatives))


@dataclass(frozen=True, kw_only=True)
class Backpropagation:
    """The paper's recipe: gradient descent with momentum, and Eqs. 3-5 for the PB vectors.

    It stops after ``epochs``, or once the closed-loop RMSE is below ``tolerance``.
    """

    pb_rate: float = 0.01
    weight_rate: float = 0.02
    momentum: float = 0.9
    beta: float = 0.1
    epochs: int = 2600
    tolerance: float = 0.0

    def train(self, layers: Layers, batch: Batch, rng: np.random.Generator) -> Fit:
        weights = rng.uniform(-1, 1, layers.weight_count)
        u = np.zeros((len(batch), layers.pb))
        change, history = np.zeros_like(weights), [u]
        for _ in range(self.epochs):
            if self.tolerance and _errors(layers, weights, u, batch).max() < self.tolerance:
                break
            slope = self._slope(layers, weights, u, batch, layers.pb + len(weights))
            u = u - self.pb_rate * slope[:, : layers.pb]
            change = self.momentum * change - self.weight_rate * slope[:, layers.pb :].sum(axis=0)
            weights = weights + change
            history.append(u)
        return Fit(weights, u, _errors(layers, weights, u, batch), logistic(np.array(history)))

    def regress(self, layers: Layers, fit: Fit, batch: Batch) -> Floats:
        """Recognition: the PB vectors (epochs, sequences, nodes) as they move from the centre."""
        history = [np.zeros((len(batch), layers.pb))]
        for _ in range(self.epochs):
            slope = self._slope(layers, fit.weights, history[-1], batch, layers.pb)
            history.append(history[-1] - self.pb_rate * slope)
        return logistic(np.array(history))

    def _slope(
        self, layers: Layers, weights: Floats, u: Floats, batch: Batch, columns: int
    ) -> Floats:
        # Eq. 1 has no factor 1/2.
        return 2 * gradients(layers, weights, u, batch, self.beta, columns)


@dataclass(frozen=True, kw_only=True)
class LevenbergMarquardt:
    """Damped Gauss-Newton steps on weights and PB together, as beta rises to a closed loop.

    It stops when every sequence's closed-loop RMSE is below ``tolerance``. A start that has not
    got there in its ``stages`` of (beta, most steps) is followed by another, up to ``attempts``.
    Unless ``oscillatory``, no hidden node starts out sensitive to the state.
    """

    tolerance: float = 0.008
    attempts: int = 20
    oscillatory: bool = True
    stages: tuple[tuple[float, int], ...] = ((0.1, 6), (0.6, 8), (0.9, 8), (1.0, 24))

    def train(self, layers: Layers, batch: Batch, rng: np.random.Generator) -> Fit:
        fits: list[Fit] = []
        # Threads only get in each other's way on matrices this small, and change the rounding.
        with _thread_pools().limit(limits=1):
            while not fits or (len(fits) < self.attempts and fits[-1].rmse.max() >= self.tolerance):
                fits.append(self._attempt(layers, batch, rng))
        return min(fits, key=lambda fit: fit.rmse.max())

    def regress(self, layers: Layers, fit: Fit, batch: Batch) -> Floats:
        """Recognition: the most probable PB in closed loop, near the known one that fits best."""
        count, values = len(batch), np.diff(batch.bounds) * layers.features
        known = [_errors(layers, fit.weights, np.tile(u, (count, 1)), batch) for u in fit.u]
        prior = fit.u[np.argmin(known, axis=0)]

        def surprise(u: Floats) -> Floats:
            error = _errors(layers, fit.weights, u, batch) + 1e-12
            return values * np.log(error) + ((u - prior) ** 2).sum(axis=1) / (2 * U_SD**2)

        history, reach = [prior], np.ones((count, 1))
        for _ in range(REGRESSION_STEPS):
            u = history[-1]
            outputs, slopes = run(layers, fit.weights, u, batch, 1.0, layers.pb)
            pull = (rmse(outputs, batch)[:, None] / U_SD) ** 2 + 1e-12
            normal = batch.sums(np.einsum("tfi,tfj->tij", slopes, slopes))
            normal += pull[..., None] * np.eye(layers.pb)
            downhill = batch.sums(np.einsum("tfi,tf->ti", slopes, batch.states - outputs))
            downhill += pull * (prior - u)
            tried = u + reach * np.linalg.solve(normal, downhill[..., None])[..., 0]
            better = (surprise(tried) < surprise(u))[:, None]
            history.append(np.where(better, tried, u))
            reach = np.where(better, reach, reach / 3)
        return logistic(np.array(history))

    def _attempt(self, layers: Layers, batch: Batch, rng: np.random.Generator) -> Fit:
        descent = _Descent(layers, batch, _initial_weights(layers, batch, self.oscillatory, rng))
        history = [descent.u]
        for beta, steps in self.stages:
            for _ in range(steps):
                if not descent.step(beta, self.tolerance):
                    break
                history.append(descent.u)
        errors = _errors(layers, descent.weights, descent.u, batch)
        return Fit(descent.weights, descent.u, errors, logistic(np.array(history)))


class _Descent:
    """One start's parameters, [weights, every u], and its damping."""

    def __init__(self, layers: Layers, batch: Batch, weights: Floats) -> None:
        self._layers, self._batch = layers, batch
        self._parameters = np.concatenate([weights, _initial_u(layers, batch).ravel()])
        self._damping = 1.0

    @property
    def weights(self) -> Floats:
        return self._split(self._parameters)[0]

    @property
    def u(self) -> Floats:
        return self._split(self._parameters)[1]

    def step(self, beta: float, tolerance: float) -> bool:
        """Take one step, or return False if within the tolerance or no step helps."""
        layers, batch = self._layers, self._batch
        columns = layers.pb + layers.weight_count
        outputs, derivatives = run(layers, self.weights, self.u, batch, beta, columns)
        if rmse(outputs, batch).max() < tolerance:
            return False
        jacobian = self._jacobian(derivatives.reshape(-1, columns))
        missing = (batch.states - outputs).ravel()

        def missing_after(change: Floats) -> Floats:
            moved = run(layers, *self._split(self._parameters + change), batch, beta)[0]
            return (batch.states - moved).ravel()

        normal = jacobian.T @ jacobian
        curvature = normal.diagonal().copy()
        stiffness = (curvature / curvature.mean() + 0.01) ** 0.25
        for _ in range(12):
            np.fill_diagonal(normal, curvature + self._damping * stiffness)
            factor, failed = lapack.spotrf(normal.T, lower=True, clean=False)
            if not failed:
                change, error = _corrected_step(jacobian, factor, missing, missing_after)
                if error < missing @ missing:
                    self._parameters = self._parameters + change
                    self._damping /= 3
                    return True
            self._damping *= 3
        self._damping = 1.0
        return False

    def _split(self, parameters: Floats) -> tuple[Floats, Floats]:
        count = self._layers.weight_count
        return parameters[:count], parameters[count:].reshape(-1, self._layers.pb)

    def _jacobian(self, derivatives: Floats) -> Floats:
        """In single precision, which halves the time and costs no steps."""
        count, nodes = self._layers.weight_count, self._layers.pb
        jacobian = np.zeros((len(derivatives), len(self._parameters)), np.float32)
        jacobian[:, :count] = derivatives[:, nodes:]
        rows = self._batch.bounds * self._layers.features
        for i in range(len(self._batch)):
            own, column = slice(rows[i], rows[i + 1]), count + i * nodes
            jacobian[own, column : column + nodes] = derivatives[own, :nodes]
        return jacobian


def _corrected_step(
    jacobian: Floats, factor: Floats, missing: Floats, missing_after: Callable[[Floats], Floats]
) -> tuple[Floats, float]:
    """The damped step, bent to undo its own second-order effect if that helps, and its error."""

    def solve(residuals: Floats) -> Floats:
        return lapack.spotrs(factor, residuals.astype(np.float32) @ jacobian, lower=True)[0]

    straight = solve(missing)
    left = missing_after(straight)
    bent = straight + solve(left - missing + jacobian @ straight)
    rest = missing_after(bent)
    return (
        (bent, float(rest @ rest)) if rest @ rest < left @ left else (straight, float(left @ left))
    )


def _initial_weights(
    layers: Layers, batch: Batch, oscillatory: bool, rng: np.random.Generator
) -> Floats:
    """The last context node starts as a clock, and hidden nodes switch at times spread along it.

    That suits any path. For oscillations, half of them answer to the state instead.
    """
    weights = rng.normal(size=layers.weight_count)
    w, v = layers.split(weights)
    clock = len(v) - 1
    v *= 0.05
    v[clock], v[clock, -1] = 0, 5
    longest = np.diff(batch.bounds).max()
    w[:, clock] = (
        (30 if oscillatory else 3 * longest)
        * np.sign(w[:, clock])
        * rng.uniform(0.5, 1.5, layers.hidden)
    )
    w[:, clock + 1 : -1] *= 10
    if oscillatory:
        w[::2, :clock] *= 6
        w[::2, clock] *= 0.05
        w[::2, clock + 1 : -1] *= 0.6

    thresholds = rng.uniform(0.2, 0.8, (layers.hidden, layers.inputs - 1))
    thresholds[:, layers.features : clock] = 0.5
    times = np.linspace(0, longest, layers.hidden)
    thresholds[:, clock] = 1 - 0.5 * (1 - layers.rates[-1]) ** times
    w[:, -1] = -(w[:, :-1] * thresholds).sum(axis=1)
    return weights


def _initial_u(layers: Layers, batch: Batch) -> Floats:
    """Evenly spread, in the order of the sequences' principal components: like beside like."""
    samples = np.linspace(batch.bounds[:-1], batch.bounds[1:] - 1, 16, axis=1).round().astype(int)
    outlines = batch.states[samples].reshape(len(batch), -1)
    components = np.linalg.svd(outlines - outlines.mean(axis=0), full_matrices=False)[0]
    ranks = components[:, np.arange(layers.pb) % components.shape[1]].argsort(0).argsort(0)
    return 3 * (ranks - (len(batch) - 1) / 2) / max(len(batch) - 1, 1)


def _errors(layers: Layers, weights: Floats, u: Floats, batch: Batch) -> Floats:
    return rmse(run(layers, weights, u, batch, 1.0)[0], batch)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
