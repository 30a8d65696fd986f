import math

import numpy as np
import pytest

from mirrorhead.attention.memory import Memory
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.stored import head_folder


def worn(desk):
    desk.gain, desk.backlash_rad, desk.person.present = 1.15, math.radians(2), False
    desk.run(0.1)
    return desk


def babble(desk):
    job = desk.planner.babble()
    assert desk.run(120, until=lambda: job.done)
    return job


def error_on_red_cup(desk):
    desk.person.present = True
    desk.run(3)
    desk.look("red_cup", aim_sd_deg=0)
    assert desk.run(4, until=lambda: desk.state == "dwell")
    error_deg = desk.error_deg(desk.scene.targets["red_cup"].position)
    desk.look("robot")
    return error_deg


def test_a_worn_head_aims_right_after_babbling_also_after_a_restart_until_reset(make_desk):
    desk = worn(make_desk())
    assert error_on_red_cup(desk) > 4
    job = babble(desk)
    assert (job.failure, job.moves_done) == ("", job.moves)
    assert job.error_after_rad < math.radians(0.2) < math.radians(3) < job.error_before_rad

    restarted = worn(make_desk())
    assert error_on_red_cup(restarted) < 0.3
    Memory.named("head", "gazebo").reset()
    restarted.planner.refresh_memory()
    assert error_on_red_cup(restarted) > 4


def test_babbling_keeps_to_the_front(desk):
    babble(worn(desk))
    reach = np.abs([aim.angles for aim in desk.aims if aim.state == "babble"]).max(axis=0)
    assert (np.degrees(reach) <= (60, 36)).all()


def test_a_jammed_head_learns_nothing(desk):
    worn(desk).gain = 0.0
    assert "hardly moved" in babble(desk).failure
    assert Memory.every("head") == []


def test_babbling_ends_when_the_head_is_stopped_and_does_not_resume(desk):
    job = worn(desk).planner.babble()
    desk.run(2)
    desk.planner.obstacle = "stopped"
    desk.run(0.1)
    assert (job.failure, desk.state) == ("stopped", "idle")
    desk.planner.obstacle = ""
    assert not desk.run(1, until=lambda: desk.state == "babble")


def test_babbling_ends_when_the_joints_fall_silent(desk):
    job = worn(desk).planner.babble()
    for time_s in (1.0, 2.0, 3.0):
        desk.planner.step(time_s)
    assert "joint_states stopped" in job.failure


def test_babbling_is_refused_without_joints_when_busy_and_when_frozen(desk):
    with pytest.raises(MirrorheadError, match="needs joint_states"):
        desk.planner.babble()
    worn(desk).planner.babble()
    with pytest.raises(MirrorheadError, match="busy with babbling"):
        desk.planner.babble()
    desk.planner.set_mode("idle")
    Memory("head", head_folder("gazebo")).freeze()
    with pytest.raises(MirrorheadError, match="frozen"):
        desk.planner.babble()
