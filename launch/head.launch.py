"""The whole stack on a real head. Homing and babbling wait for a request."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from mirrorhead_bringup import graph, launching


def nodes(given: launching.Arguments) -> list[graph.NodeSpec]:
    scene = Path(given["scene"]) if given["scene"] else None
    loop = given["loop"] == "true"
    whole = graph.head_graph(Path(given["head"]), given["camera"], scene, loop=loop)
    return graph.on_machine(whole, given["machine"])


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument("head", description="The head file, as in config/heads."),
        DeclareLaunchArgument("scene", default_value="", description="The scene file, if any."),
        DeclareLaunchArgument(
            "machine",
            default_value="both",
            choices=graph.MACHINES,
            description="With network:=lan, which part of the stack runs here.",
        ),
    ]
    return launching.describe([*arguments, *launching.CAMERA_ARGUMENTS], nodes)
