import pytest

from mirrorhead.errors import FileError
from mirrorhead.heads.controller import State
from mirrorhead.heads.emulators.line import ByteFault
from mirrorhead.heads.emulators.rig import Rig


@pytest.fixture
def rig(stand_in):
    return Rig(stand_in("dynamixel"))


def test_a_servo_in_another_mode_is_set_up_and_held_where_it_is(rig):
    rig.line.device.servos[1].values |= {"mode": 1, "drive_mode": 4}
    rig.run(1)
    assert rig.true_deg == pytest.approx([8, 8], abs=0.05)
    rig.stream([-60, 0], 2)
    assert rig.limits_exceeded() == []


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"model": 350}, "counts per revolution"), ({"max_position": 2100}, "allows 0 to 2100")],
)
def test_an_unsuitable_servo_gets_no_torque(rig, values, cause):
    rig.line.device.servos[2].values |= values
    rig.run(1)
    assert rig.state == State.FAULT
    assert cause in rig.controller.status.detail
    assert not rig.mechanisms[1].driven


def test_a_horn_that_is_mounted_half_a_turn_off_is_not_swung_round(rig):
    rig.mechanisms[1].angle = rig.mechanisms[1].ramp = 120.0
    rig.mechanisms[1].stops, rig.mechanisms[1].sag_speed = (-180, 180), 0.0
    rig.run(1)
    assert rig.state == State.FAULT
    assert "far outside its limits" in rig.controller.status.detail
    assert not rig.mechanisms[1].driven


def test_a_lost_goal_is_sent_again(rig):
    rig.run(1)
    rig.line.fault = ByteFault("flip", "device", 14, 1)
    rig.stream([-20, 0], 2)
    assert rig.true_deg == pytest.approx([-20, 0], abs=0.05)


def test_a_driver_that_stalled_past_the_watchdog_takes_control_again(rig):
    rig.run(1)
    rig.cable.sleep(3)
    rig.run(1)
    rig.stream([-20, 0], 2)
    assert rig.true_deg == pytest.approx([-20, 0], abs=0.05)


def test_a_flood_of_goals_does_not_queue_on_the_line(rig):
    rig.run(1)
    for index in range(300):
        rig.controller.command(["pan"], [index / 1000])
        rig.controller.step(read=False)
    assert rig.step() is not None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tilt_id: '2'", "tilt_id: 1", "id of its own"),
        ("offset_deg: 0.0", "offset_deg: 120", "past the servo's turn"),
        ("deg_s2: 300.0", "deg_s2: 20", "needs at least"),
        ("baud: '57600'", "baud: 57601", "must be one of"),
    ],
)
def test_a_wrong_file_is_explained(stand_in, edit, old, new, message):
    emulated = stand_in("dynamixel")
    edit(emulated.head_file, old, new)
    with pytest.raises(FileError, match=message):
        Rig(emulated)
