"""The `mirrorhead head` commands that talk to a running head driver."""

import math
from typing import TYPE_CHECKING, Any

import click

from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.verbs._graph import run_action, succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host


@click.command()
@with_host
def home(host: "Host") -> None:
    """Find the running head's zero. It may sweep its whole travel."""
    click.echo("Homing; Ctrl-C stops the head.")
    _run_routine(host, "head/home")
    click.echo("Homed.")


@click.command()
@with_host
def park(host: "Host") -> None:
    """Park the running head and switch its motors off, until resumed."""
    _run_routine(host, "head/park")
    click.echo("Parked.")


@click.command()
@with_host
def stop(host: "Host") -> None:
    """Brake the running head and hold it, until resumed."""
    _trigger(host, "head/stop")
    click.echo("Stopped.")


@click.command()
@with_host
def resume(host: "Host") -> None:
    """Let the running head move again after a stop or a fault."""
    _trigger(host, "head/resume")
    click.echo("Resumed.")


# Unknown options are let through so that a coordinate may be negative.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("point", nargs=3, type=float, metavar="X Y Z")
@click.option("--hold", default=2.0, show_default=True, help="Seconds to stay on the point.")
@with_host
def look(host: "Host", point: tuple[float, float, float], hold: float) -> None:
    """Aim the running head at a point: metres forward, left and up."""
    from mirrorhead_msgs.action import LookAt

    goal = LookAt.Goal(hold_s=hold)
    goal.target.point.x, goal.target.point.y, goal.target.point.z = point
    result = _finished(run_action(host, LookAt, "head/look_at", goal, lambda _: None))
    click.echo(f"On the point, to {math.degrees(result.error_rad):.2f} degrees.")


def _trigger(host: "Host", service: str) -> None:
    from std_srvs.srv import Trigger

    succeeded(host.call(Trigger, service, Trigger.Request()))


def _run_routine(host: "Host", action: str) -> None:
    from mirrorhead_msgs.action import HeadRoutine

    _finished(run_action(host, HeadRoutine, action, HeadRoutine.Goal(), lambda _: None))


def _finished(result: Any) -> Any:
    if result.message:
        raise MirrorheadError(result.message)
    return result


commands = [home, park, stop, resume, look]
