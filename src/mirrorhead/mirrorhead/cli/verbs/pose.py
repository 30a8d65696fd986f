"""`mirrorhead pose`."""

import csv
import itertools
import math
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.atomic import replacing

if TYPE_CHECKING:
    from mirrorhead.perception.recordings import PosedFrame, PoseReader


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--csv", "table", type=Path, help="Write the table here, not to standard output.")
@click.option("--annotate", type=Path, help="Write annotated copies to this file or folder.")
@click.option(
    "--hfov-deg",
    type=click.FloatRange(1, 170),
    help="The camera's horizontal field of view.  [default: from EXIF, or assumed]",
)
@click.option("--instructor", help="Use this person's stored gaze calibration.")
@click.option(
    "--method",
    type=click.Choice(["mesh", "paper"]),
    default="mesh",
    show_default=True,
    help="`paper` is skin tone and an ellipsoid: far less accurate, but it needs no download.",
)
@click.option("--appearance-model", type=Path, help="A file from `mirrorhead appearance train`.")
def command(
    inputs: tuple[str, ...],
    table: Path | None,
    annotate: Path | None,
    hfov_deg: float | None,
    instructor: str | None,
    method: str,
    appearance_model: Path | None,
) -> None:
    """Estimate head pose and gaze in photos, folders, videos or a camera.

    A camera is a number or a device, such as 0 or /dev/video0; Ctrl-C ends it and keeps the
    results. Photos are independent of each other, and the faces in a video are tracked.
    """
    from tqdm import tqdm

    from mirrorhead.perception.calibration import GazeCalibration, Looks, calibration_path
    from mirrorhead.perception.pipelines import load_pipeline
    from mirrorhead.perception.pose_output import COLUMNS, annotated_paths, table_rows
    from mirrorhead.perception.recordings import PoseReader, list_sources

    sources = list_sources(inputs)
    copies = annotated_paths(sources, annotate) if annotate else [None] * len(sources)
    _refuse_to_overwrite(sources, [table, *copies])
    if instructor and not calibration_path(instructor).exists():
        raise MirrorheadError(f"{instructor} has no calibration; run `mirrorhead calibrate`")
    reader = PoseReader(
        load_pipeline(method, appearance_model),
        GazeCalibration(Looks.load(calibration_path(instructor)) if instructor else None),
        math.radians(hfov_deg) if hfov_deg else None,
    )

    frames = with_faces = unreadable = 0
    assumed_deg: set[int] = set()
    with ExitStack() as stack:
        out = sys.stdout
        if table and str(table) != "-":
            scratch = stack.enter_context(replacing(table))
            out = stack.enter_context(scratch.open("w", encoding="utf-8", errors="replace"))
        rows = csv.writer(out, lineterminator="\n")
        rows.writerow(COLUMNS)
        hidden = True if out.isatty() else None
        files = tqdm(sources, unit="file", leave=False, disable=len(sources) == 1 or hidden)
        for source, copy in zip(files, copies, strict=True):
            try:
                for posed in _posed_frames(reader, source, copy, hidden):
                    rows.writerows(table_rows(source, posed))
                    frames, with_faces = frames + 1, with_faces + bool(posed.faces)
                    if not (hfov_deg or posed.frame.hfov_rad):
                        assumed_deg.add(round(math.degrees(posed.camera.hfov_rad)))
            except MirrorheadError as error:
                # One bad file should not cost the results of all the others.
                if len(sources) == 1 and not frames:
                    raise
                tqdm.write(f"Error: {error}", file=sys.stderr)
                unreadable += 1
        if not frames:
            raise MirrorheadError("none of the inputs could be read")
    click.echo(f"Found a face in {with_faces} of {frames} images.", err=True)
    if assumed_deg:
        angles = " or ".join(map(str, sorted(assumed_deg)))
        click.echo(f"Assumed a field of view of {angles} degrees; --hfov-deg sets it.", err=True)
    if unreadable:
        raise MirrorheadError(f"{unreadable} of {len(sources)} inputs failed")


def _refuse_to_overwrite(sources: list[str], outputs: list[Path | None]) -> None:
    read = {Path(source).resolve() for source in sources}
    for output in outputs:
        if output and output.resolve() in read:
            raise FileError(output, "is an input, and would be overwritten")


def _posed_frames(
    reader: "PoseReader", source: str, copy: Path | None, hidden: bool | None
) -> Iterator["PosedFrame"]:
    from tqdm import tqdm

    from mirrorhead.perception.pose_output import write_photo, writing_video
    from mirrorhead.perception.recordings import is_photo
    from mirrorhead.perception.sources import Video, read_photo

    if is_photo(source):
        posed = reader.photo(read_photo(Path(source)))
        yield posed
        if copy:
            write_photo(copy, posed)
        return
    with Video(source) as video, _interrupts(caught=video.live) as interrupts:
        frames = reader.video(itertools.takewhile(lambda _: not interrupts, video))
        if copy:
            frames = writing_video(copy, video.fps, frames)
        yield from tqdm(frames, total=video.frame_count, unit="frame", leave=False, disable=hidden)


@contextmanager
def _interrupts(*, caught: bool) -> Iterator[list[int]]:
    """Ctrl-C is the ordinary end of a camera's recording."""
    received: list[int] = []
    previous = signal.getsignal(signal.SIGINT)
    if caught:
        signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        signal.signal(signal.SIGINT, previous)
