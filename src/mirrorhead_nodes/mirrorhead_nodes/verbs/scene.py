"""`mirrorhead scene`"""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirrorhead.errors import FileError
from mirrorhead_nodes.verbs._graph import succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead.arrays import Floats
    from mirrorhead.attention.scene import Scene
    from mirrorhead.geometry.kinematics import Pose
    from mirrorhead_nodes.hosting import Host

Position = tuple[float, float, float]

USUAL_EYES = (1.0, 0.0, 0.4)
USUAL_CAMERA = (0.0, 0.0, 0.17)
MAX_PAIRS_SHOWN = 50
NEGATIVE_NUMBERS = {"ignore_unknown_options": True}
_position = click.argument("position", type=float, nargs=3, metavar="X Y Z")
_SALIENCY = click.FloatRange(min=0, min_open=True)


@click.group()
def command() -> None:
    """List and edit the targets of the running head. Positions are metres in base_link."""


@command.command("list")
@with_host
def list_targets(host: "Host") -> None:
    """Show the targets and surfaces."""
    _show(_edit(host))


@command.command(context_settings=NEGATIVE_NUMBERS)
@click.argument("name")
@click.argument("position", type=float, nargs=3, required=False, metavar="[X Y Z]")
@click.option("--on", "surface", help="Aim the head at it; it is on this surface, or this high.")
@click.option("--distance", type=click.FloatRange(0.1, 20), help="Aim the head; it is this far.")
@click.option("--saliency", type=_SALIENCY, default=1.0, show_default=True)
@click.option("--scene", "scene_file", type=Path, help="The file to add it to.")
@click.option("--head", "head_file", type=Path, help="The head's file [default: the running one]")
@with_host
def add(
    host: "Host",
    name: str,
    position: Position | None,
    surface: str | None,
    distance: float | None,
    saliency: float,
    scene_file: Path | None,
    head_file: Path | None,
) -> None:
    """Add a target, at X Y Z or where you aim the head with the arrow keys.

    One that you aim at is also saved, by default to the running scene's file.
    """
    from mirrorhead.calibration import targets
    from mirrorhead.files.atomic import check_writable, write_text
    from mirrorhead_nodes.remote_head import file_of

    if [position, surface, distance].count(None) != 2:
        raise click.UsageError("give one of X Y Z, --on and --distance")
    scene = _edit(host)
    trial = scene.add(name, position or (0, 0, 0), saliency).targets[name]
    if not (position or (scene_file := scene_file or file_of(host, "imitation_planner", "scene"))):
        raise click.UsageError("the running scene has no file: name one with --scene")
    if scene_file:  # Whatever can fail does so before the work of aiming.
        check_writable(scene_file)
        targets.scene_text_with(scene_file, name, trial)
    if surface is not None:
        height_m = targets.surface_height(scene.surface_heights, surface)
        position = _rounded(targets.point_on_surface(_aim(host, head_file), height_m))
    elif distance:
        sight = _aim(host, head_file)
        position = _rounded(sight.position + distance * sight.rotation[:, 0])
    assert position
    target = scene.add(name, position, saliency).targets[name]
    if scene_file:
        write_text(scene_file, targets.scene_text_with(scene_file, name, target))
    _edit(host, "add", name, position, saliency)
    kept = f"saved in {scene_file}" if scene_file else "until the planner stops (--scene saves it)"
    click.echo(f"{name} is at {list(position)}, {kept}")


