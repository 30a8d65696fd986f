import subprocess
import sys

import pytest
from click.testing import CliRunner

from mirrorhead.attention.preferences import Preferences
from mirrorhead.cli.main import main
from mirrorhead.files.stored import head_folder, instructor_folder, storage_folder
from mirrorhead.heads.safety import StopLatch


def memory(*arguments, **options):
    return CliRunner().invoke(main, ["memory", *arguments], **options)


def looks(desk):
    desk.planner.refresh_memory()
    return set(desk.planner.instructor.preferences.value.looks)


@pytest.fixture
def ada(desk):
    desk.person.name = "Ada"
    desk.trial("lamp")
    return desk


def test_a_habit_decides_a_look_between_two_targets(make_desk):
    for favourite in ("green_cube", "toy_duck"):
        desk = make_desk(sway_deg=0)
        for _ in range(30):
            desk.planner.instructor.count_look_at(favourite)
        desk.planner.set_scene(desk.scene.remove("red_cup").remove("blue_ball"))
        desk.run(2)
        desk.look((0.4, 0.0, 0.04), aim_sd_deg=0)
        desk.run(1.5)
        probabilities = desk.planner.belief.probabilities
        assert max(("green_cube", "toy_duck"), key=probabilities.get) == favourite


def test_preferences_survive_a_restart_and_stay_with_their_person(ada, make_desk):
    desk = make_desk()
    for name, known in [("Ada", {"lamp"}), ("Bo", set()), ("", set()), ("Ada", {"lamp"})]:
        desk.person.name = name
        desk.run(0.1)
        assert looks(desk) == known


def test_a_person_without_a_name_is_not_stored_and_is_forgotten(desk):
    desk.trial("lamp")
    desk.run(2)
    assert looks(desk) == {"lamp"}
    desk.person.present = False
    desk.run(16)
    desk.person.present = True
    desk.run(2)
    assert looks(desk) == set()
    assert list(storage_folder().iterdir()) == []


def test_freeze_and_reset_reach_a_running_planner(ada):
    assert memory("freeze", "--instructor", "Ada").exit_code == 0
    assert ada.trial("clock") == "clock"
    assert looks(ada) == {"lamp"}
    assert "instructor Ada (frozen)" in memory("list").output
    assert "is frozen" in memory("reset", "--instructor", "Ada", "--yes").output

    memory("unfreeze", "--instructor", "Ada")
    assert memory("reset", "--instructor", "Ada", input="n\n").exit_code == 1
    assert "lamp 100%" in memory("list").output
    memory("reset", "--instructor", "Ada", input="y\n")
    ada.trial("red_cup")
    assert looks(ada) == {"red_cup"}


def test_delete_leaves_no_trace_of_a_person(ada):
    (instructor_folder("Ada") / ".123.partial.json").write_text("{")
    assert "known: Ada" in memory("delete", "--instructor", "ada", "-y").output
    assert memory("delete", "--instructor", "Ada", "-y").exit_code == 0
    assert not instructor_folder("Ada").exists()
    assert "Nothing is stored" in memory("list").output


@pytest.mark.parametrize("verb", ["reset", "delete"])
def test_forgetting_never_lifts_a_latched_stop(verb):
    latch = StopLatch("desk", stored=True)
    latch.is_set = True
    latch.store()
    Preferences().save(head_folder("desk") / "anything.json")
    assert memory(verb, "--head", "desk", "-y").exit_code == 0
    assert not (head_folder("desk") / "anything.json").exists()
    assert StopLatch("desk", stored=True).is_set


@pytest.mark.parametrize(
    "arguments", [[], ["--head", "../x"], ["--head", "a", "--instructor", "b"]]
)
def test_needs_one_plain_name(arguments):
    assert memory("freeze", *arguments).exit_code in (1, 2)
    assert list(storage_folder().iterdir()) == []


def test_a_damaged_file_is_reported_and_left_alone(ada):
    path = instructor_folder("Ada") / "preferences.json"
    path.write_text("{ broken")
    assert ada.trial("clock") == "clock"
    assert "is damaged" in ada.planner.refresh_memory()[0]
    assert "is damaged" in memory("list").output
    assert path.read_text() == "{ broken"


def test_a_kill_during_a_save_leaves_the_old_file(ada):
    path = instructor_folder("Ada") / "preferences.json"
    script = (
        "import os, pathlib, sys; from mirrorhead.attention.preferences import Preferences;"
        "os.fsync = lambda _: os.kill(os.getpid(), 9);"
        "Preferences().save(pathlib.Path(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == -9
    assert Preferences.load(path).looks == {"lamp": 1}
