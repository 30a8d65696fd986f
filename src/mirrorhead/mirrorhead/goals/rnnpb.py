"""The recurrent neural network with parametric bias: learning, generation and recognition."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mirrorhead.arrays import Floats, Ints
from mirrorhead.errors import MirrorheadError
from mirrorhead.goals.network import Batch, Layers, generate, logistic, logit
from mirrorhead.goals.training import Backpropagation, Fit, LevenbergMarquardt

PHASES_PER_SAMPLE = 4


@dataclass(frozen=True, kw_only=True)
class Preset:
    """An architecture and its trainer. With ``hidden`` at None the size follows the data.

    ``clock`` adds a context node that decays over the length of the longest sequence.
    """

    hidden: int | None = None
    context: int = 2
    clock: bool = True
    pb: int = 2
    trainer: Backpropagation | LevenbergMarquardt = field(default_factory=LevenbergMarquardt)

    def layers(self, batch: Batch) -> Layers:
        features = batch.states.shape[1]
        clock_rate = min(1.3 / float(np.diff(batch.bounds).max()), 1.0)
        return Layers(
            features=features,
            hidden=self.hidden or min(8 + batch.states.size // (9 + 2 * features), 80),
            context_rates=(1.0,) * self.context + (clock_rate,) * self.clock,
            pb=self.pb,
        )


DEFAULT = Preset()
PAPER = Preset(hidden=5, clock=False, trainer=Backpropagation())


class Rnnpb:
    """One network for several evenly sampled sequences, each of which gets its own PB vector.

    A sequence is (samples,) or (samples, features). Those to learn lie between 0 and 1, the
    range of the output nodes. ``Repertoire`` takes movements in any units and at any rate.
    """

    def __init__(self, preset: Preset = DEFAULT, *, seed: int = 0) -> None:
        self.preset, self.seed = preset, seed

    def fit(self, sequences: Sequence[ArrayLike]) -> Self:
        batch = _batch(sequences)
        if batch.states.min() < 0 or batch.states.max() > 1:
            raise MirrorheadError("the network learns values from 0 to 1: scale them first")
        self.layers_ = self.preset.layers(batch)
        self.fit_: Fit = self.preset.trainer.train(
            self.layers_, batch, np.random.default_rng(self.seed)
        )
        self.pb_ = logistic(self.fit_.u)
        self.starts_, self.lengths_ = batch.states[batch.bounds[:-1]], np.diff(batch.bounds)
        return self

    def generate(self, pb: ArrayLike, start: ArrayLike, steps: int) -> Floats:
        """Run in closed loop: (steps, features), the first of which is ``start``."""
        self._require_fitted()
        bias, first = np.array(pb, float, ndmin=1), np.array(start, float, ndmin=1)
        nodes, features = self.layers_.pb, self.layers_.features
        if bias.shape != (nodes,) or first.shape != (features,) or steps < 1:
            raise MirrorheadError(f"need {nodes} PB values, {features} to start from, and a step")
        return generate(self.layers_, self.fit_.weights, logit(bias), first, steps)

    def regenerate(self, index: int, steps: int | None = None) -> Floats:
        """Generate the learned sequence number ``index``."""
        self._require_fitted()
        return self.generate(self.pb_[index], self.starts_[index], steps or self.lengths_[index])

    def pb_history(self, sequences: Sequence[ArrayLike]) -> Floats:
        """The PB vectors (steps, sequences, nodes) as recognition moves them; weights stay."""
        return self.preset.trainer.regress(self.layers_, self.fit_, self._observed(sequences))

    def recognize(self, sequences: Sequence[ArrayLike]) -> Floats:
        """The PB vector at which recognition ends, for each sequence."""
        return self.pb_history(sequences)[-1]

    def predict_proba(self, sequences: Sequence[ArrayLike], *, any_phase: bool = False) -> Floats:
        """P(learned sequence | observed one), as (observed, learned).

        An observation is taken to be a closed-loop output plus white noise of unknown size.
        With ``any_phase`` it may begin anywhere in the first half of what was learned.
        """
        batch = self._observed(sequences)
        counts = np.diff(batch.bounds)
        places = np.concatenate([np.arange(count) for count in counts])
        scores = []
        for index, length in enumerate(self.lengths_):
            shifts = np.arange(0, length / 2, 1 / PHASES_PER_SAMPLE) if any_phase else np.zeros(1)
            output = self.regenerate(index, counts.max() + length)
            errors = _interpolated(output, places[:, None] + shifts) - batch.states[:, None]
            squares = batch.sums((errors**2).sum(axis=2)) + 1e-12
            likelihood = -0.5 * counts[:, None] * self.layers_.features * np.log(squares)
            scores.append(np.logaddexp.reduce(likelihood, axis=1) - np.log(len(shifts)))
        return np.exp(scores - np.logaddexp.reduce(scores, axis=0)).T

    def predict(self, sequences: Sequence[ArrayLike], *, any_phase: bool = False) -> Ints:
        return self.predict_proba(sequences, any_phase=any_phase).argmax(axis=1)

    def _observed(self, sequences: Sequence[ArrayLike]) -> Batch:
        self._require_fitted()
        batch = _batch(sequences)
        if (count := batch.states.shape[1]) != self.layers_.features:
            raise MirrorheadError(f"the network has {self.layers_.features} features, not {count}")
        return batch

    def _require_fitted(self) -> None:
        if not hasattr(self, "fit_"):
            raise MirrorheadError("the network has learned nothing yet: call fit() first")


def _batch(sequences: Sequence[ArrayLike]) -> Batch:
    arrays = [np.asarray(sequence, dtype=float) for sequence in sequences]
    arrays = [array[:, None] if array.ndim == 1 else array for array in arrays]
    if not arrays or any(a.ndim != 2 or len(a) < 2 or not a.size for a in arrays):
        raise MirrorheadError("need a list of sequences, each with two samples or more")
    if len({array.shape[1] for array in arrays}) > 1:
        raise MirrorheadError("every sequence needs the same number of features")
    batch = Batch.of(arrays)
    if not np.isfinite(batch.states).all():
        raise MirrorheadError("a sequence holds NaN or infinity")
    return batch


def _interpolated(samples: Floats, places: Floats) -> Floats:
    """A quintic spline, since an oscillation may have as few as three samples a cycle."""
    from scipy.interpolate import make_interp_spline

    return make_interp_spline(np.arange(len(samples)), samples, k=min(5, len(samples) - 1))(places)
