"""The worked example of docs/studies.md in Gazebo, with one target in place of four."""

import csv
import re
import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.gazebo


def test_the_worked_example_runs_from_the_study_file_to_a_plot(config, tmp_path):
    page = (config.parent / "docs/studies.md").read_text()
    study, commands, analysis = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:3]
    assert study in (config / "studies/delay.yaml").read_text()
    short = tmp_path / "config/studies/delay.yaml"
    short.parent.mkdir(parents=True)
    short.write_text(re.sub(r"target: .*", "target: lamp", study))
    for command in commands.splitlines():
        subprocess.run(shlex.split(command.removeprefix("./run ")), cwd=tmp_path, check=True)

    export = tmp_path / "recordings/P01_export"
    with (export / "trials.csv").open() as file:
        trials = {row["condition"]: row for row in csv.DictReader(file)}
    assert set(trials) == {"prompt", "late"}
    for trial in trials.values():
        assert (trial["outcome"], trial["person_target"], trial["robot_target"]) == (
            "completed",
            "lamp",
            "lamp",
        )
    assert float(trials["late"]["latency_s"]) > 1.0
    assert (export / "conditions.png").stat().st_size > 5000
    printed = subprocess.check_output([sys.executable, "-c", analysis], cwd=tmp_path, text=True)
    assert printed.split()[::2] == ["prompt", "late"]
