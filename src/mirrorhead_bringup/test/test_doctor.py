import subprocess

import pytest
from scenarios import Desk

from mirrorhead.files.stored import instructor_folder


def doctor(*options):
    result = subprocess.run(["mirrorhead", "doctor", *options], capture_output=True, text=True)
    assert "Traceback" not in result.stderr
    rows = [line.split(maxsplit=2) for line in result.stdout.splitlines()]
    return result.returncode, {name: (verdict, detail) for name, verdict, detail in rows}


@pytest.mark.gazebo
def test_a_healthy_desk(tmp_path, cleanup):
    desk = Desk(tmp_path, cleanup)
    before_deg = desk.pan_deg
    status, checks = doctor("--head", desk.head, "--camera", desk.clip)
    assert [verdict for verdict, _ in checks.values()] == ["ok"] * 6
    assert status == 0
    assert not desk.has_torque
    assert desk.pan_deg == pytest.approx(before_deg, abs=0.2)


def test_each_fault_is_named_and_the_rest_is_still_checked(tmp_path, config):
    head = tmp_path / "head.yaml"
    usual = (config / "heads" / "dynamixel.yaml").read_text()
    head.write_text(usual.replace("/dev/ttyUSB0", str(tmp_path / "port")))
    instructor_folder("A").mkdir(parents=True)
    (instructor_folder("A") / "preferences.json").write_text("{}")
    status, checks = doctor("--head", head, "--camera", tmp_path / "clip.mp4", "--no-gazebo")
    failed = {name: detail for name, (verdict, detail) in checks.items() if verdict == "FAILED"}
    assert status == 1 and list(failed) == ["storage", "camera", "head"]
    assert "preferences.json" in failed["storage"] and "plugged in" in failed["head"]
    assert checks["DDS"][0] == "ok"
