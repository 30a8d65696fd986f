"""Simulated studies, which the parts of this benchmark share."""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import yaml

from bench.results import ROOT
from bench.study._truth import TrueLook, true_looks
from mirrorhead_bringup.studies import simulate_study

FOLDER = tempfile.TemporaryDirectory()
SCENES = ("default", "workbench", "shelves")
FIXED_CAMERA = {"mount": "fixed", "position": [0.05, 0.0, 0.28], "rpy_deg": [0, -5, 0]}
DELAYS_S = {"short": 0.25, "medium": 0.5, "long": 1.0}
# The coding was tuned on seeds below this one.
FIRST_SEED = 100


@dataclass(frozen=True)
class Run:
    recording: Path
    person: list[TrueLook]
    robot: list[TrueLook]
    joint_times_s: np.ndarray
    joint_angles: np.ndarray


def runs(mount: str, full: bool) -> list[Run]:
    return [simulated(mount, index) for index in range(6 if full else 2)]


@cache
def simulated(mount: str, index: int, *, brief: bool = False) -> Run:
    """Twelve trials on random targets, with the default calibration, frozen.

    A brief run has a response in every trial, and no time to check back.
    """
    folder, seed = (
        Path(FOLDER.name, f"{mount}{index}{'b' * brief}"),
        FIRST_SEED + index + 50 * (mount == "head"),
    )
    folder.mkdir()
    conditions = {name: {"delay_s": delay_s} for name, delay_s in DELAYS_S.items()}
    if not brief:
        conditions["ignored"] = {"policy": "ignore"}
    study = {
        "seed": seed,
        "duration_s": 2.9 if brief else 4.5,
        "interval_s": 0.2,
        "conditions": conditions,
    }
    study["trials"] = [{"condition": list(conditions), "repeat": 12 // len(conditions)}]
    head = yaml.safe_load((ROOT / "config/heads/gazebo.yaml").read_text())
    if mount == "fixed":
        head["cameras"]["left"] = FIXED_CAMERA
    for name, content in (("study", study), ("head", head)):
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(content))
    stage = simulate_study(
        folder / "study.yaml",
        {"participant": folder.name, "out": str(folder / "recording")},
        scene=ROOT / f"config/scenes/{SCENES[index % len(SCENES)]}.yaml",
        head=folder / "head.yaml",
        seed=seed,
    )
    return Run(
        folder / "recording", *true_looks(stage), *stage.robot_joints.between(0, stage.time_s)
    )
