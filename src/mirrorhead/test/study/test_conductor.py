import math

import pytest

from mirrorhead.errors import MirrorheadError
from mirrorhead.study.conductor import Conductor
from mirrorhead.study.design import Study
from mirrorhead.study.policies import Order
from mirrorhead.study.yoking import Yoke


class Run:
    """Steps a conductor every 10 ms. Trials last 4 s, and the first begins at once."""

    def __init__(self, scene, condition, *, target=(), yokes=None, **options):
        trials = [{"condition": "a", "repeat": 2} | ({"target": target} if target else {})]
        fields = {"conditions": {"a": condition}, "trials": trials, "duration_s": 4}
        study = Study.model_validate(fields | {"begin_on": "timer"} | options)
        self.scene, self.conductor = scene, Conductor(study, "P01", scene, yokes or {})
        self.ticks, self.markers = 0, []

    def until(self, time_s, looking_at=""):
        known = self.scene.targets.get(looking_at)
        while self.ticks < round(time_s * 100):
            self.conductor.see(self.ticks / 100, looking_at, known.position if known else (1, 0, 0))
            self.markers += self.conductor.step(self.ticks / 100)
            self.ticks += 1
        return self

    def operate(self, *words):
        self.conductor.operate(self.ticks / 100, *words)
        return self

    def of(self, event):
        return [marker for marker in self.markers if marker.event == event]

    @property
    def looks(self):
        return [(pytest.approx(m.time_s, abs=0.016), m.target) for m in self.of("look") if m.trial]


@pytest.mark.parametrize("delay_s", [0, 0.25, 1.5])
def test_each_look_is_followed_once_after_the_delay(scene, delay_s):
    run = Run(scene, {"delay_s": delay_s, "dwell_s": 2})
    run.until(1, "robot").until(1.6, "lamp").until(4.5, "clock")
    assert run.looks == [(1 + delay_s, "lamp"), (1.6 + delay_s, "clock")]
    assert run.of("look")[0].dwell_s == 2


def test_a_moment_of_mutual_gaze_does_not_split_a_look(scene):
    run = Run(scene, {}).until(1, "lamp").until(1.1, "robot").until(2, "lamp")
    assert run.until(3, "robot").until(4, "lamp").looks == [(0, "lamp"), (3, "lamp")]


def test_a_better_reading_replaces_the_first_and_keeps_its_time(scene):
    run = Run(scene, {"delay_s": 1}).until(1).until(1.2, "toy_duck").until(3, "blue_ball")
    assert run.looks == [(2, "blue_ball")]


def test_an_answer_never_spills_into_the_next_trial(scene):
    assert Run(scene, {"delay_s": 3}).until(3).until(3.5, "lamp").until(9).looks == []


def test_without_check_back_the_robot_stays_until_the_trial_ends(scene):
    stay, back = Run(scene, {"check_back": False}).until(1).until(4.5, "lamp").of("look")
    assert (stay.dwell_s, back.target, back.time_s) == (math.inf, "robot", 4)


def test_ignoring_still_notes_the_look(scene):
    run = Run(scene, {"policy": "ignore"}).until(1).until(3, "lamp")
    assert (run.looks, run.of("recognized")[0].target) == ([], "lamp")


def test_a_wrong_target_is_clearly_wrong(scene):
    runs = [Run(scene, {"policy": "wrong"}, seed=seed).until(1, "red_cup") for seed in range(30)]
    chosen = {target for run in runs for _, target in run.looks}
    assert chosen == {"blue_ball", "toy_duck", "lamp", "clock"}


def test_the_robot_leads_whatever_the_person_does(scene):
    run = Run(scene, {"policy": "lead", "delay_s": 0.5}, target="clock").until(3, "lamp")
    assert run.looks == [(0.5, "clock")]
    run = Run(scene, {"policy": "lead"}).until(1)
    assert run.of("trial_start")[0].target == run.looks[0][1] in scene.targets


def test_a_yoked_trial_has_the_other_runs_looks_and_length(scene):
    yokes = {1: Yoke(2, (Order(0.7, "lamp", 1),)), 2: Yoke(3, (Order(1.1, "clock", 1),))}
    run = Run(scene, {"policy": "yoked"}, yokes=yokes).until(9, "red_cup")
    assert run.looks == [(0.7, "lamp"), (4.1, "clock")]
    assert [marker.time_s for marker in run.of("trial_end")] == [2, 6]
    with pytest.raises(MirrorheadError, match="no 'lamp'"):
        Run(scene.remove("lamp"), {"policy": "yoked"}, yokes=yokes)


def test_a_trial_waits_for_mutual_gaze_or_the_operator(scene):
    run = Run(scene, {}, begin_on="mutual_gaze").until(1).until(1.2, "robot").until(2, "lamp")
    assert run.until(3, "robot").of("trial_start")[0].time_s == pytest.approx(2.3, abs=0.02)
    run = Run(scene, {}, begin_on="operator").until(2, "robot").operate("next").until(3)
    assert [marker.time_s for marker in run.of("trial_start")] == [2]


def test_a_paused_trial_is_run_again(scene):
    run = Run(scene, {"delay_s": 1}).until(0.5).until(1, "lamp").operate("pause").until(5, "clock")
    assert (run.looks, run.conductor.description) == ([], "paused before trial 1 of 2: a")
    run.operate("resume").until(17)
    ends = [(marker.trial, marker.detail) for marker in run.of("trial_end")]
    assert ends == [(1, "paused"), (1, "completed"), (2, "completed")]
    assert run.conductor.finished
    assert {marker.participant for marker in run.markers} == {"P01"}


def test_an_override_holds_the_policy_back(scene):
    run = Run(scene, {}).until(0.5).operate("look", "clock").until(3, "lamp").until(3.5, "red_cup")
    assert [marker.target for marker in run.of("override")] == ["clock"]
    assert run.looks == [(3, "red_cup")]
    with pytest.raises(MirrorheadError, match="no 'clok'; it has red_cup"):
        run.operate("look", "clok")


def test_a_trial_waits_for_an_override_between_trials(scene):
    run = Run(scene, {"policy": "lead"}, target="lamp").until(4.5).operate("look", "clock").until(8)
    assert run.looks == [(0, "lamp"), (6.5, "lamp")]


def test_a_look_that_the_head_refuses_pauses_the_study(scene):
    run = Run(scene, {}).until(1, "lamp")
    run.conductor.refused("the head is stopped")
    assert run.until(9).of("pause")[0].detail == "the head is stopped"
    assert [marker.detail for marker in run.of("trial_end")] == ["paused"]
