"""`mirrorhead calibrate`"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.verbs._calibrate_camera import board, camera
from mirrorhead_nodes.verbs._graph import succeeded, with_host

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host

Position = tuple[float, float, float]

DISCOVERY_S = 2.0
MAX_TARGETS = 8
SUSPICIOUS_RAD = math.radians(25)


@click.group(invoke_without_command=True)
@click.option("--instructor", help="Keep the calibration under this name.  [default: the present]")
@click.option("--target", "targets", multiple=True, help="Look at this target of the scene.")
@click.option(
    "--point",
    "points",
    type=click.FloatRange(-20, 20),
    nargs=3,
    multiple=True,
    metavar="X Y Z",
    help="Look at this point, in metres in base_link.",
)
@click.option(
    "--seconds",
    type=click.FloatRange(0.2, 30),
    default=3.0,
    show_default=True,
    help="Time for each look, of which the last third is used.",
)
@click.option("--reset", is_flag=True, help="Return to the population's calibration.")
@click.option("--namespace", envvar="MIRRORHEAD_NAMESPACE", help="The graph's ROS namespace.")
@click.pass_context
def command(context: click.Context, **options: Any) -> None:
    """Calibrate the instructor's gaze on the running stack, or with a subcommand a camera.

    It asks for a look at the camera, and then at each target and point; by default at the scene's
    targets.
    """
    if context.invoked_subcommand is None:
        _gaze(**options)
    elif ParameterSource.COMMANDLINE in map(context.get_parameter_source, options):
        # A dropped --namespace would move another head.
        raise click.UsageError(f"put the options after `{context.invoked_subcommand}`")


command.add_command(board)
command.add_command(camera)


@with_host
def _gaze(
    host: "Host",
    instructor: str | None,
    targets: tuple[str, ...],
    points: tuple[Position, ...],
    seconds: float,
    reset: bool,
) -> None:
    from mirrorhead_msgs.srv import Calibrate, SetInstructor

    from mirrorhead_nodes.messages.attention import point_message

    if instructor is not None:
        naming = SetInstructor.Request(name=instructor)
        succeeded(host.call(SetInstructor, "head_pose_estimator/set_instructor", naming))
    if reset:
        succeeded(
            host.call(Calibrate, "head_pose_estimator/calibrate", Calibrate.Request(reset=True))
        )
        click.echo("The calibration is the population's again.")
        return
    places = {"the camera": _camera_position(host)}
    has_planner = host.spin_until(
        lambda: host.client.count_services("planner/set_mode"), DISCOVERY_S
    )
    if targets or not points:
        places |= _targets(host, targets, has_planner)
    places |= {f"the point {point}": point for point in points}

    with _watching(host, has_planner):
        for name, position in places.items():
            click.echo(f"Look at {name} as you naturally would ... ", nl=False)
            host.spin_until(lambda: False, seconds)
            request = Calibrate.Request(point=point_message(position), duration_s=seconds / 3)
            reply = succeeded(host.call(Calibrate, "head_pose_estimator/calibrate", request))
            doubt = "; is its position right?" if reply.error > SUSPICIOUS_RAD else ""
            click.echo(f"\awas {math.degrees(reply.error):.0f} degrees off{doubt}")
    hint = "" if instructor else " It is kept only for an instructor with a name (--instructor)."
    click.echo(f"The calibration rests on {reply.looks} looks.{hint}")


def _camera_position(host: "Host") -> Position:
    from mirrorhead.heads.description import HeadDescription
    from mirrorhead_nodes.remote_head import file_of

    path = file_of(host, "head_pose_estimator", "head")
    x, y, z = (
        HeadDescription.load(path).kinematics.camera_pose(0, 0).position if path else (0, 0, 0)
    )
    return float(x), float(y), float(z)


def _targets(host: "Host", names: tuple[str, ...], has_planner: bool) -> dict[str, Position]:
    from mirrorhead_msgs.srv import EditScene

    from mirrorhead_nodes.messages.attention import scene_from_message

    known = {}
    if has_planner:
        reply = succeeded(host.call(EditScene, "planner/edit_scene", EditScene.Request()))
        known = dict(scene_from_message(reply.scene).targets)
    if not known:
        raise MirrorheadError("no scene with targets is running: give places with --point X Y Z")
    if unknown := [name for name in names if name not in known]:
        raise MirrorheadError(f"the scene has no {unknown[0]!r}, but {', '.join(known)}")
    return {name: known[name].position for name in names or list(known)[:MAX_TARGETS]}


@contextmanager
def _watching(host: "Host", has_planner: bool) -> Iterator[None]:
    """A robot that followed these looks would lose sight of the face."""
    from mirrorhead_msgs.srv import SetMode

    def set_mode(mode: str) -> str:
        request = SetMode.Request(mode=mode)
        return (
            succeeded(host.call(SetMode, "planner/set_mode", request)).mode if has_planner else ""
        )

    before = set_mode("")
    set_mode("idle" if before == "idle" else "directed")
    try:
        yield
    finally:
        set_mode(before)
