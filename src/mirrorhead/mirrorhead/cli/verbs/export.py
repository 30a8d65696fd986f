"""`mirrorhead export`."""

import math
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirrorhead.errors import FileError

if TYPE_CHECKING:
    from mirrorhead.attention.scene import Scene
    from mirrorhead.heads.description import HeadDescription
    from mirrorhead.study.session import Session

WITH_ZONE = ["%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M:%S.%f%z", "%Y-%m-%d %H:%M:%S%z"]


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--out", type=Path, help="The folder to fill.  [default: SOURCE_export]")
@click.option("--scene", type=Path, help="The targets; for a recording, in place of its own.")
@click.option("--head", type=Path, help="The head's file; for a video, its fixed camera's place.")
@click.option("--participant", help="Fills the tables' column of that name.")
@click.option(
    "--hfov-deg", type=click.FloatRange(1, 170), help="A video's field of view.  [default: 70]"
)
@click.option(
    "--start",
    type=click.DateTime(WITH_ZONE),
    metavar="TIME",
    help="When a video began, such as 2025-03-01T14:05:00+01:00.",
)
@click.option("--overwrite", is_flag=True, help="Replace an earlier export in that folder.")
def command(
    source: Path,
    out: Path | None,
    scene: Path | None,
    head: Path | None,
    participant: str | None,
    hfov_deg: float | None,
    start: datetime | None,
    overwrite: bool,
) -> None:
    """Code the looks in a recording or a video, as CSV tables and a timeline."""
    from mirrorhead.attention.scene import Scene
    from mirrorhead.heads.description import HeadDescription
    from mirrorhead.study.bag_reader import is_recording
    from mirrorhead.study.export import check_folder, export
    from mirrorhead.study.recorded import read_session

    targets = Scene.load(scene) if scene else None
    description = HeadDescription.load(head) if head else None
    if is_recording(source) and (hfov_deg or start):
        raise click.UsageError("--hfov-deg and --start are for a video, not for a recording")
    if not is_recording(source):
        if not targets:
            raise click.UsageError("a video needs --scene, with the targets that can be looked at")
        if head and description and description.kinematics.camera_on_head:
            raise FileError(head, "cameras.left.mount: a video needs a `fixed` camera")
    named = source.resolve() if source.name in ("", "..") else source
    out = out or named.with_name(f"{named.name if source.is_dir() else named.stem}_export")
    check_folder(out, overwrite=overwrite)

    if is_recording(source):
        session = read_session(source, description, targets)
    else:
        lens_file = description.cameras.left.lens_file(head) if head and description else None
        session = _read_video(source, targets or Scene(), description, lens_file, hfov_deg, start)
    session.participant = participant or session.participant
    coding = export(session, out)
    for note in session.notes:
        click.echo(f"{source}: {note}", err=True)
    click.echo(
        f"Wrote {out}: {len(coding.person)} looks of the person, {len(coding.robot)} of the robot, "
        f"{len(coding.episodes)} episodes, {len(coding.gaps)} gaps, {len(coding.trials)} trials"
    )


def _read_video(
    path: Path,
    scene: "Scene",
    head: "HeadDescription | None",
    lens_file: Path | None,
    hfov_deg: float | None,
    start: datetime | None,
) -> "Session":
    from tqdm import tqdm

    from mirrorhead.geometry.camera_file import CameraFile
    from mirrorhead.perception.recordings import PoseReader
    from mirrorhead.perception.sources import Video, is_camera
    from mirrorhead.study.filmed import filmed_session
    from mirrorhead.study.provenance import describe_software

    if is_camera(str(path)):
        raise FileError(path, "is a camera; use `mirrorhead record`")
    lens = CameraFile.load(lens_file).lens if lens_file and not hfov_deg else None
    hfov_deg = hfov_deg or (head.cameras.left.hfov_deg if head else None)
    reader = PoseReader(hfov_rad=math.radians(hfov_deg) if hfov_deg else None)
    with Video(str(path)) as video:
        posed = tqdm(
            reader.video(iter(video), lens),
            total=video.frame_count,
            unit="frame",
            leave=False,
            disable=None,
        )
        session = filmed_session(posed, scene, head.kinematics.camera if head else None, start)
    targets = {name: target.position for name, target in scene.targets.items()}
    session.provenance = describe_software() | {
        "video": path.name,
        "hfov_deg": hfov_deg,
        "targets": targets,
    }
    return session
