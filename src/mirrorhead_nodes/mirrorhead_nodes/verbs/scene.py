"""`mirrorhead scene`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirrorhead_nodes.verbs._graph import succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead.attention.scene import Scene
    from mirrorhead_nodes.hosting import Host

Position = tuple[float, float, float]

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
@_position
@click.option("--saliency", type=_SALIENCY, default=1.0, show_default=True)
@with_host
def add(host: "Host", name: str, position: Position, saliency: float) -> None:
    """Add a target."""
    _show(_edit(host, "add", name, position, saliency))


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
