import csv
import io
from dataclasses import replace

import pytest
from click.testing import CliRunner

from mirrorhead.cli.main import main
from mirrorhead.goals.rnnpb import PAPER
from mirrorhead.goals.training import Backpropagation


def run(*words, code=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def write(path, tracks, goals):
    rows = [
        [f"s{i}", goal, time_s, *state]
        for i, (track, goal) in enumerate(zip(tracks, goals, strict=True))
        for time_s, state in zip(track.times_s, track.states, strict=True)
    ]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["sequence", "goal", "t", "x", "y"], *rows])
    return path


def test_train_add_generate_and_recognize(lessons, draw, tmp_path):
    model, made, plot = tmp_path / "model", tmp_path / "made.csv", tmp_path / "plot.png"
    run("goals", "train", write(tmp_path / "demos.csv", *lessons), "-o", model)
    more = write(tmp_path / "more.csv", [draw("hook")], ["=$hook^$"])
    run("goals", "train", more, "-o", model, "--add")
    run("goals", "generate", model, "--csv", made, "--plot", plot)
    assert plot.read_bytes().startswith(b"\x89PNG")

    goals = ["circle", "eight", "wave", "'=$hook^$"]
    rows = list(csv.DictReader(io.StringIO(run("goals", "recognize", model, made).stdout)))
    assert [(r["sequence"], r["goal"]) for r in rows] == [(a, b) for a in goals for b in goals]
    for row in rows:
        expected = float(row["sequence"] == row["goal"])
        assert float(row["probability"]) == pytest.approx(expected, abs=0.05)
    events = run("goals", "recognize", model, made, "--stream", "--plot", plot).stdout
    assert [row["goal"] for row in csv.DictReader(io.StringIO(events))] == goals

    assert "would be overwritten" in run("goals", "train", made, "-o", made, code=1).output
    assert "not a goals file" in run("goals", "recognize", made, made, code=1).output


def test_reproduce_draws_every_figure(tmp_path, monkeypatch):
    brief = replace(PAPER, trainer=Backpropagation(epochs=100))
    for name in ("PAPER", "LONG_TRAINING"):
        monkeypatch.setattr(f"mirrorhead.cli.papers._stuijt_signals.{name}", brief)
    run("reproduce", "stuijt", "-o", tmp_path, "--seeds", 1)
    assert sorted(p.stem for p in tmp_path.glob("*.png")) == [f"fig{i}" for i in range(3, 10)]
    assert "default: 1 of 1 at RMSE < 0.01" in (tmp_path / "comparison.md").read_text()
