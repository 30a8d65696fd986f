"""`mirrorhead demo`, `start` and `live`. ROS is imported only when one of them runs."""

from pathlib import Path

import click

from mirrorhead_bringup import graph
from mirrorhead_nodes.network import NETWORKS, apply_network_environment


@click.command()
@click.option("--scene", type=Path, default=graph.DEFAULT_SCENE, help="Targets and instructor.")
@click.option(
    "--head", type=Path, default=graph.GAZEBO_HEAD, help="A head with the gazebo back end."
)
@click.option("--trials", type=click.IntRange(1, 1000), default=8, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
@click.option("--out", type=Path, default="demo", show_default=True, help="Folder for the report.")
@click.option("--gui", is_flag=True, help="Also open Gazebo's window.")
def demo(scene: Path, head: Path, trials: int, seed: int, out: Path, gui: bool) -> None:
    """A head in Gazebo follows a simulated person's gaze; writes report.html and report.json."""
    from mirrorhead_bringup.running import host_simulation
    from mirrorhead_sim.demo import Demo

    simulator = graph.demo_node(head, scene, trials=trials, seed=seed, out=out, gui=gui)
    host_simulation(Demo, simulator.parameters, graph.simulated_graph(head, scene))


@click.command()
@click.option("--head", type=Path, help="The head's file. Without one, the stack only watches.")
@click.option(
    "--camera",
    default="/dev/video0",
    show_default=True,
    help="A device or a video file; `none` if another driver publishes the images.",
)
@click.option("--scene", type=Path, help="The targets that can be looked at.")
@click.option("--loop", is_flag=True, help="Repeat a video file, rather than stop at its end.")
@click.option(
    "--parameters",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    default=graph.PARAMETERS,
    help="A ROS parameter file.",
)
@click.option("--namespace", envvar="MIRRORHEAD_NAMESPACE", help="Moves the whole stack.")
@click.option("--network", type=click.Choice(NETWORKS), help="Who can see the topics.")
@click.option(
    "--machine",
    type=click.Choice(graph.MACHINES),
    default="both",
    help="With --network lan: the camera and driver (robot), or the rest (workstation).",
)
def start(
    head: Path | None,
    camera: str,
    scene: Path | None,
    loop: bool,
    parameters: Path,
    namespace: str | None,
    network: str | None,
    machine: str,
) -> None:
    """Run the stack on a real head and camera, in one process, until Ctrl-C."""
    from mirrorhead_bringup.running import host_graph

    if head:
        nodes = graph.head_graph(head, camera, scene, loop=loop)
    elif scene:
        raise click.UsageError("--scene needs --head")
    else:
        nodes = graph.watching_graph(camera, loop=loop)
    apply_network_environment(network)
    host_graph(graph.on_machine(nodes, machine), parameters, namespace)


@click.command()
@click.option(
    "--camera", default="/dev/video0", show_default=True, help="A device or a video file."
)
@click.option("--scene", type=Path, default=graph.LIVE_SCENE, help="The places to look at.")
@click.option(
    "--head", type=Path, default=graph.LIVE_HEAD, help="A head with the virtual back end."
)
@click.option("--instructor", default="", help="Keep the gaze calibration under this name.")
@click.option("--loop", is_flag=True, help="Repeat a video file, rather than stop at its end.")
@click.option("--namespace", envvar="MIRRORHEAD_NAMESPACE", help="Moves the whole stack.")
def live(
    camera: str, scene: Path, head: Path, instructor: str, loop: bool, namespace: str | None
) -> None:
    """You, at a webcam, lead a simulated head in a window."""
    from mirrorhead_bringup.running import host_graph

    named = {"head_pose_estimator": {"instructor": instructor}}
    nodes = graph.live_graph(camera, head, scene, loop=loop)
    nodes = [node.with_parameters(named.get(node.name, {})) for node in nodes]
    host_graph(nodes, graph.PARAMETERS, namespace)
