"""Turns a graph into `launch` actions. Only the launch files import this."""

import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python import get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch.substitutions import EnvironmentVariable, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.description import HeadDescription
from mirrorhead_bringup import graph
from mirrorhead_bringup.urdf import urdf
from mirrorhead_nodes.network import NETWORKS, network_environment
from mirrorhead_nodes.node import CHANGES_VARIABLE, REFUSED_STATUS

Arguments = Mapping[str, str]

CHANGES = tempfile.TemporaryDirectory(prefix="mirrorhead-")

CAMERA_ARGUMENTS = [
    DeclareLaunchArgument(
        "camera",
        default_value="/dev/video0",
        description="A device or a video file; `none` if another driver publishes the images.",
    ),
    DeclareLaunchArgument(
        "loop", default_value="false", choices=["true", "false"], description="Repeat a file."
    ),
]
COMMON_ARGUMENTS = [
    DeclareLaunchArgument("namespace", default_value="", description="Moves the whole stack."),
    DeclareLaunchArgument(
        "network",
        default_value=EnvironmentVariable("MIRRORHEAD_NETWORK", default_value="loopback"),
        choices=NETWORKS,
        description="Who can see the topics; see docs/network.md.",
    ),
    DeclareLaunchArgument(
        "parameters", default_value=str(graph.PARAMETERS), description="A ROS parameter file."
    ),
]


def describe(
    arguments: list[DeclareLaunchArgument],
    make_graph: Callable[[Arguments], list[graph.NodeSpec]],
    environment: Mapping[str, str] | None = None,
) -> LaunchDescription:
    """A process for each node. One that crashes starts again; one that ends, ends them all."""

    def start(context: LaunchContext) -> list[Action]:
        given = context.launch_configurations
        if not Path(given["parameters"]).is_file():
            raise MirrorheadError(f"parameters: {given['parameters']} is not a file")
        nodes, changes = make_graph(given), Path(tempfile.mkdtemp(dir=CHANGES.name))
        return [
            Node(
                package=node.package,
                executable=node.executable,
                name=node.name,
                namespace=given["namespace"] or None,
                parameters=[given["parameters"], _literal(node.parameters)],
                remappings=list(node.remappings.items()),
                additional_env={
                    **network_environment(given["network"]),
                    **(environment or {}),
                    CHANGES_VARIABLE: str(changes / node.name),
                },
                output="screen",
                respawn=True,
                respawn_delay=0.2,
                on_exit=partial(_on_exit, node.name != "simulator"),
            )
            for node in [*nodes, *_transform_publisher(nodes)]
        ]

    return LaunchDescription([*arguments, *COMMON_ARGUMENTS, OpaqueFunction(function=start)])


def _transform_publisher(nodes: list[graph.NodeSpec]) -> list[graph.NodeSpec]:
    """TF is a convenience for other tools. A ros2_control robot publishes its own."""
    package = "robot_state_publisher"
    driver = next((node.parameters for node in nodes if node.name == "head_driver"), None)
    if driver is None or package not in get_packages_with_prefixes():
        return []
    head = HeadDescription.load(Path(driver["head"]))
    if head.backend.type.lower() == "ros2_control":
        return []
    parameters = {"robot_description": urdf(head), "use_sim_time": "use_sim_time" in driver}
    return [graph.NodeSpec(package, f"{package}.{package}", parameters)]


def _literal(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """`launch_ros` would read text as YAML, so that camera `0` became a number."""
    return {
        name: ParameterValue(TextSubstitution(text=value), value_type=str)
        if isinstance(value, str)
        else value
        for name, value in parameters.items()
    }


def _on_exit(can_restart: bool, event: ProcessExited, context: LaunchContext) -> Action | None:
    if context.is_shutdown or (can_restart and event.returncode not in (0, REFUSED_STATUS)):
        return None
    if event.returncode:
        raise MirrorheadError(f"{event.process_name} failed; its own message is above")
    return Shutdown(reason=f"{event.process_name} has finished")
