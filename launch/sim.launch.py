"""The demo: a Biclops in Gazebo follows a simulated person's gaze, and a report is written.

With `camera:=`, a real person at that camera leads a simulated head in a window instead.
"""

import tempfile
from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from mirrorhead_bringup import graph, launching
from mirrorhead_bringup.running import simulation_environment

STORAGE = tempfile.TemporaryDirectory(prefix="mirrorhead-")
# Filled once the arguments are known: only the demo keeps clear of what the user has taught.
ENVIRONMENT: dict[str, str] = {}


def nodes(given: launching.Arguments) -> list[graph.NodeSpec]:
    if given["camera"] != "gazebo":
        head, scene = (
            Path(given["head"] or graph.LIVE_HEAD),
            Path(given["scene"] or graph.LIVE_SCENE),
        )
        return graph.live_graph(given["camera"], head, scene, loop=given["loop"] == "true")
    ENVIRONMENT.update(simulation_environment(STORAGE.name))
    head = Path(given["head"] or graph.GAZEBO_HEAD)
    scene = Path(given["scene"] or graph.DEFAULT_SCENE)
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
        declare("camera", default_value="gazebo", description="Or a webcam, or a video file."),
        declare("loop", default_value="false", choices=["true", "false"], description="Repeat it."),
        declare("scene", default_value="", description="The scene file, if not the usual one."),
        declare("head", default_value="", description="The head file, if not the usual one."),
        declare("trials", default_value="8", description="Looks to follow."),
        declare("seed", default_value="0", description="Fixes the instructor's behaviour."),
        declare("out", default_value="demo", description="Folder for the report."),
        declare("gui", default_value="false", choices=["true", "false"], description="A window."),
    ]
    return launching.describe(arguments, nodes, ENVIRONMENT)
