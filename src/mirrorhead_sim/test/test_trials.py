"""The scorer, against a robot that the test moves."""

import numpy as np
import pytest
from mirrorhead_msgs.msg import Attention

from mirrorhead.heads.description import HeadDescription
from mirrorhead_sim.film import Film
from mirrorhead_sim.instructor import Instructor
from mirrorhead_sim.scene import SimulatedScene
from mirrorhead_sim.stage import Stage
from mirrorhead_sim.trials import gaze_trial, summarize

ANSWER_AT_S = 17.0  # No face is reported, so the trial starts when its wait times out, at 15 s.


def score(config, answer, tilt_error_deg=0.0):
    scene = SimulatedScene.load(config / "scenes" / "default.yaml")
    only_the_lamp = {name: float(name == "lamp") for name in scene.targets}
    options = scene.instructor.model_copy(update={"preferences": only_the_lamp})
    kinematics = HeadDescription.load(config / "heads" / "gazebo.yaml").kinematics
    stage = Stage(
        scene=scene.model_copy(update={"instructor": options}),
        kinematics=kinematics,
        instructor=Instructor(options, np.zeros(3), 0),
        node=None,
        rng=np.random.default_rng(0),
        film=Film(),
    )
    steps = gaze_trial(stage)
    for time_s in np.arange(0, 30, 0.02):
        joints = np.zeros(2)
        if answer and time_s >= ANSWER_AT_S:
            joints = kinematics.aim_at(np.array(scene.targets[answer].position))
            joints[1] += np.radians(tilt_error_deg)
            stage.attention.append(Attention(state=Attention.DWELL, target=answer))
        stage.robot_joints.append(time_s, joints)
        stage.instructor_joints.append(time_s, stage.instructor.joints_at(time_s))
        try:
            next(steps)
        except StopIteration as end:
            return end.value
    pytest.fail("the trial never ended")


def test_a_right_answer(config):
    trial = score(config, "lamp", tilt_error_deg=2)
    assert trial.right and trial.chosen == "lamp"
    assert trial.pointing_error_deg == pytest.approx(2, abs=0.05)
    assert trial.lag_s == pytest.approx(ANSWER_AT_S - trial.turn_end_s, abs=0.03)


def test_wrong_and_missing_answers_count_against_the_robot(config):
    right, wrong, missing = (score(config, answer) for answer in ("lamp", "clock", None))
    assert (wrong.chosen, wrong.right, wrong.lag_s) == ("clock", False, None)
    assert (missing.chosen, missing.right, missing.pointing_error_deg) == (None, False, None)
    summary = summarize([right, wrong, missing])
    assert summary["right_share"] == pytest.approx(1 / 3)
    assert summary["mean_pointing_error_deg"] == pytest.approx(0, abs=1e-6)
    assert summary["median_lag_s"] is None
