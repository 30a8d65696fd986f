"""`mirrorhead reproduce stuijt`."""

from pathlib import Path

import click

from mirrorhead.cli.comparison import report_comparisons
from mirrorhead.files.atomic import check_writable


@click.command()
@click.option("-o", "--out", "folder", type=Path, required=True, help="The folder to write to.")
@click.option("--seeds", type=click.IntRange(1, 1000), default=20, show_default=True)
def command(folder: Path, seeds: int) -> None:
    """Stuijt (2008): Figs. 3-9, with the paper's recipe and with the default."""
    from mirrorhead.cli.papers._stuijt_signals import reproduce_signals
    from mirrorhead.cli.papers._stuijt_toy_world import reproduce_toy_world

    check_writable(folder / "comparison.md")
    rows = [*reproduce_signals(folder, seeds), *reproduce_toy_world(folder, seeds)]
    report_comparisons(rows, folder, title="Stuijt (2008), published and reproduced")
