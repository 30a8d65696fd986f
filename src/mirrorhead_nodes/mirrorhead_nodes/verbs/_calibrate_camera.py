"""`mirrorhead calibrate board` and `mirrorhead calibrate camera`"""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead_nodes.verbs._graph import with_host

if TYPE_CHECKING:
    from mirrorhead.arrays import Floats
    from mirrorhead.calibration.result import CameraCalibration
    from mirrorhead.geometry.kinematics import Pose
    from mirrorhead.heads.description import CameraMount, HeadDescription
    from mirrorhead_nodes.board_watcher import BoardWatcher
    from mirrorhead_nodes.hosting import Host

NO_PROGRESS_S = 120.0


@click.command()
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path), default="board.pdf")
@click.option("--paper", type=click.Choice(["a4", "letter"], case_sensitive=False), default="a4")
def board(path: Path, paper: str) -> None:
    """Write the board for `calibrate camera`, to print: a .pdf, .svg or .png file."""
    from mirrorhead.calibration.board import write_board

    write_board(path, paper)
    click.echo(f"Wrote {path}. Print it at 100%, and glue it to something flat.")


@click.command()
@click.option(
    "--head", "head_file", type=Path, help="The file to update [default: the running one]"
)
@click.option("--side", type=click.Choice(["left", "right"]), default="left", show_default=True)
@click.option("--square-mm", type=click.FloatRange(5, 200), help="If it is not 24 on your print.")
@click.option(
    "--board-at",
    type=click.FloatRange(-20, 20),
    nargs=3,
    metavar="X Y Z",
    help="For a fixed camera: where the pattern's centre will stand, in metres in base_link.",
)
@click.option("--flat", is_flag=True, help="It will lie there, with TOP away from the robot.")
@click.option("--compressed", is_flag=True, help="Read image_raw/compressed.")
@click.option("--dry-run", is_flag=True, help="Show the result and write nothing.")
@with_host
def camera(
    host: "Host",
    head_file: Path | None,
    side: str,
    square_mm: float | None,
    board_at: tuple[float, float, float] | None,
    flat: bool,
    compressed: bool,
    dry_run: bool,
) -> None:
    """Measure the running camera's lens and pose, and write them to the head's file.

    A camera on the head: stand the board 0.5 to 0.7 m in front of it. THE HEAD MOVES.

    A fixed camera: show it the board as asked, and then stand that at --board-at.
    """
    import numpy as np

    from mirrorhead.calibration.board import SQUARE_MM, corner_points
    from mirrorhead.files.atomic import check_writable
    from mirrorhead.geometry.kinematics import Pose
    from mirrorhead.geometry.rotations import rotation_from_angles
    from mirrorhead.heads.description import HeadDescription
    from mirrorhead_nodes.board_watcher import BoardWatcher
    from mirrorhead_nodes.remote_head import head_file_of

    head_file = head_file or head_file_of(host)
    head = HeadDescription.load(head_file)
    if (mount := getattr(head.cameras, side)) is None:
        raise FileError(head_file, f"has no {side} camera")
    if (mount.mount == "fixed") != bool(board_at):
        raise click.UsageError(
            f"a fixed camera needs --board-at, and no other does; {head_file} has "
            f"`mount: {mount.mount}`"
        )
    if not dry_run:
        check_writable(head_file)
    points = corner_points(square_mm or SQUARE_MM)
    watcher = BoardWatcher(host, side, compressed=compressed)
    if board_at:
        place = Pose(np.array(board_at), rotation_from_angles(0, math.pi / 2 * flat))
        found = _fixed(watcher, mount, points, place, flat)
    else:
        found = _on_head(host, watcher, head, mount, points)
    _show(found, mount)
    if not dry_run:
        _, lens_file, *copies = found.save(head_file, side)
        click.echo(f"Wrote {lens_file} and updated {head_file}; the old one is {copies[0].name}.")
        click.echo("Restart Mirrorhead to use them.")


def _on_head(
    host: "Host",
    watcher: "BoardWatcher",
    head: "HeadDescription",
    mount: "CameraMount",
    points: "Floats",
) -> "CameraCalibration":
    from mirrorhead.calibration.head_fit import View
    from mirrorhead.calibration.sweep import calibrate_on_head
    from mirrorhead_nodes.remote_head import RemoteHead

    def look(wanted: "Floats") -> View | None:
        joints = remote.go(wanted)
        corners = watcher.still_corners(tries=6)
        pan, tilt = map(math.degrees, joints)
        click.echo(f"pan {pan:6.1f}, tilt {tilt:6.1f}: {'no ' * (corners is None)}board", err=True)
        return None if corners is None else View(joints, corners)

    with RemoteHead(host, head) as remote:
        return calibrate_on_head(look, head, mount, watcher.size, points)


def _fixed(
    watcher: "BoardWatcher", mount: "CameraMount", points: "Floats", place: "Pose", flat: bool
) -> "CameraCalibration":
    from mirrorhead.calibration.fixed import LensViews

    lens = LensViews(watcher.size, points)
    click.echo("Hold the board about 0.5 m from the camera, and pause in each pose.", err=True)
    progress_s = time.monotonic()
    while lens.wanted:
        corners = watcher.still_corners(tries=10)
        if corners is not None and lens.offer(corners):
            click.echo(f"view {len(lens.views)}: {lens.wanted or 'that is enough'}", err=True)
            progress_s = time.monotonic()
        elif time.monotonic() > progress_s + NO_PROGRESS_S:
            raise MirrorheadError(f"no new view of the whole board came in {NO_PROGRESS_S:g} s")
    how = "flat, with TOP towards +x" if flat else "upright, facing along -x"
    request = f"Put the pattern's centre at {place.position.tolist()}, {how}, and press Enter"
    while True:
        click.prompt(request, default="", show_default=False, prompt_suffix=".\n", err=True)
        try:
            if (corners := watcher.still_corners(tries=10)) is None:
                raise MirrorheadError("the camera does not see the whole board there")
            found = lens.place(corners, place, mount.pose)
            break
        except MirrorheadError as error:  # The views of the lens took work, so they are kept.
            click.echo(f"Not yet: {error}", err=True)
    found.check_sharpness()
    return found


def _show(found: "CameraCalibration", before: "CameraMount") -> None:
    lens = found.lens
    click.echo(f"{found.views} views of {lens.width}x{lens.height} fit to {found.error_px:.2f} px")
    if before.mount == "head":
        click.echo(f"the joints agree to {math.degrees(found.joint_error_rad):.2f} degrees")
    for key, value in found.settings.items():
        click.echo(f"{key}: {value}  # was {before.model_dump(mode='json')[key]}")
