"""`mirrorhead watch`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirrorhead_nodes.verbs._graph import with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host


@click.command()
@click.option("--head", type=Path, help="The head's file, if the graph runs on another machine.")
@click.option("--compressed", is_flag=True, help="Read image_raw/compressed, as over a network.")
@click.option("--mirrored", is_flag=True, help="Show the camera as a mirror would.")
@with_host
def command(host: "Host", head: Path | None, compressed: bool, mirrored: bool) -> None:
    """Open a window on the running graph. Closing it leaves the graph running."""
    from mirrorhead_nodes.hosting import stop_requests
    from mirrorhead_nodes.window import Window

    transport = "compressed" if compressed else "raw"
    parameters = {"head": str(head or ""), "mirrored": mirrored, "image_transport": transport}
    with stop_requests() as stop:
        window = host.add(Window, parameters, {"__node": f"window_{os.getpid()}"})
        host.spin_until(lambda: stop or window.finished)
