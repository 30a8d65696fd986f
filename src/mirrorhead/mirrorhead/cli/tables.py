"""Rows of results, as CSV in a file or on standard output."""

import csv
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from mirrorhead.files.atomic import replacing


def write_table(rows: Iterable[Sequence[object]], path: Path | None) -> None:
    if path is None or str(path) == "-":
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        return
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
