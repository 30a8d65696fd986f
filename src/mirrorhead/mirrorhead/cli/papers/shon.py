"""`mirrorhead reproduce shon`."""

import math
from pathlib import Path

import click

from mirrorhead.cli.comparison import report_comparisons


@click.command()
@click.option("-o", "--out", "folder", type=Path, required=True, help="The folder to write to.")
@click.option("--photo", type=Path, help="A face for Fig. 4.  [default: drawn from the model]")
@click.option(
    "--pose-deg",
    type=(click.FloatRange(-90, 90), click.FloatRange(-60, 60)),
    metavar="PAN TILT",
    help="That face's true pose: positive to the person's left, and downwards.",
)
@click.option("--mazes", type=click.IntRange(1, 5000), default=200, show_default=True)
@click.option("--size", type=click.IntRange(3, 30), default=7, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def command(
    folder: Path,
    photo: Path | None,
    pose_deg: tuple[float, float] | None,
    mazes: int,
    size: int,
    seed: int,
) -> None:
    """Shon et al. (2004): the maze of Fig. 3, and the pose likelihood of Fig. 4."""
    if pose_deg and math.isnan(sum(pose_deg)):
        raise click.BadParameter("needs two numbers", param_hint="--pose-deg")

    from mirrorhead.cli.papers._shon_maze import reproduce_figure_3
    from mirrorhead.cli.papers._shon_pose import reproduce_figure_4

    pose_rows = reproduce_figure_4(folder, photo, pose_deg)  # First, so a bad photo fails at once.
    maze_rows = reproduce_figure_3(folder, size=size, mazes=mazes, seed=seed)
    title = "Shon et al. (2004), published and reproduced"
    report_comparisons(maze_rows + pose_rows, folder, title=title)
