"""`mirrorhead instructor`"""

from typing import TYPE_CHECKING

import click

from mirrorhead_nodes.verbs._graph import succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host


@click.command()
@click.argument("name")
@click.option("--face", type=click.IntRange(1, 2**32 - 1), help="The id of their face in the view.")
@with_host
def command(host: "Host", name: str, face: int | None) -> None:
    """Say who the instructor is, so that what was learned about them is used and kept.

    With an empty NAME (""), a new person starts afresh and nothing is stored.
    """
    from mirrorhead_msgs.srv import SetInstructor

    request = SetInstructor.Request(name=name, face=face or 0)
    succeeded(host.call(SetInstructor, "head_pose_estimator/set_instructor", request))
    click.echo(f"The instructor is {name or 'a person without a name'}.")
