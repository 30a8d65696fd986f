"""`mirrorhead reproduce shon`."""

from pathlib import Path

import click

from mirrorhead.cli.comparison import report_comparisons


@click.command()
@click.option("-o", "--out", "folder", type=Path, required=True, help="The folder to write to.")
@click.option("--mazes", type=click.IntRange(1, 5000), default=200, show_default=True)
@click.option("--size", type=click.IntRange(3, 30), default=7, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def command(folder: Path, mazes: int, size: int, seed: int) -> None:
    """Shon, Grimes, Baker and Rao (2004): the maze of Fig. 3."""
    from mirrorhead.cli.papers._shon_maze import reproduce_figure_3

    rows = reproduce_figure_3(folder, size=size, mazes=mazes, seed=seed)
    report_comparisons(rows, folder, title="Shon et al. (2004), published and reproduced")
