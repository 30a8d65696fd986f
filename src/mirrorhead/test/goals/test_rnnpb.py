from dataclasses import replace

import numpy as np
import pytest

from mirrorhead.errors import MirrorheadError
from mirrorhead.goals import toy_world
from mirrorhead.goals.network import Batch, Layers, logistic, run
from mirrorhead.goals.rnnpb import DEFAULT, PAPER, Rnnpb
from mirrorhead.goals.signals import SAMPLINGS, sample_times, three_signals
from mirrorhead.goals.training import Backpropagation, gradients

SIGNALS = three_signals(sample_times())


@pytest.mark.parametrize("beta", [0.1, 0.6, 1.0])
@pytest.mark.parametrize(("features", "rates"), [(1, (1.0, 1.0)), (3, (1.0, 0.1))])
def test_gradients_agree_with_finite_differences(features, rates, beta):
    rng = np.random.default_rng(features)
    layers = Layers(features=features, hidden=4, context_rates=rates, pb=2)
    batch = Batch.of([rng.uniform(size=(9, features))])
    parameters = rng.normal(0, 2, 2 + layers.weight_count)

    def error(p):
        return 0.5 * ((run(layers, p[2:], p[None, :2], batch, beta)[0] - batch.states) ** 2).sum()

    steps = 1e-6 * np.eye(len(parameters))
    numeric = [(error(parameters + step) - error(parameters - step)) / 2e-6 for step in steps]
    for columns in (2, len(parameters)):
        [exact] = gradients(layers, parameters[2:], parameters[None, :2], batch, beta, columns)
        assert exact == pytest.approx(numeric[:columns], abs=1e-7)


def test_the_papers_preset_follows_its_equations():
    model = Rnnpb(replace(PAPER, trainer=Backpropagation(epochs=3))).fit(SIGNALS)
    w, v = model.layers_.split(model.fit_.weights)
    assert (w.shape, v.shape) == ((5, 1 + 2 + 2 + 1), (1 + 2, 5 + 1))
    target, state, expected = SIGNALS[1], [SIGNALS[1][0], 0.5, 0.5], []
    for y in target[1:]:
        output, *context = logistic(v @ [*logistic(w @ [*state, *model.pb_[1], 1]), 1])
        state = [0.1 * output + 0.9 * y, *context]
        expected.append(output)
    batch = Batch.of([target[:, None]])
    outputs, _ = run(model.layers_, model.fit_.weights, model.fit_.u[1:2], batch, 0.1)
    assert outputs[1:, 0] == pytest.approx(expected)


def test_the_papers_recipe_learns_stops_and_recognises():
    model = Rnnpb(replace(PAPER, trainer=Backpropagation(tolerance=0.03)), seed=6).fit(SIGNALS)
    assert model.fit_.rmse.max() < 0.03 and len(model.fit_.pb_history) < 2600
    assert model.recognize(SIGNALS) == pytest.approx(model.pb_, abs=0.05)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_the_default_regenerates_the_signals_at_any_seed(sampling):
    signals = three_signals(sample_times(sampling))
    for seed in range(5):
        model = Rnnpb(seed=seed).fit(signals)
        for k, signal in enumerate(signals):
            assert np.sqrt(np.mean((model.regenerate(k)[:, 0] - signal) ** 2)) < 0.01


def test_a_seed_decides_the_weights():
    first, again, other = (Rnnpb(seed=seed).fit(SIGNALS).fit_.weights for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.allclose(first, other)


def test_recognition_under_noise_and_at_any_phase():
    model, rng = Rnnpb().fit(SIGNALS), np.random.default_rng(0)
    late = three_signals(sample_times() + 0.9) + rng.normal(0, 0.2, (3, 30))
    assert model.predict_proba(late, any_phase=True) == pytest.approx(np.eye(3), abs=0.01)
    noisy = SIGNALS + rng.normal(0, 0.2, (3, 30))
    assert model.recognize(noisy) == pytest.approx(model.pb_, abs=0.15)


def test_pb_regression_finds_a_vector_that_was_not_learned():
    model = Rnnpb().fit(SIGNALS)
    hidden = model.pb_[2] + (0.02, -0.02)
    shown = model.generate(hidden, model.starts_[2], 30)
    assert model.recognize([shown])[0] == pytest.approx(hidden, abs=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_in_the_toy_world_other_paths_and_other_bodies_have_the_same_goal(seed):
    done = toy_world.run_toy_world(DEFAULT, seed)
    assert done.right
    for actions in (toy_world.ROOK, toy_world.KING):
        assert toy_world.perform(done.model, 0, actions, seed)[-1] == toy_world.CROSS
        assert toy_world.perform(done.model, 1, actions, seed)[-1] == toy_world.DOT


@pytest.mark.parametrize("bad", [[], [[0.5]], [[0.1, 2.0]], [[0.1, np.nan]], [[0, 1], np.eye(2)]])
def test_bad_sequences_are_refused(bad):
    with pytest.raises(MirrorheadError):
        Rnnpb().fit(bad)
