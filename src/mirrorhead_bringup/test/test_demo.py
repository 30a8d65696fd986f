"""`mirrorhead demo` as a user runs it, in real Gazebo."""

import json
import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from mirrorhead_bringup import graph

pytestmark = pytest.mark.gazebo

HOSTILE_NAME = "</script><b>$\\x$ & co"


def run_demo(*arguments):
    return subprocess.run(["mirrorhead", "demo", *arguments], capture_output=True, text=True)


@contextmanager
def running_demo(folder):
    """Yield the demo and its descendants once Gazebo runs; then require that none is left."""
    command = ["mirrorhead", "demo", "--out", folder]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as demo:
        try:
            assert any("looks for the instructor" in line for line in demo.stdout)
            family = demo.children(recursive=True)
            yield demo, family
            _, alive = psutil.wait_procs(family, timeout=5)
            assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
        finally:
            if demo.poll() is None:
                demo.kill()


def test_the_report_is_complete_and_keeps_names_as_text(tmp_path):
    scene = tmp_path / "my scene.yaml"
    scene.write_text(json.dumps({"targets": {HOSTILE_NAME: {"position": [0.5, 0.4, 0.04]}}}))
    result = run_demo("--scene", scene, "--trials", "2", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    trials = json.loads((tmp_path / "report.json").read_text())["trials"]
    assert [trial["target"] for trial in trials] == [HOSTILE_NAME] * 2
    assert set(trials[0]) >= {"chosen", "gaze_error_deg", "pointing_error_deg", "lag_s"}
    assert HOSTILE_NAME in [trial["chosen"] for trial in trials]
    page = (tmp_path / "report.html").read_text()
    assert page.count("data:image/jpeg") > 20
    assert "<b>" not in page and 'src="http' not in page


def test_sockets_stay_on_loopback_and_ctrl_c_leaves_nothing(tmp_path):
    with running_demo(tmp_path) as (demo, family):
        sockets = [s for process in (demo, *family) for s in process.net_connections("inet")]
        # Gazebo's discovery binds these two ports on every address, but joins on loopback only.
        exposed = [s for s in sockets if s.laddr.port not in (10317, 10318)]
        assert len(exposed) > 4
        assert {s.laddr.ip for s in exposed} == {"127.0.0.1"}
        demo.send_signal(signal.SIGINT)
        assert demo.wait(30) != 0
        assert "Traceback" not in demo.stderr.read()


def test_a_killed_demo_takes_gazebo_with_it(tmp_path):
    with running_demo(tmp_path) as (demo, family):
        assert family
        demo.kill()


def test_a_crashed_gazebo_is_reported(tmp_path):
    with running_demo(tmp_path) as (demo, family):
        max(family, key=lambda process: process.memory_info().rss).kill()
        assert demo.wait(30) == 1
        errors = demo.stderr.read()
        assert "Gazebo's server ended" in errors and "Traceback" not in errors


def test_a_bad_scene_is_refused_before_gazebo_starts(tmp_path):
    (tmp_path / "scene.yaml").write_text("targets:\n  cup: {position: [1, 2]}\n")
    result = run_demo("--scene", tmp_path / "scene.yaml", "--out", tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "scene.yaml, line 2: targets.cup.position" in result.stderr


def test_a_real_head_is_never_driven_by_a_simulation(tmp_path):
    head = tmp_path / "head.yaml"
    head.write_text(graph.GAZEBO_HEAD.read_text().replace("type: gazebo", "type: biclops"))
    result = run_demo("--head", head, "--out", tmp_path)
    assert result.returncode == 1
    assert "a simulation needs `gazebo`" in result.stderr
