"""The demo: a Biclops in Gazebo follows a simulated person's gaze, and a report is written."""

import tempfile
from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from mirrorhead_bringup import graph, launching
from mirrorhead_bringup.running import simulation_environment

STORAGE = tempfile.TemporaryDirectory(prefix="mirrorhead-")


def nodes(given: launching.Arguments) -> list[graph.NodeSpec]:
    head, scene = Path(given["head"]), Path(given["scene"])
    simulator = graph.demo_node(
        head,
        scene,
        trials=int(given["trials"]),
        seed=int(given["seed"]),
        out=Path(given["out"]),
        gui=given["gui"] == "true",
    )
    return [simulator, *graph.simulated_graph(head, scene)]


def generate_launch_description() -> LaunchDescription:
    declare = DeclareLaunchArgument
    arguments = [
        declare("scene", default_value=str(graph.DEFAULT_SCENE), description="The scene file."),
        declare("head", default_value=str(graph.GAZEBO_HEAD), description="The head file."),
        declare("trials", default_value="8", description="Looks to follow."),
        declare("seed", default_value="0", description="Fixes the instructor's behaviour."),
        declare("out", default_value="demo", description="Folder for the report."),
        declare("gui", default_value="false", choices=["true", "false"], description="A window."),
    ]
    return launching.describe(arguments, nodes, simulation_environment(STORAGE.name))
