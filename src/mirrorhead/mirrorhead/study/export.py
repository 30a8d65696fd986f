"""Writes the tables and pictures of one session into a folder."""

import json
from importlib import metadata
from pathlib import Path

from mirrorhead.errors import FileError
from mirrorhead.files.atomic import check_writable, write_text
from mirrorhead.study.coding import Coding
from mirrorhead.study.pictures import draw_conditions, draw_timeline
from mirrorhead.study.session import Session
from mirrorhead.study.tables import COLUMNS, Tables

FORMAT_VERSION = 1
TIMELINE, CONDITIONS, ABOUT = "timeline.png", "conditions.png", "about.json"


def check_folder(folder: Path, *, overwrite: bool) -> None:
    """An earlier export may hold corrections that were made by hand."""
    for name in (*COLUMNS, TIMELINE, CONDITIONS, ABOUT):
        if (folder / name).exists() and not overwrite:
            raise FileError(folder / name, "exists already; choose another --out, or --overwrite")
    check_writable(folder / ABOUT)


def export(session: Session, folder: Path) -> Coding:
    coding = Coding.of(session)
    Tables(coding).write(folder)
    draw_timeline(coding, folder / TIMELINE)
    if coding.trials:
        draw_conditions(coding, folder / CONDITIONS)
    else:
        (folder / CONDITIONS).unlink(missing_ok=True)
    about = {
        "format": "mirrorhead.export",
        "version": FORMAT_VERSION,
        "exported_by": metadata.version("mirrorhead"),
        "notes": session.notes,
        "source": session.provenance,
    }
    write_text(folder / ABOUT, json.dumps(about, indent=1) + "\n")
    return coding
