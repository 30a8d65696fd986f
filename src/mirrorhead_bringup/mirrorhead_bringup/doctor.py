"""`mirrorhead doctor`: tries each part that the stack needs, and says what is wrong."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from mirrorhead.errors import MirrorheadError


@click.command()
@click.option("--head", type=Path, help="A head's file. Its link is tried; nothing moves.")
@click.option("--camera", help="A device or a video file. Default: /dev/video0, if there is one.")
@click.option("--gazebo/--no-gazebo", default=True, help="Start Gazebo, which takes some seconds.")
def command(head: Path | None, camera: str | None, gazebo: bool) -> None:
    """Check the models, stored files, camera, head, DDS and Gazebo."""
    from mirrorhead_bringup import health

    camera = camera or next((name for name in ["/dev/video0"] if Path(name).exists()), None)
    checks: dict[str, Callable[[], str] | str] = {
        "models": health.check_models,
        "storage": health.check_storage,
        "camera": partial(health.check_camera, camera)
        if camera
        else "none found; name one with --camera",
        "head": partial(health.check_head, head) if head else "name its file with --head",
        "DDS": health.check_dds,
        "Gazebo": health.check_gazebo if gazebo else "--no-gazebo",
    }
    failed = False
    for name, check in checks.items():
        try:
            verdict, detail = ("skipped", check) if isinstance(check, str) else ("ok", check())
        except MirrorheadError as error:
            verdict, detail, failed = "FAILED", str(error), True
        click.echo(f"{name:<9}{verdict:<9}{detail}")
    sys.exit(failed)
