"""`mirrorhead calibrate`"""

import click

from mirrorhead_nodes.verbs._calibrate_camera import board, camera


@click.group()
def command() -> None:
    """Calibrate a person's gaze, or a camera."""


command.add_command(board)
command.add_command(camera)
