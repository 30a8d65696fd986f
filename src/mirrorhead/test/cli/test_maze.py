import json

import pytest
from click.testing import CliRunner
from PIL import Image

from mirrorhead.cli.main import main


def maze(*arguments):
    return CliRunner().invoke(main, ["maze", *map(str, arguments)])


def test_the_default_method_beats_the_papers_on_generated_mazes():
    scores = json.loads(maze("--trials", 40, "--json").stdout)
    paper, default = scores["paper"], scores["default"]
    assert paper["imitation_success"] < 0.3 < 0.95 < default["imitation_success"]
    assert default["path_ratio"] < 1.1
    assert list(default["intent_accuracy"]) == ["25", "50", "75"]
    assert default["intent_accuracy"]["50"] > paper["intent_accuracy"]["50"] + 0.1
    assert default["intent_log_loss"] < 0.75


def test_the_seed_alone_decides_the_scores(tmp_path):
    options = ("--trials", 2, "--json", "--seed")
    drawn = maze(*options, 1, "--picture", tmp_path / "maze.png").stdout
    assert drawn == maze(*options, 1).stdout != maze(*options, 2).stdout
    assert Image.open(tmp_path / "maze.png").width > 1000


def test_a_real_map(data):
    result = maze(data / "maps" / "room-64-64-8.map", "--trials", 2, "--json")
    assert json.loads(result.stdout)["default"]["imitation_success"] > 0.9


def test_the_smallest_map(tmp_path):
    (tmp_path / "line.map").write_text("height 1\nwidth 8\nmap\n........")
    assert "3 trials on a map of 8 connected" in maze(tmp_path / "line.map", "--trials", 3).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.map"], "missing.map: cannot be read"),
        (["--picture", "maze.doc"], "should end in .png"),
        (["a.map", "--size", 9], "--size is for generated mazes"),
    ],
)
def test_bad_arguments_get_a_message(arguments, message):
    result = maze(*arguments)
    assert result.exit_code and message in result.output
