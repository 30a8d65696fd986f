"""`mirrorhead mode`"""

from typing import TYPE_CHECKING

import click

from mirrorhead.attention.settings import MODES
from mirrorhead_nodes.verbs._graph import succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host


@click.command()
@click.argument("mode", type=click.Choice(MODES, case_sensitive=False), required=False)
@with_host
def command(host: "Host", mode: str | None) -> None:
    """Show or set what the running head does.

    \b
    follow   look where the instructor looks
    mirror   move as the instructor's head moves
    perform  follow, and perform each recognised gesture
    linear   follow by the linear transform of Shon et al.
    directed watch, and turn only when asked to
    idle     leave the head alone
    """
    from mirrorhead_msgs.srv import SetMode

    request = SetMode.Request(mode=mode or "")
    click.echo(succeeded(host.call(SetMode, "planner/set_mode", request)).mode)