@command.command()
@click.argument("path", type=Path)
@click.option("--head", "head_file", type=Path, help="Also check that this head can aim at each.")
@click.option(
    "--instructor",
    type=click.FloatRange(-20, 20),
    nargs=3,
    metavar="X Y Z",
    help="Where the person's eyes are [default: the file's instructor.position, or 1 0 0.4]",
)
@click.option("--min-angle", type=click.FloatRange(0, 90), default=12.0, show_default=True)
@click.option("-o", "--out", type=Path, default="scene.png", show_default=True, help="The picture.")
def check(
    path: Path,
    head_file: Path | None,
    instructor: Position | None,
    min_angle: float,
    out: Path,
) -> None:
    """Draw a scene file, and name the targets that are too close to tell apart.

    It needs no running head. The exit status is 1 if it finds any.
    """
    import numpy as np

    from mirrorhead.attention.scene import Scene
    from mirrorhead.calibration import targets
    from mirrorhead.calibration.scene_picture import draw_scene
    from mirrorhead.heads.description import HeadDescription

    scene = Scene.load(path)
    if not scene.targets:
        raise FileError(path, "has no targets")
    head = HeadDescription.load(head_file) if head_file else None
    robot = head.kinematics.gaze_pose(0, 0).position if head else np.array(USUAL_CAMERA)
    eyes = np.array(instructor or targets.instructor_position(path) or USUAL_EYES)
    pairs = targets.close_pairs(scene, eyes, robot, math.radians(min_angle))
    unreached = targets.out_of_reach(scene, head) if head else []
    draw_scene(out, scene, eyes, robot, pairs)
    click.echo(f"Wrote {out}. Seen from {eyes.tolist()}:")
    for pair in pairs[:MAX_PAIRS_SHOWN]:
        apart = f"only {math.degrees(pair.angle_rad):.1f} degrees apart"
        click.echo(f"  {pair.first} and {pair.second} are {apart}")
    click.echo(f"  pairs under {min_angle:g} degrees apart: {len(pairs) or 'none'}")
    for name in unreached:
        click.echo(f"{name} is beyond the head's limits")
    sys.exit(1 if pairs or unreached else 0)


@command.command(context_settings=NEGATIVE_NUMBERS)
@click.argument("name")
@_position
@click.option("--saliency", type=_SALIENCY, help="Also change its saliency.")
@with_host
def move(host: "Host", name: str, position: Position, saliency: float | None) -> None:
    """Move a target."""
    _show(_edit(host, "move", name, position, saliency or 0.0))


@command.command()
@click.argument("name")
@with_host
def remove(host: "Host", name: str) -> None:
    """Remove a target."""
    _show(_edit(host, "remove", name))


@command.command()
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@with_host
def save(host: "Host", path: Path, force: bool) -> None:
    """Write the scene to a file, since edits last only while the planner runs."""
    if path.exists() and not force:
        raise click.ClickException(f"{path} exists; --force replaces it, comments and all")
    _edit(host).save(path)
    click.echo(f"Wrote {path}")


def _aim(host: "Host", head_file: Path | None) -> "Pose":
    """Without a terminal, as in a script, the head's present direction counts."""
    from mirrorhead.heads.description import HeadDescription
    from mirrorhead_nodes.jogging import jog
    from mirrorhead_nodes.remote_head import RemoteHead, head_file_of

    head = HeadDescription.load(head_file or head_file_of(host))
    with RemoteHead(host, head) as remote:
        joints = jog(host, remote) if sys.stdin.isatty() else remote.present_joints()
    return head.kinematics.gaze_pose(*joints)


def _rounded(point: "Floats") -> Position:
    x, y, z = (point.round(3) + 0.0).tolist()
    return x, y, z


def _edit(
    host: "Host",
    operation: str = "",
    name: str = "",
    position: Position = (0.0, 0.0, 0.0),
    saliency: float = 0.0,
) -> "Scene":
    from mirrorhead_msgs.msg import SceneTarget
    from mirrorhead_msgs.srv import EditScene

    from mirrorhead_nodes.messages.attention import point_message, scene_from_message

    target = SceneTarget(name=name, position=point_message(position), saliency=saliency)
    request = EditScene.Request(operation=operation, target=target)
    return scene_from_message(succeeded(host.call(EditScene, "planner/edit_scene", request)).scene)


def _show(scene: "Scene") -> None:
    width = max(map(len, ["target", *scene.targets]))
    click.echo(f"{'target':<{width}}  {'x':>7} {'y':>7} {'z':>7}  saliency")
    for name, target in scene.targets.items():
        position = " ".join(f"{metres:7.3f}" for metres in target.position)
        click.echo(f"{name:<{width}}  {position}  {target.saliency:8g}")
    for name, height in scene.surface_heights.items():
        click.echo(f"surface {name} at z = {height:.3f}")
