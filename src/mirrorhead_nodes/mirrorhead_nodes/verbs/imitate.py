"""`mirrorhead imitate`"""

from typing import TYPE_CHECKING, Any

import click

from mirrorhead_nodes.verbs._graph import run_action, succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host


@click.command()
@click.option("--save", metavar="NAME", help="Remember the sequence under this name.")
@click.option("--recall", metavar="NAME", help="Repeat a remembered sequence without watching.")
@with_host
def command(host: "Host", save: str | None, recall: str | None) -> None:
    """Show the running head a sequence of looks, which it then repeats in order.

    Rest on each target for about a second, and end by facing the robot for two.
    """
    from mirrorhead_msgs.action import Imitate

    if save and recall:
        raise click.UsageError("give --save or --recall, not both")

    def show(news: Any) -> None:
        if news.looks:
            click.echo(f"{'Repeating' if news.replaying else 'Seen'}: {', '.join(news.looks)}")
        else:
            click.echo("Watching. Look at each target in turn, then face the robot.")

    goal = Imitate.Goal(name=save or recall or "", recall=bool(recall))
    result = succeeded(run_action(host, Imitate, "planner/imitate", goal, show))
    click.echo(f"Done: {', '.join(result.looks)}" + (f" (saved as {save})" if save else ""))
