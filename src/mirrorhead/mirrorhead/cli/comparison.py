"""The table that sets a paper's published results beside ours."""

import csv
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from mirrorhead.files.atomic import replacing, write_text

HEADER = ("figure", "quantity", "published", "ours", "agrees", "note")


@dataclass(frozen=True)
class Comparison:
    """One row. ``agrees`` is None where the paper gives nothing to agree with."""

    figure: str
    quantity: str
    published: str
    ours: str
    agrees: bool | None = None
    note: str = ""

    @property
    def cells(self) -> tuple[str, ...]:
        verdict = {True: "yes", False: "no", None: "n/a"}[self.agrees]
        return self.figure, self.quantity, self.published, self.ours, verdict, self.note


def report_comparisons(rows: Sequence[Comparison], folder: Path, *, title: str) -> None:
    """Write ``comparison.md``, with the figures, and ``comparison.csv``; print the rows."""
    table = [HEADER, *(row.cells for row in rows)]
    with (
        replacing(folder / "comparison.csv") as scratch,
        scratch.open("w", newline="", encoding="utf-8") as file,
    ):
        csv.writer(file).writerows(table)
    lines = [f"| {' | '.join(cell.replace('|', '&#124;') for cell in row)} |" for row in table]
    lines.insert(1, "|---" * len(HEADER) + "|")
    pictures = [f"\n![{path.stem}]({path.name})" for path in sorted(folder.glob("fig*.png"))]
    write_text(folder / "comparison.md", "\n".join([f"# {title}\n", *lines, *pictures, ""]))

    click.secho(title, bold=True)
    for row in rows:
        verdict = {True: " (agrees)", False: " (DISAGREES)", None: ""}[row.agrees]
        click.echo(f"\n{row.figure}: {row.quantity}{verdict}")
        for label, text in (("published", row.published), ("ours", row.ours), ("note", row.note)):
            for line in textwrap.wrap(
                text, 100, initial_indent=f"  {label:<11}", subsequent_indent=" " * 13
            ):
                click.echo(line)
    click.echo(f"\nThe figures and this table are in {folder}")
