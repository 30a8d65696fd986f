"""`mirrorhead appearance`."""

from pathlib import Path

import click

from mirrorhead.errors import FileError
from mirrorhead.files.atomic import check_writable

_SHARE = click.FloatRange(0.1, 1.5)


@click.group()
def command() -> None:
    """The ellipsoid model of a head's appearance."""


@command.command()
@click.argument("labels", type=Path)
@click.option("-o", "--out", type=Path, required=True, help="The model file to write.")
@click.option("--photos", type=Path, help="The photos' folder.  [default: that of LABELS]")
@click.option(
    "--method",
    type=click.Choice(["paper", "mesh"]),
    default="paper",
    show_default=True,
    help="The method of `mirrorhead pose` that the model is for.",
)
@click.option(
    "--head-share",
    type=(_SHARE, _SHARE),
    default=(1.0, 1.0),
    metavar="YAW PITCH",
    help="Where labels are gaze directions: the share of each angle that the head turns.",
)
def train(
    labels: Path, out: Path, photos: Path | None, method: str, head_share: tuple[float, float]
) -> None:
    """Train on LABELS, a CSV file with the columns file, yaw_deg and pitch_deg.

    Yaw is positive to the person's left, and pitch is positive downwards.
    """
    from tqdm import tqdm

    from mirrorhead.perception import training

    if out.resolve() == labels.resolve():
        raise FileError(out, "holds the labels, and would be overwritten")
    check_writable(out)
    labelled = [(path, pose * head_share) for path, pose in training.read_labels(labels, photos)]
    progress = tqdm(labelled, unit="photo", leave=False, disable=None)
    model, used = training.train(progress, "skin" if method == "paper" else "network")
    model.save(out)
    click.echo(f"Trained on the {used} of {len(labelled)} photos in which a face was found: {out}")
