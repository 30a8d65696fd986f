"""`mirrorhead look`"""

from typing import TYPE_CHECKING

import click

from mirrorhead_nodes.verbs._graph import succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("target")
@click.argument("point", type=float, nargs=3, required=False, metavar="[X Y Z]")
@click.option(
    "--dwell", type=click.FloatRange(0), default=2.0, show_default=True, help="Seconds, or inf."
)
@with_host
def command(
    host: "Host", target: str, point: tuple[float, float, float] | None, dwell: float
) -> None:
    """Make the running head look at a target, dwell there and check back.

    TARGET is a name in the scene, `elsewhere X Y Z`, or `robot` to check back now.
    """
    from mirrorhead_msgs.srv import DirectLook

    from mirrorhead.attention.scene_file import ELSEWHERE
    from mirrorhead_nodes.messages.attention import point_message

    if (target == ELSEWHERE) != bool(point):
        raise click.UsageError(f"X Y Z go with `{ELSEWHERE}`, and only with it")
    place = point_message(point or (0.0, 0.0, 0.0))
    request = DirectLook.Request(target=target, point=place, dwell_s=dwell)
    succeeded(host.call(DirectLook, "planner/look", request))
