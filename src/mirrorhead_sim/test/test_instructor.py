import numpy as np
import pytest

from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead_sim.instructor import Instructor
from mirrorhead_sim.scene import InstructorOptions

ROBOT_EYE = np.array([0, 0, 0.17])
CUP, LAMP = np.array([0.55, 0.4, 0.04]), np.array([0.35, -0.55, 0.45])


def steady_instructor(share):
    options = InstructorOptions(
        head_share=share, head_share_sd=0, aim_sd_deg=0, sway_deg=0, blinks_per_minute=0
    )
    return Instructor(options, ROBOT_EYE, seed=0)


@pytest.mark.parametrize("share", [0.6, 1.0])
def test_the_head_turns_its_share_and_the_eyes_the_rest(share):
    instructor = steady_instructor(share)
    start = instructor.posture(instructor.joints_at(0))
    end = instructor.posture(instructor.joints_at(instructor.look_at(CUP, 0)))
    assert start.gaze == pytest.approx(facing_from_direction(ROBOT_EYE - start.eyes), abs=1e-4)
    assert end.gaze == pytest.approx(facing_from_direction(CUP - end.eyes), abs=1e-4)
    assert end.head[:2] - start.head[:2] == pytest.approx(share * (end.gaze - start.gaze), abs=1e-4)


def test_a_change_of_mind_is_smooth_and_ends_on_the_new_target():
    instructor = steady_instructor(0.8)
    instructor.look_at(CUP, 0, duration_s=0.8)
    before = instructor.joints_at(0.4)
    end_s = instructor.look_at(LAMP, 0.4)
    assert instructor.joints_at(0.4) == pytest.approx(before)
    end = instructor.posture(instructor.joints_at(end_s))
    assert end.gaze == pytest.approx(facing_from_direction(LAMP - end.eyes), abs=1e-4)


def test_blinks_come_at_the_rate_asked_for():
    instructor = Instructor(InstructorOptions(blinks_per_minute=12), ROBOT_EYE, seed=0)
    shut = [
        not instructor.posture(instructor.joints_at(t)).eyes_open for t in np.arange(0, 60, 0.05)
    ]
    assert (np.diff(np.array(shut, dtype=int)) == 1).sum() == 12
