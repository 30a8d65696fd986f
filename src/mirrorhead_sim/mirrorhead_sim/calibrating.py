"""Plays a user who runs `mirrorhead calibrate camera` and holds the board."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from mirrorhead.errors import MirrorheadError
from mirrorhead_sim.stage import Stage, Steps
from mirrorhead_sim.world import BOARD, BOARD_JOINTS

BOARD_AT = (0.55, 0.0, 0.17)
PATIENCE_S = 200.0
PAUSE_S = 0.7
# Ranges of the board's swing and dip, in degrees: usually, and when asked for an edge.
USUAL_REACH = (-25, 12), (-15, 8)
EDGE_REACH = {
    "left": ((8, 28), (-8, 0)),
    "right": ((-36, -16), (-8, 0)),
    "top": ((-10, 0), (-26, -14)),
    "bottom": ((-10, 0), (4, 16)),
}
COMMAND = [sys.executable, "-c", "from mirrorhead.cli.main import main; main()"]


def write_board_scene(folder: Path) -> Path:
    path = folder / "board_scene.yaml"
    path.write_text(f"targets:\n  {BOARD}: {{position: {list(BOARD_AT)}}}\n", encoding="utf-8")
    return path


def calibrate_camera(stage: Stage) -> Steps[str]:
    """A script for the scene of `write_board_scene`. Returns what the command printed."""
    fixed = not stage.kinematics.camera_on_head
    arguments = ["calibrate", "camera", *["--board-at", *map(str, BOARD_AT)] * fixed]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(
            [*COMMAND, *arguments], stdin=subprocess.PIPE, stdout=log, stderr=log
        ) as command,
    ):
        try:
            if fixed:
                yield from _wave_and_stand(stage, command, Path(log.name))
            yield from stage.until(lambda: command.poll() is not None, PATIENCE_S)
        finally:
            command.kill()
        output = Path(log.name).read_text(encoding="utf-8")
    if command.returncode:
        raise MirrorheadError(f"the calibration failed:\n{output}")
    return output


def _wave_and_stand(stage: Stage, command: subprocess.Popen[bytes], log: Path) -> Steps[None]:
    simulator: Any = stage.node
    move_board = simulator.link.joint_mover(BOARD_JOINTS)
    deadline_s = stage.time_s + PATIENCE_S
    while b"press Enter" not in log.read_bytes():
        if command.poll() is not None or stage.time_s > deadline_s:
            return
        request = log.read_text(encoding="utf-8").strip().rpartition("\n")[2]
        reach = next((r for side, r in EDGE_REACH.items() if side in request), USUAL_REACH)
        move_board(np.radians(stage.rng.uniform(*np.transpose([*reach, (-35, 35), (-30, 30)]))))
        yield from stage.wait(PAUSE_S)
    move_board(np.zeros(4))
    yield from stage.wait(2 * PAUSE_S)
    assert command.stdin
    command.stdin.write(b"\n")
    command.stdin.close()
