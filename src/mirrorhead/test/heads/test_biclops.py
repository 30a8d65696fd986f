import math
from dataclasses import replace

import pytest

from mirrorhead.errors import FileError
from mirrorhead.heads.controller import State
from mirrorhead.heads.emulators.biclops import PAN, TILT, BiclopsEmulator
from mirrorhead.heads.emulators.line import ByteFault
from mirrorhead.heads.emulators.rig import Rig
from mirrorhead.heads.safety import CommandRefused


def chip(cycle_us=204.8, **build):
    return BiclopsEmulator([replace(PAN, **build), replace(TILT, **build)], cycle_us=cycle_us)


@pytest.mark.parametrize(
    "device",
    [
        lambda: chip(start=0.0),
        lambda: chip(start=-60.0),
        lambda: chip(start=59.0, latches_on_leaving=True),
        lambda: chip(102.4, counts_per_turn=12000),
        lambda: chip(409.6, limit_switches=True),
        lambda: chip(sag_speed=5.0),
        lambda: BiclopsEmulator([PAN, TILT, PAN, TILT], announces_reset=True, family=3),
    ],
)
def test_homing_finds_the_zero_of_every_variant(stand_in, device):
    rig = Rig(stand_in("biclops", device=device()))
    assert rig.home() == ""
    rig.stream([50, -30], 2)
    assert rig.true_deg == pytest.approx([50, -30], abs=0.06)
    assert rig.limits_exceeded() == []


@pytest.mark.parametrize(
    ("mode", "zero"),
    [("homeAndIndex", [-3, -3]), ("bothLimits", [0, 0]), ("noHoming", [-PAN.start, -TILT.start])],
)
def test_each_homing_mode_has_its_zero(stand_in, edit, mode, zero):
    emulated = stand_in("biclops", device=chip(index_at=3.0))
    edit(emulated.head_file.with_name("biclops.cfg"), "bestWay", mode)
    rig = Rig(emulated)
    assert rig.home() == ""
    assert rig.true_deg == pytest.approx(zero, abs=0.06)


@pytest.mark.parametrize(("mode", "offset"), [("reverseLimit", 60), ("forwardLimit", -60)])
def test_homing_on_one_stop(stand_in, edit, mode, offset):
    device = BiclopsEmulator([replace(PAN, travel=60), TILT])
    emulated = stand_in("biclops", device=device, counts_per_revolution=20000)
    edit(emulated.head_file, "120.0", "50")
    edit(
        emulated.head_file.with_name("biclops.cfg"),
        "bestWay",
        f"{mode} homeOffset {offset} degrees",
    )
    rig = Rig(emulated)
    assert rig.home() == ""
    assert rig.true_deg == pytest.approx([0, 0], abs=0.06)


def test_nothing_moves_or_is_published_before_homing(stand_in):
    rig = Rig(stand_in("biclops"))
    rig.run(3)
    with pytest.raises(CommandRefused, match="not homed"):
        rig.stream([0, 0], 1)
    assert (rig.reading, rig.true_deg) == (None, [-PAN.start, -TILT.start])


def test_a_cfg_file_with_the_wrong_gearing_is_found_out(stand_in, edit):
    emulated = stand_in("biclops", device=chip(counts_per_turn=12000))
    edit(emulated.head_file.with_name("biclops.cfg"), "encodercycle 2400", "encodercycle 4000")
    rig = Rig(emulated)
    assert "about 12000 counts per revolution and not 20000" in rig.home()
    rig.controller.resume()
    rig.run(2)
    assert rig.state == State.NEEDS_HOMING


def test_a_confirmed_gearing_spares_the_far_end_stops(stand_in):
    rig = Rig(stand_in("biclops", counts_per_revolution=20000))
    record = rig.mechanisms[0].record
    assert rig.home() == ""
    assert record.impacts == 0


def test_a_dead_sensor_fails_the_homing(stand_in):
    emulated = stand_in("biclops")
    emulated.line.device.axes[1].build = replace(TILT, sensor_width=0)
    assert "tilt did not find its home sensor" in Rig(emulated).home()


@pytest.mark.parametrize("seconds", [1, 6, 20, 22])
def test_an_interrupted_homing_stops_and_is_not_trusted(stand_in, seconds):
    rig = Rig(stand_in("biclops"))
    rig.run(1)
    homing = rig.controller.home()
    rig.run(seconds)
    rig.controller.cancel(homing)
    rig.run(1.5)
    assert homing.failure == "cancelled"
    assert not any(mechanism.ramping for mechanism in rig.mechanisms)
    rig.controller.close()
    rig.start_driver()
    rig.run(2)
    assert rig.state == State.NEEDS_HOMING


