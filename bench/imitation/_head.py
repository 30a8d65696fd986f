"""What the parts that run in Gazebo share."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from bench.results import ROOT
from mirrorhead_sim.stage import Stage, Steps
from mirrorhead_sim.trials import Trial, gaze_trial

SCENES = ROOT / "config" / "scenes"
# Nothing was tuned on seeds from here up.
FIRST_SEED = 100


def play_trials(stage: Stage, count: int) -> Steps[list[Trial]]:
    trials = []
    for _ in range(count):
        trials.append((yield from gaze_trial(stage)))
    return trials


@contextmanager
def variant(path: Path, section: str, **values: object) -> Iterator[Path]:
    """A copy of a YAML file in which one section has other values."""
    content = yaml.safe_load(path.read_text())
    content[section] |= values
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_text(yaml.safe_dump(content, sort_keys=False))
        yield copy
