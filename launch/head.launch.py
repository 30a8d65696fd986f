"""The whole stack on a real head. Homing and babbling wait for a request."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from mirrorhead_bringup import graph, launching


def nodes(given: launching.Arguments) -> list[graph.NodeSpec]:
    scene = Path(given["scene"]) if given["scene"] else None
    return graph.head_graph(
        Path(given["head"]), given["camera"], scene, loop=given["loop"] == "true"
    )


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument("head", description="The head file, as in config/heads."),
        DeclareLaunchArgument("scene", default_value="", description="The scene file, if any."),
    ]
    return launching.describe([*arguments, *launching.CAMERA_ARGUMENTS], nodes)
