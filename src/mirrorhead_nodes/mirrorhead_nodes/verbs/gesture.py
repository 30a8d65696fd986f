"""`mirrorhead gesture`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mirrorhead_nodes.verbs._graph import run_action, succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host


@click.group()
def command() -> None:
    """Teach, list, forget and generate the gestures of a running Mirrorhead."""


@command.command()
@click.argument("name")
@click.option("--demonstrations", "-n", type=click.IntRange(1, 20), default=3, show_default=True)
@click.option(
    "--timeout",
    type=click.FloatRange(1, 3600),
    default=30.0,
    show_default=True,
    help="Seconds to wait for each demonstration.",
)
@with_host
def teach(host: "Host", name: str, demonstrations: int, timeout: float) -> None:
    """Learn NAME from you. Hold still for a second before and after each demonstration."""
    from mirrorhead_msgs.action import TeachGoal

    said: set[str] = set()

    def show(news: Any) -> None:
        line = f"Hold still, then show {name} ({news.demonstrations_seen + 1} of {demonstrations})"
        line = "Learning" if news.state == news.TRAINING else line
        if line not in said:
            said.add(line)
            click.echo(line)

    request = TeachGoal.Goal(name=name, demonstrations=demonstrations, timeout_s=timeout)
    goal = succeeded(run_action(host, TeachGoal, "goal/teach", request, show)).goal
    click.echo(f"Learned {goal.name}, which takes {goal.duration_s:.1f} s.")
    for warning in goal.warnings:
        click.echo(f"Warning: {warning}", err=True)


@command.command("list")
@with_host
def list_gestures(host: "Host") -> None:
    """Show the known gestures."""
    from mirrorhead_msgs.srv import ListGoals

    goals = host.call(ListGoals, "goal/list", ListGoals.Request()).goals
    click.echo(f"{'name':<20} shown  lasts  network  PB vector" if goals else "None is known.")
    for goal in goals:
        row = (
            f"{goal.name:<20} {goal.demonstrations:>5} {goal.duration_s:>4.1f} s {goal.network:>8}"
        )
        click.echo(f"{row}  {goal.pb[0]:.2f} {goal.pb[1]:.2f}  {'; '.join(goal.warnings)}".rstrip())


@command.command()
@click.argument("name")
@with_host
def forget(host: "Host", name: str) -> None:
    """Forget NAME. The others stay exactly as they are."""
    from mirrorhead_msgs.srv import ForgetGoal

    succeeded(host.call(ForgetGoal, "goal/forget", ForgetGoal.Request(name=name)))
    click.echo(f"Forgot {name}.")


@command.command()
@click.argument("name")
@click.option("--for-head", is_flag=True, help="Shrunk and slowed, as the head performs it.")
@click.option("--csv", "csv_path", type=Path, help="Write to this file and not to the terminal.")
@with_host
def generate(host: "Host", name: str, for_head: bool, csv_path: Path | None) -> None:
    """Write the movement that the network generates for NAME. The head does not move."""
    from mirrorhead_msgs.srv import GenerateGoal

    from mirrorhead.cli.tables import write_table
    from mirrorhead.goals.track_file import HEAD_ANGLES, track_rows
    from mirrorhead_nodes.messages.goals import track_from_message

    request = GenerateGoal.Request(name=name, for_head=for_head)
    states = succeeded(host.call(GenerateGoal, "goal/generate", request)).states
    features, tracks = tuple(states.joint_names), {name: track_from_message(states)}
    write_table(track_rows(tracks, features, head_angles=features == HEAD_ANGLES), csv_path)
