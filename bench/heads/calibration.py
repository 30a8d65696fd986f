"""Gaze following in Gazebo before and after `mirrorhead calibrate camera`.

The head's file starts 20% wrong in focal length and 5 degrees wrong in the mount. The real
command finds the printable board in Gazebo's images, and is told nothing of the true camera.
"""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from bench.results import Result, at_least
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.camera_file import CameraFile
from mirrorhead.heads.description import HeadDescription
from mirrorhead_bringup import graph
from mirrorhead_bringup.running import run_simulation
from mirrorhead_sim.calibrating import calibrate_camera, write_board_scene
from mirrorhead_sim.trials import gaze_trial, summarize

SEED = 100
TRUE_HFOV_DEG = 78.0
TOLD_HFOV_DEG = math.degrees(2 * math.atan(math.tan(math.radians(TRUE_HFOV_DEG / 2)) / 1.2))
# The told mount, and the true one, which is turned 5 degrees and shifted 2 cm from it.
MOUNTS = {
    "head": (
        {"position": [0.0, 0.0, 0.048], "rpy_deg": [0, 0, 0]},
        {"position": [0.016, 0.012, 0.048], "rpy_deg": [0, 3, 4]},
    ),
    "fixed": (
        {"position": [0.0, -0.13, 0.2], "rpy_deg": [0, 0, 0]},
        {"position": [0.016, -0.118, 0.2], "rpy_deg": [0, -3, 4]},
    ),
}


def measure(full: bool) -> Iterator[Result]:
    for mount in MOUNTS:
        with tempfile.TemporaryDirectory() as folder:
            yield from measure_mount(Path(folder), mount, trials=30 if full else 10, before=full)


def measure_mount(folder: Path, mount: str, *, trials: int, before: bool) -> Iterator[Result]:
    told_mount, true_mount = MOUNTS[mount]
    told = _write_head(folder / "told.yaml", mount=mount, hfov_deg=TOLD_HFOV_DEG, **told_mount)
    true = _write_head(folder / "true.yaml", mount=mount, hfov_deg=TRUE_HFOV_DEG, **true_mount)
    name = "camera on the head" if mount == "head" else "fixed camera"
    if before:
        scores = _follow(told, true, trials)
        yield Result(f"{name}, uncalibrated: targets right", scores["right_share"])
        yield Result(f"{name}, uncalibrated: pointing error, deg", _pointing(scores))

    scene = write_board_scene(folder)
    run_simulation(calibrate_camera, scene=scene, head=told, true_head=true)
    found, truth = (HeadDescription.load(path).cameras.left for path in (told, true))
    lens = CameraFile.load(folder / found.camera_info).lens
    true_focal = CameraModel.from_fov(lens.width, lens.height, math.radians(TRUE_HFOV_DEG)).fx
    turn = Rotation.from_matrix(found.pose.rotation.T @ truth.pose.rotation)
    shift_m = np.linalg.norm(found.pose.position - truth.pose.position)
    yield Result(f"{name}: error of the focal length, %", 100 * abs(lens.fx / true_focal - 1))
    yield Result(f"{name}: error of the mount's rotation, deg", math.degrees(turn.magnitude()))
    yield Result(f"{name}: error of the mount's position, mm", 1000 * shift_m)

    scores = _follow(told, true, trials)
    yield at_least(f"{name}, calibrated: targets right, of {trials}", scores["right_share"], 0.9)
    yield Result(f"{name}, calibrated: pointing error, deg", _pointing(scores))


def _write_head(path: Path, **camera: object) -> Path:
    head = yaml.safe_load(graph.GAZEBO_HEAD.read_text(encoding="utf-8"))
    path.write_text(yaml.safe_dump(head | {"cameras": {"left": camera}}), encoding="utf-8")
    return path


def _follow(told: Path, true: Path, count: int) -> dict:
    def script(stage):
        trials = []
        for _ in range(count):
            trials.append((yield from gaze_trial(stage)))
        return summarize(trials)

    return run_simulation(script, head=told, true_head=true, seed=SEED)


def _pointing(scores: dict) -> float:
    return scores["mean_pointing_error_deg"] or math.nan
