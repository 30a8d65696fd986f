from collections import Counter
from itertools import groupby

import pytest

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.study.design import Study


def load(tmp_path, text):
    (tmp_path / "study.yaml").write_text(text)
    return Study.load(tmp_path / "study.yaml")


def order(study, participant):
    return [(trial.condition, trial.target) for trial in study.trials_for(participant)]


def test_seed_and_participant_fix_the_order(config):
    study = Study.load(config / "studies/delay.yaml")
    assert order(study, "P01")[:3] == [
        ("prompt", "red_cup"),
        ("prompt", "lamp"),
        ("late", "red_cup"),
    ]
    assert order(study, "P01") != order(study, "P02")
    assert order(study, "P01") != order(study.model_copy(update={"seed": 8}), "P01")
    assert Counter(order(study, "P01")) == Counter(set(order(study, "P02")))


def test_blocks_keep_a_condition_together(config):
    study = Study.load(config / "studies/policies.yaml")
    blocks = [[name for name, _ in groupby(c for c, _ in order(study, p))] for p in "AB"]
    assert sorted(blocks[0]) == sorted(study.conditions)
    assert blocks[0] != blocks[1]


def test_a_file_may_be_typed_loosely(tmp_path):
    text = "Order: Listed\nconditions:\n  1:\n  no: {Policy: IGNORE}\n"
    study = load(tmp_path, text + "trials: [{condition: [1, no], repeat: 2}]")
    assert [condition for condition, _ in order(study, "P")] == ["1", "no", "1", "no"]
    assert [condition.policy for condition in study.conditions.values()] == ["follow", "ignore"]


@pytest.mark.parametrize(
    ("condition", "trial", "message"),
    [
        ("{policy: folow}", "{condition: a}", "line 2.*'follow'"),
        ("{delay: 1}", "{condition: a}", "line 2.*did you mean 'delay_s'"),
        ("{delay_s: 300}", "{condition: a}", "line 2.*60"),
        ("{policy: ignore, delay_s: 1}", "{condition: a}", "delay_s has no effect"),
        ("{}", "{condition: b}", "line 3.*'b' is no condition; there are a"),
        ("{}", "{condition: [a, a], repeat: 9999}", "up to 10000 trials"),
    ],
)
def test_a_mistake_is_named(tmp_path, condition, trial, message):
    with pytest.raises(FileError, match=message):
        load(tmp_path, f"conditions:\n  a: {condition}\ntrials: [{trial}]")


def test_the_examples_fit_the_default_scene_and_no_other(config, scene):
    for path in (config / "studies").glob("*.yaml"):
        Study.load(path).check_scene(scene.targets)
        with pytest.raises(MirrorheadError, match="'red_cup', and the scene has mug"):
            Study.load(path).check_scene(["mug"])
