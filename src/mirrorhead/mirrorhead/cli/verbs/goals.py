"""`mirrorhead goals`"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mirrorhead.cli.tables import write_table
from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.atomic import check_writable
from mirrorhead.files.spreadsheet import as_text_cell

if TYPE_CHECKING:
    from mirrorhead.goals.repertoire import Repertoire
    from mirrorhead.goals.track_file import TrackFile

PICTURES = (".png", ".svg", ".pdf")

_csv = click.option("--csv", "table", type=Path, help="Write here, not to standard output.")
_plot = click.option("--plot", type=Path, help=f"Also draw it: {', '.join(PICTURES)}.")


@click.group()
def command() -> None:
    """Learn goals from movements in CSV files, recognise them early, and generate them."""


@command.command()
@click.argument("demos", metavar="DEMOS.csv", type=Path)
@click.option("--out", "-o", metavar="MODEL", type=Path, required=True)
@click.option("--features", help="The columns to use, with commas.  [default: all]")
@click.option("--add", is_flag=True, help="Keep the other goals that MODEL already has.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@_plot
def train(
    demos: Path, out: Path, features: str | None, add: bool, seed: int, plot: Path | None
) -> None:
    """Learn the goals in a file with the columns sequence, goal, t and any numeric features.

    The output of `mirrorhead pose` serves too: a clip named wave_2.mp4 shows the goal "wave".
    """
    from mirrorhead.goals import gestures
    from mirrorhead.goals.repertoire import Repertoire

    _check_outputs([demos], out, plot)
    known = Repertoire.load(out) if add else None
    chosen = [name.strip() for name in features.split(",")] if features else []
    if known and chosen:
        raise click.UsageError("with --add the features are the model's")
    shown = _read(demos, known.features if known else chosen, to_learn=True)
    blank = gestures.no_gestures() if shown.head_angles else Repertoire(features=shown.features)
    base = known or blank
    try:
        tracks = [gestures.trimmed(t, n) if base.preset else t for n, t in shown.tracks.items()]
        model = base.fit(tracks, list(shown.goals.values()), seed=seed)
    except MirrorheadError as error:
        raise FileError(demos, str(error)) from error
    model.save(out)
    click.echo(
        f"Learned {len(set(shown.goals.values()))} goals from {len(tracks)} demonstrations of "
        f"{', '.join(model.features)}. {out} now holds: {', '.join(model.goals)}"
    )
    if plot:
        from mirrorhead.goals.plots import plot_goals

        plot_goals(model, model.goals, plot)


@command.command()
@click.argument("model_path", metavar="MODEL", type=Path)
@click.argument("tracks", metavar="TRACKS.csv", type=Path)
@_csv
@click.option("--stream", is_flag=True, help="List each goal completed within long recordings.")
@click.option("--network-only", is_flag=True, help="Leave out the evidence about end points.")
@_plot
def recognize(
    model_path: Path,
    tracks: Path,
    table: Path | None,
    stream: bool,
    network_only: bool,
    plot: Path | None,
) -> None:
    """Give the probability of each goal for each track, finished or not.

    A track's probabilities sum to 1, as if it had a taught goal; `unknown` is the probability
    that it has none.
    """
    from mirrorhead.goals.repertoire import Repertoire

    _check_outputs([model_path, tracks], table, plot)
    model = Repertoire.load(model_path)
    seen = _read(tracks, model.features, to_learn=False)
    write_table(_events(model, seen) if stream else _posteriors(model, seen, network_only), table)
    if plot:
        from mirrorhead.goals.plots import plot_recognition

        plot_recognition(model, seen.tracks, plot, stream=stream, end_points=not network_only)


@command.command()
@click.argument("model_path", metavar="MODEL", type=Path)
@click.argument("goals", metavar="[GOAL]...", nargs=-1)
@_csv
@_plot
def generate(model_path: Path, goals: Sequence[str], table: Path | None, plot: Path | None) -> None:
    """Write the movement that the network generates for each GOAL, or for all."""
    from mirrorhead.goals.repertoire import Repertoire
    from mirrorhead.goals.track_file import track_rows

    _check_outputs([model_path], table, plot)
    model = Repertoire.load(model_path)
    tracks = {goal: model.generate(goal) for goal in goals or model.goals}
    write_table(track_rows(tracks, model.features, head_angles=model.preset), table)
    if plot:
        from mirrorhead.goals.plots import plot_goals

        plot_goals(model, list(tracks), plot)


def _check_outputs(inputs: list[Path], out: Path | None, plot: Path | None) -> None:
    if plot and plot.suffix.lower() not in PICTURES:
        raise FileError(plot, f"should end in one of {', '.join(PICTURES)}")
    for path in filter(None, (out, plot)):
        if path.resolve() in [given.resolve() for given in inputs]:
            raise FileError(path, "is an input, and would be overwritten")
        check_writable(path)


def _read(path: Path, features: Sequence[str], *, to_learn: bool) -> "TrackFile":
    from mirrorhead.goals.track_file import read_tracks

    file = read_tracks(path, features, to_learn=to_learn)
    if file.dropped_rows:
        click.echo(f"{path}: {file.dropped_rows} rows lack values: taken as lost frames", err=True)
    return file


def _posteriors(model: "Repertoire", seen: "TrackFile", network_only: bool) -> list[list[Any]]:
    from mirrorhead.goals.recognition import Recognizer

    recognizer = Recognizer(model.expectations, end_points=not network_only)
    goals, right = model.goals, 0
    rows: list[list[Any]] = [["sequence", "goal", "probability", "unknown"]]
    for name, track in seen.tracks.items():
        belief = recognizer.read(track)
        right += goals[belief.given_known.argmax()] == seen.goals.get(name)
        for goal, probability in zip(goals, belief.given_known, strict=True):
            cells = as_text_cell(name), as_text_cell(goal)
            rows.append([*cells, f"{probability:.8g}", f"{belief.unknown:.4f}"])
    if seen.goals:
        click.echo(
            f"The most probable goal is the file's in {right} of {len(seen.goals)}.", err=True
        )
    return rows


def _events(model: "Repertoire", seen: "TrackFile") -> Iterator[list[Any]]:
    from mirrorhead.goals.stream import replay

    yield ["sequence", "goal", "probability", "t"]
    for name, track in seen.tracks.items():
        for time_s, reading in replay(model.expectations, track):
            if goal := reading.recognized:
                probability = reading.belief.probabilities[model.goals.index(goal)]
                yield [
                    as_text_cell(name),
                    as_text_cell(goal),
                    f"{probability:.4f}",
                    f"{time_s:.3f}",
                ]
