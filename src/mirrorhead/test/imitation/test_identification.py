import numpy as np
import pytest

from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.identification import StateIdentifier


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_states_hidden_in_many_noisy_features_are_found(unit, tmp_path):
    rng = np.random.default_rng(0)
    places = np.indices((3, 3)).reshape(2, -1).T @ np.linalg.qr(rng.normal(size=(50, 2)))[0].T
    truth = rng.integers(9, size=900)
    observations = unit * (places[truth] + rng.normal(0, 0.03, (900, 50)))
    StateIdentifier.fit(observations[:600], 9).save(tmp_path / "states.json")
    identifier = StateIdentifier.load(tmp_path / "states.json")
    states = identifier.identify(observations[600:])
    assert len(identifier.components) == 2
    assert len(set(zip(truth[600:], states, strict=True))) == len(set(states)) == 9
    assert identifier.typical(states) / unit == pytest.approx(places[truth[600:]], abs=0.02)


@pytest.mark.parametrize(
    ("observations", "cause"),
    [(np.ones((9, 2)), "1 different samples"), ([[0, np.nan]], "finite"), ([], "finite")],
)
def test_observations_that_cannot_give_states_are_refused(observations, cause):
    with pytest.raises(MirrorheadError, match=cause):
        StateIdentifier.fit(observations, 2)
