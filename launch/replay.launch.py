"""Head pose and gaze from a video file or a camera, with no head."""

from launch import LaunchDescription

from mirrorhead_bringup import graph, launching


def nodes(given: launching.Arguments) -> list[graph.NodeSpec]:
    return graph.watching_graph(given["camera"], loop=given["loop"] == "true")


def generate_launch_description() -> LaunchDescription:
    return launching.describe(launching.CAMERA_ARGUMENTS, nodes)
