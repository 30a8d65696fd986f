"""The paper's three signals and its toy world."""

import numpy as np

from bench.results import Result, at_least
from mirrorhead.goals.rnnpb import DEFAULT, PAPER, Rnnpb
from mirrorhead.goals.signals import SAMPLINGS, sample_times, three_signals
from mirrorhead.goals.toy_world import run_toy_world

SEEDS = range(50)


def measure(full):
    for step, count in SAMPLINGS:
        signals = three_signals(sample_times((step, count)))
        name = f"seeds of 50 that regenerate all three, step {step} x {count}"
        yield at_least(f"{name}, RMSE < 0.01", _regenerated(DEFAULT, signals, 0.01), 50)
        if full or (step, count) == SAMPLINGS[0]:
            yield Result("  the paper's recipe, RMSE < 0.05", _regenerated(PAPER, signals, 0.05))
    yield from _noise(3000 if full else 900)
    for name, preset in (("default", DEFAULT), ("the paper's recipe", PAPER)):
        runs = [run_toy_world(preset, seed) for seed in SEEDS]
        right, label = sum(run.right for run in runs), f"toy world, {name}"
        count = f"{label}: seeds of 50 with the right goals"
        yield at_least(count, right, 50) if preset is DEFAULT else Result(count, right)
        yield Result(f"{label}: median epsilon", np.median([run.epsilon for run in runs]))
        apart = [np.linalg.norm(run.model.pb_[0] - run.model.pb_[1]) for run in runs]
        yield Result(f"{label}: median distance between the goals' PB vectors", np.median(apart))


def _regenerated(preset, signals, limit):
    def error(model):
        return max(
            np.sqrt(np.mean((model.regenerate(k)[:, 0] - x) ** 2)) for k, x in enumerate(signals)
        )

    return sum(error(Rnnpb(preset, seed=seed).fit(signals)) < limit for seed in SEEDS)


def _noise(trials):
    """With unknown phase, each signal begins anywhere within a period of the slower sinusoid."""
    t, rng, truth = sample_times(), np.random.default_rng(0), np.arange(trials) % 3
    signals = np.array(three_signals(t))
    fixed, shifted, limit = [], [], []
    for seed in range(20):
        model = Rnnpb(seed=seed).fit(signals)
        noisy = signals[truth] + rng.normal(0, 0.6, (trials, len(t)))
        fixed.append(model.predict(noisy) == truth)
        limit.append(((noisy[:, None] - signals) ** 2).sum(axis=2).argmin(axis=1) == truth)
        late = [three_signals(t + rng.uniform(0, 2 * np.pi / 3))[k] for k in truth]
        noisy = late + rng.normal(0, 0.4, (trials, len(t)))
        shifted.append(model.predict(noisy, any_phase=True) == truth)
    yield at_least("% recognised at sigma 0.6", 100 * np.mean(fixed), 95)
    yield Result("  the limit: an observer who knows the true signals", 100 * np.mean(limit))
    yield at_least("% recognised at sigma 0.4 with unknown phase", 100 * np.mean(shifted), 95)
