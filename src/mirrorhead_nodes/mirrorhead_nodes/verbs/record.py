"""`mirrorhead record`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirrorhead_nodes.verbs._graph import with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host
    from mirrorhead_nodes.study.recorder import Recorder

images_option = click.option("--images", is_flag=True, help="Also record the camera's images.")


@click.command()
@click.argument("out", type=Path)
@click.option("--participant", default="", help="A code to write into the recording.")
@images_option
@with_host
def command(host: "Host", out: Path, participant: str, images: bool) -> None:
    """Record the running stack into the new folder OUT, until Ctrl-C."""
    from mirrorhead_nodes.study.recorder import Recorder

    run_to_its_end(
        host, host.add(Recorder, {"out": str(out), "participant": participant, "images": images})
    )


def run_to_its_end(host: "Host", node: "Recorder") -> None:
    """Ctrl-C lets the node close its file and put back what it has changed."""
    from mirrorhead_nodes.hosting import stop_requests

    node.report, node.failures = click.echo, []
    with stop_requests() as stop:
        host.spin_until(lambda: stop or node.finished)
        node.stopping = True
        host.spin_until(lambda: node.finished)
    if node.failures:
        raise node.failures[0]
    click.echo(f"Wrote {node.out}" if node.tape else "Nothing was recorded")