@pytest.mark.parametrize("seconds", [0.5, 5, 9, 21, 24])
def test_a_reset_while_homing_is_noticed(stand_in, seconds):
    rig = Rig(stand_in("biclops"))
    rig.cable.after(seconds, lambda: rig.line.switch_power(True, rig.cable.monotonic()))
    rig.home()
    rig.run(2)
    assert rig.state == State.NEEDS_HOMING


def test_a_changed_home_offset_needs_a_new_homing(stand_in, edit):
    emulated = stand_in("biclops")
    emulated.home()
    edit(emulated.head_file.with_name("biclops.cfg"), "bestWay", "bestWay homeOffset 1 degrees")
    rig = Rig(emulated)
    rig.run(2)
    assert rig.state == State.NEEDS_HOMING


def test_a_warm_start_finds_the_rate_and_brakes_a_moving_head(stand_in):
    rig = Rig(stand_in("biclops", baud=115200))
    assert rig.home() == ""
    assert rig.line.device.baud == 115200
    rig.stream([-110, 0], 3)
    rig.stream([110, 0], 0.1)
    rig.line.send(b"\x00\x67\x00\x10\x00", rig.cable.monotonic(), 115200)
    rig.cable.unplug()
    rig.cable.plug_in()
    stand_in("biclops")
    rig.start_driver()
    assert rig.run(8, lambda: rig.state == State.READY)
    assert rig.line.device.baud == 9600
    assert rig.limits_exceeded() == []


@pytest.mark.parametrize("kind", ["drop", "insert"])
@pytest.mark.parametrize("towards", ["device", "host"])
def test_a_zero_lost_or_gained_anywhere_in_a_cycle_does_no_harm(stand_in, kind, towards):
    rig = Rig(stand_in("biclops"))
    assert rig.home() == ""
    # 1536 and 768 counts end in a zero byte, which lets a shifted frame pass its checksum.
    target = [-27.648, -13.824]
    for skip in range(32):
        rig.stream([target[0] + 0.05, target[1] + 0.05], 1)
        rig.clear_records()
        rig.line.fault = ByteFault(kind, towards, skip)
        for _ in range(8):
            rig.stream(target, 0.01)
            assert [math.degrees(a) for a in rig.reading.positions_rad] == pytest.approx(
                target, abs=0.1
            )
        assert all(m.record.highest - m.record.lowest < 0.1 for m in rig.mechanisms)


def test_an_unknown_chip_is_not_driven(stand_in):
    rig = Rig(stand_in("biclops", device=BiclopsEmulator(family=5)))
    rig.run(1)
    assert rig.state == State.FAULT


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("biclops.cfg", "counts/encodercycle 4000", "", "counts/encodercycle is missing"),
        ("biclops.cfg", "axiscycle 5", "axiscycle 5,0", r"line 17: .* must be a number"),
        ("biclops.cfg", "vel 60 degrees", "vel 60", "vel needs a unit"),
        ("biclops.cfg", "elim 10 degrees", "elim 10", "elim lacks its value or its unit"),
        ("biclops.cfg", "kp 200", "kp 200 kp 20", "given again"),
        ("biclops.cfg", "Point2Point", "MultiDrop", "must be Point2Point"),
        ("biclops.cfg", "axisNumber 1", "axisNumber 0", "same axisNumber"),
        ("biclops.cfg", "[/network]", "file biclops.cfg", "includes itself"),
        ("biclops.cfg", "acc 300", "acc 80", "run profile allows only 80"),
        ("head.yaml", "max_deg: 40", "max_deg: 59", "allows only -58.0 to 58.0"),
        ("head.yaml", "  sign: -1\n", "", "needs a sign"),
        ("head.yaml", "  port:", "  counts_per_revolution: 12000\n  port:", "gives pan 20000"),
        ("head.yaml", "  port:", "  buad: 9600\n  port:", "line .*did you mean 'baud'"),
        ("head.yaml", "type: biclops", "type: triclops", "not one of"),
    ],
)
def test_a_wrong_file_is_explained(stand_in, edit, file, old, new, message):
    emulated = stand_in("biclops")
    edit(emulated.head_file.with_name(file), old, new)
    with pytest.raises(FileError, match=message):
        Rig(emulated)


def test_the_older_layout_in_any_case_with_unknown_keys_is_read(stand_in):
    emulated = stand_in("biclops")
    cfg = emulated.head_file.with_name("biclops.cfg")
    cfg.with_name("axes").write_text(
        cfg.read_text().partition("[/network]")[2].upper(), newline="\r\n"
    )
    cfg.write_text(
        "[network] uniqueID a port COM1 baud 19200 #the rate\n[/network]\nrangeOfMotion 3 counts\n"
        "[controller] [comm] network a protocol Point2Point [/comm] [/controller] file axes"
    )
    rig = Rig(emulated)
    assert rig.home() == ""
    assert rig.line.device.baud == 19200
    assert "line 3: skipped the unknown key 'rangeOfMotion'" in rig.controller.backend.warnings[0]
