"""Turns a scene and a head description into a Gazebo world. No user's text enters the SDF."""

import colorsys
import math
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from mirrorhead.calibration.board import PAPERS_MM, write_board
from mirrorhead.geometry.rotations import rotation_from_angles
from mirrorhead.heads.description import CameraMount, HeadDescription
from mirrorhead_sim import topics
from mirrorhead_sim.head_mesh import EYE_SPACING_M, write_meshes
from mirrorhead_sim.instructor import EYES_FROM_NECK_M, JOINTS, Instructor
from mirrorhead_sim.scene import SimulatedScene

STEP_S = 0.01
IMAGE_SIZE = (640, 480)
OVERVIEW_SIZE = (480, 360)
OVERVIEW_HZ = 5
BICLOPS_HARD_LIMITS_RAD = {"pan": (-math.pi, math.pi), "tilt": (-math.pi / 3, math.pi / 3)}
HUES = {"red": 0.0, "orange": 0.07, "yellow": 0.14, "duck": 0.14, "green": 0.33, "blue": 0.62}
SHAPES = {"cube": "box", "box": "box", "book": "box", "cup": "cylinder", "mug": "cylinder"}
# A target of this name is the calibration board. A script can swing it round the head and slant it.
BOARD = "chessboard"
BOARD_JOINTS = ("board_swing", "board_dip", "board_yaw", "board_pitch")


def target_colour(name: str, index: int) -> tuple[float, float, float]:
    """The colour that a target's name suggests, or one that its neighbours are unlikely to have."""
    hue = next((hue for word, hue in HUES.items() if word in name.lower()), index * 0.618 % 1)
    return colorsys.hsv_to_rgb(hue, 0.9, 0.85)


def overview_camera(scene: SimulatedScene) -> CameraMount:
    """Over the robot's right shoulder, far enough back to show everything."""
    places = [(0, 0, 0), scene.instructor.position, *(t.position for t in scene.targets.values())]
    centre = (np.min(places, axis=0) + np.max(places, axis=0)) / 2
    distance_m = 0.35 + 1.7 * np.linalg.norm(places - centre, axis=1).max()
    forward = rotation_from_angles(math.radians(28), math.radians(24))[:, 0]
    position = tuple(np.clip(centre - distance_m * forward, -20, 20))
    return CameraMount(mount="fixed", position=position, rpy_deg=(0, 24, 28), hfov_deg=60)


def write_world(
    folder: Path, scene: SimulatedScene, head: HeadDescription, instructor: Instructor
) -> Path:
    """Write the world and its meshes into ``folder``, and return the SDF file."""
    write_meshes(folder, scene.instructor.skin_rgb)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    text = templates.get_template("world.sdf.j2").render(
        folder=folder,
        head=head,
        topics=topics,
        radians=math.radians,
        step_s=STEP_S,
        image_size=IMAGE_SIZE,
        hard_limits=BICLOPS_HARD_LIMITS_RAD,
        overview=overview_camera(scene),
        overview_size=OVERVIEW_SIZE,
        overview_hz=OVERVIEW_HZ,
        table=_table(scene),
        targets=[_target(scene, name, i) for i, name in enumerate(scene.targets) if name != BOARD],
        board=_write_board(folder, scene),
        neck=instructor.neck,
        eyes=tuple(EYES_FROM_NECK_M),
        eye_spacing=EYE_SPACING_M,
        instructor_joints=JOINTS,
    )
    path = folder / "world.sdf"
    path.write_text(text, encoding="utf-8")
    return path


def _write_board(folder: Path, scene: SimulatedScene) -> tuple[float, float, float] | None:
    """The printable page on an A4 sheet that faces along -x. Returns its place, if it has one."""
    if BOARD not in scene.targets:
        return None
    write_board(folder / "board.png")
    width, height = np.array(PAPERS_MM["a4"]) / 1000
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    lines = [f"v 0 {(0.5 - u) * width} {(v - 0.5) * height}\nvt {u} {v}" for u, v in corners]
    lines += ["vn -1 0 0", "f 1/1/1 2/2/1 3/3/1", "f 1/1/1 3/3/1 4/4/1", ""]
    (folder / "board.obj").write_text("\n".join(lines), encoding="utf-8")
    return scene.targets[BOARD].position


def _table(scene: SimulatedScene) -> dict[str, Any]:
    places = np.array([(0.0, 0.0), *(target.position[:2] for target in scene.targets.values())])
    low, high = places.min(axis=0) - 0.15, places.max(axis=0) + 0.15
    high[0] = scene.instructor.position[0] - 0.1
    return {
        "centre": (*(low + high) / 2, scene.table_height_m - 0.015),
        "size": (*high - low, 0.03),
    }


def _target(scene: SimulatedScene, name: str, index: int) -> dict[str, Any]:
    position = scene.targets[name].position
    return {
        "position": position,
        "shape": next((shape for word, shape in SHAPES.items() if word in name.lower()), "sphere"),
        "colour": target_colour(name, index),
        "stand": position[2] - 0.035 - scene.table_height_m,
    }
