import math

import pytest

from mirrorhead.errors import MirrorheadError
from mirrorhead.files.stored import head_folder
from mirrorhead.heads.backend import JointSample
from mirrorhead.heads.controller import State
from mirrorhead.heads.emulators.rig import Rig
from mirrorhead.heads.emulators.stand_in import StandIn
from mirrorhead.heads.safety import CommandRefused


def near(angles_deg):
    return pytest.approx(angles_deg, abs=0.1)


def test_targets_are_clamped_and_reported_in_ros_directions(rig):
    rig.stream([30, 80], 2)
    assert rig.true_deg == near([30, 40])
    assert [math.degrees(angle) for angle in rig.reading.positions_rad] == near([30, 40])
    assert rig.limits_exceeded() == []


def test_the_watch_on_limits_can_fail(rig):
    rig.mechanisms[1].head_for(50, 200, 400)
    rig.line.device.advance(rig.cable.monotonic() + 0.9)
    assert {problem.split()[1] for problem in rig.limits_exceeded()} >= {"position", "acceleration"}


@pytest.mark.parametrize(
    ("names", "positions", "age_s", "cause"),
    [
        (["pan"], [math.nan], 0, "radians"),
        (["pan"], [30.0], 0, "radians"),
        (["pan", "elbow"], [1, 1], 0, "elbow"),
        (["pan", "pan"], [1, 0], 0, "twice"),
        (["pan", "tilt"], [1], 0, "2 joint names and 1"),
        (["pan"], [1], 0.6, "stamp"),
        (["pan"], [1], -0.6, "stamp"),
    ],
)
def test_bad_commands_are_refused(rig, names, positions, age_s, cause):
    start = rig.true_deg
    with pytest.raises(CommandRefused, match=cause):
        rig.controller.command(names, positions, age_s)
    rig.run(0.5)
    assert rig.true_deg == near(start)


def test_a_joint_that_is_not_named_keeps_its_target(rig):
    rig.controller.command(["tilt", "pan"], [math.radians(-20), 0.0])
    rig.stream([15], 1.5)
    assert rig.true_deg == near([15, -20])


def test_the_head_brakes_when_commands_cease(rig):
    rig.stream([-85, 0], 2)
    rig.stream([85, 0], 0.05)
    rig.run(2)
    assert -20 < rig.true_deg[0] < 30
    assert not rig.controller.status.moving
    assert rig.limits_exceeded() == []


def test_a_killed_driver_leaves_the_head_at_rest_inside_its_limits(rig):
    rig.stream([170, 170], 0.3)
    rig.cable.sleep(5)
    assert 30 < rig.true_deg[0] <= rig.head.pan.max_deg + 0.03
    assert not any(mechanism.ramping for mechanism in rig.mechanisms)


def test_closing_brakes_holds_and_frees_the_port(rig):
    rig.stream([-85, 0], 2)
    rig.stream([85, 0], 0.5)
    rig.controller.close()
    rig.cable.sleep(5)
    assert rig.true_deg[0] < 20
    assert all(mechanism.driven for mechanism in rig.mechanisms)
    assert rig.limits_exceeded() == []
    rig.cable.open_port("", baudrate=9600, timeout=0)


def test_a_restart_keeps_the_homing_and_the_stop(rig):
    rig.stream([80, 0], 0.3)
    rig.controller.stop()
    rig.run(1)
    stopped_at = rig.true_deg
    assert stopped_at[0] < 60
    rig.controller.close()
    rig.start_driver()
    rig.run(2)
    for request in (rig.controller.home, rig.controller.park, lambda: rig.stream([0, 0], 1)):
        with pytest.raises(CommandRefused, match="stopped"):
            request()
    rig.controller.resume()
    rig.run(1)
    assert (rig.state, rig.true_deg) == (State.READY, near(stopped_at))
    assert rig.limits_exceeded() == []


def test_a_stop_that_cannot_be_stored_still_stops(rig):
    folder = head_folder(rig.head.name)
    folder.mkdir(parents=True)
    (folder / "driver").touch()
    with pytest.raises(MirrorheadError, match="a restart will resume"):
        rig.controller.stop()
    assert rig.state == State.STOPPED


