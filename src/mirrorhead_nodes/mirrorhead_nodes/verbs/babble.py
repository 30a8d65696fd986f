"""`mirrorhead babble`"""

import math
from typing import TYPE_CHECKING, Any

import click

from mirrorhead_nodes.verbs._graph import run_action, succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host


@click.command()
@with_host
def command(host: "Host") -> None:
    """Move the running head about, to learn what its commands really do.

    It takes about a minute and goes up to 60 degrees to each side. Ctrl-C ends it.
    """
    from mirrorhead_msgs.action import Babble
    from tqdm import tqdm

    with tqdm(desc="Babbling", unit="move", leave=False, disable=None) as bar:

        def show(news: Any) -> None:
            bar.total = news.moves
            bar.update(news.moves_done - bar.n)

        result = succeeded(run_action(host, Babble, "planner/babble", Babble.Goal(), show))
    before, after = math.degrees(result.error_before), math.degrees(result.error_after)
    click.echo(result.message)
    click.echo(f"Pointing error on test moves: {before:.2f} degrees before, {after:.2f} after.")
