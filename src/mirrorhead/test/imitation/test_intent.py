import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.intent import IntentFilter, goal_prior


@given(st.integers(0, 999))
def test_the_recursion_equals_bayes_rule_on_the_whole_history(seed):
    evidence = np.random.default_rng(seed).normal(-900, 2, (20, 3))
    intent = IntentFilter({"cup": 1, "ball": 2, "lamp": 5})
    for row in evidence:
        intent.update(row)
    assert intent.posterior == pytest.approx(softmax(np.log([1, 2, 5]) + evidence.sum(axis=0)))


def test_a_change_of_mind_is_noticed_however_long_the_history():
    intent = IntentFilter({"cup": 1, "ball": 1}, switch_rate=0.01)
    for row in [[0, -2]] * 1000 + [[-2, 0]] * 3:
        intent.predict()
        intent.update(row)
    assert intent.best == "ball"


def test_switching_does_not_depend_on_the_frame_rate():
    slow, fast = (IntentFilter({0: 1, 1: 3}, switch_rate=2) for _ in range(2))
    for intent, frames in ((slow, 1), (fast, 30)):
        intent.update([5, 0])
        for _ in range(frames):
            intent.predict(0.5 / frames)
    assert slow.posterior == pytest.approx(fast.posterior)
    assert 0.25 < slow.posterior[0] < 0.6


def test_goals_come_and_go_and_the_rest_keep_their_evidence():
    intent = IntentFilter({"cup": 1, "ball": 1, "lamp": 2})
    intent.update(np.log([3, 1, 2]))
    intent.set_goals({"duck": 1, "ball": 1, "cup": 1})
    assert intent.probabilities == pytest.approx({"duck": 2 / 6, "ball": 1 / 6, "cup": 3 / 6})


def test_impossible_or_broken_evidence_does_no_lasting_harm():
    intent = IntentFilter({"cup": 1, "ball": 1})
    for row in ([-np.inf, -np.inf], [np.nan, 0], [np.inf, 0]):
        assert intent.update(row).tolist() == [0.5, 0.5]
    intent.update([-np.inf, 0])
    intent.update([0, -500])
    assert intent.best == "cup"


@pytest.mark.parametrize("weights", [{}, {"a": 0}, {"a": -1, "b": 2}, {"a": np.nan}])
def test_weights_that_are_no_prior_are_refused(weights):
    with pytest.raises(MirrorheadError, match="weights"):
        IntentFilter(weights)


def test_history_outweighs_saliency_as_it_grows():
    saliency = {"cup": 1, "duck": 2}
    assert goal_prior(saliency, {"gone": 9}) == pytest.approx({"cup": 1 / 3, "duck": 2 / 3})
    assert goal_prior(saliency, {"cup": 14}) == pytest.approx({"cup": 0.8, "duck": 0.2})