def test_an_unplugged_head_reconnects_and_replays_nothing(rig):
    rig.stream([20, 10], 1.5)
    rig.cable.unplug()
    rig.controller.command(["pan"], [-1.0])
    rig.run(0.25)
    assert "does not exist" in rig.controller.status.detail
    rig.cable.plug_in()
    assert rig.run(2, lambda: rig.state == State.READY)
    rig.run(1)
    assert (rig.true_deg, rig.controller.links_lost) == (near([20, 10]), 1)


def test_a_blocked_joint_is_a_fault_until_resumed(rig):
    start = rig.true_deg
    rig.mechanisms[0].jammed = True
    with pytest.raises(CommandRefused, match=r"blocked|overload"):
        rig.stream([60, start[1]], 3)
    rig.mechanisms[0].jammed = False
    rig.run(3)
    assert rig.state == State.FAULT
    rig.controller.resume()
    rig.run(3)
    assert (rig.state, rig.true_deg) == (State.READY, near(start))


def test_a_move_overrides_the_stream_and_yields_to_a_newer_one(rig):
    first = rig.controller.move_to([0.5, 0.0])
    rig.run(0.2)
    second = rig.controller.move_to([-0.5, 0.1], hold_s=1.0)
    assert "pre-empted" in first.failure
    rig.stream([80, 0], 2)
    assert (second.done, rig.true_deg) == (False, near([-28.65, 5.73]))
    rig.stream([80, 0], 3)
    assert (second.done, second.failure, rig.true_deg) == (True, "", near([80, 0]))
    with pytest.raises(CommandRefused, match="outside its limits"):
        rig.controller.move_to([0.0, 1.0])


def test_a_move_that_stalls_fails(rig):
    rig.mechanisms[0].jammed = True
    move = rig.controller.move_to([math.radians(rig.true_deg[0] + 4), 0.0])
    assert rig.run(3, lambda: move.done)
    assert "stalled 4.0 degrees short" in move.failure


def test_parking_lets_go_and_resuming_takes_hold_without_a_jump(rig):
    rig.stream([30, 20], 1.5)
    parking = rig.controller.park()
    assert rig.run(3, lambda: parking.done)
    rig.run(2)
    assert (parking.failure, rig.state, rig.true_deg) == ("", State.STOPPED, near([0, 0]))
    assert not any(mechanism.driven for mechanism in rig.mechanisms)
    rig.mechanisms[1].sag_speed = 10
    rig.run(2)
    rig.mechanisms[1].sag_speed = 0
    sagged = rig.true_deg
    rig.controller.resume()
    rig.run(3)
    assert abs(sagged[1]) > 15
    assert (rig.state, rig.true_deg) == (State.READY, near(sagged))
    assert all(mechanism.driven for mechanism in rig.mechanisms)


@pytest.mark.parametrize(("kind", "extra"), [("biclops", ""), ("dynamixel", "  verge_id: 3\n")])
def test_a_verge_joint_moves_too(config, tmp_path, kind, extra):
    text = (config / "heads" / f"{kind}.yaml").read_text().replace("  port:", f"{extra}  port:")
    verge = "name: verge, sign: 1, offset_deg: 5, min_deg: 0, max_deg: 20"
    limits = "max_speed_deg_s: 50, max_acceleration_deg_s2: 200"
    (tmp_path / "real.yaml").write_text(f"{text}verge: {{{verge}, {limits}}}\n")
    rig = Rig(StandIn(tmp_path / "real.yaml", tmp_path))
    assert rig.home() == ""
    rig.stream([10, -10, 18], 2)
    assert rig.true_deg == near([10, -10, 18])


def test_a_slow_simulation_does_not_make_commands_stale(stand_in):
    rig = Rig(stand_in("dynamixel"))
    backend, read = rig.controller.backend, rig.controller.backend.read
    backend.stamps_in_ros_time = True
    backend.read = lambda: (s := read()) and JointSample(s.time_s / 10, s.positions_rad)
    rig.run(1)
    rig.controller.command(["pan"], [-1.5])
    rig.run(3)
    assert rig.true_deg[0] == near(math.degrees(-1.5))
