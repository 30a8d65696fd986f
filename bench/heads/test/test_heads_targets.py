"""Small samples of the parts that run on virtual time, and so do not depend on the machine."""

from functools import partial

import pytest

from bench.heads import commands, faults, settling, vectors


@pytest.mark.parametrize(
    "measure",
    [
        vectors.measure,
        settling.measure,
        partial(commands.measure, count=2000),
        partial(faults.measure, count=56),
    ],
    ids=["vectors", "settling", "commands", "faults"],
)
def test_the_targets_are_met(measure):
    results = [result for result in measure(False) if result.target]
    assert results
    assert [result for result in results if not result.met] == []
