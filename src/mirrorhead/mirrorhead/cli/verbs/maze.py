"""`mirrorhead maze`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirrorhead.errors import FileError

if TYPE_CHECKING:
    from mirrorhead.imitation.maze.experiment import Score

PICTURE_TYPES = (".png", ".svg", ".pdf", ".jpg")
# The default number of trials falls as the maze grows, to keep a run short.
MOST_TRIALS, FEWEST_TRIALS, CELLS_PER_RUN = 300, 3, 200_000


@click.command()
@click.argument("map_path", metavar="[MAP]", type=Path, required=False)
@click.option(
    "--trials",
    type=click.IntRange(1, 100_000),
    help=f"Lessons, each tested from 12 new starts.  [default: {MOST_TRIALS}; fewer if large]",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--size", type=click.IntRange(3, 1000), help="Generated mazes' side.  [default: 7]")
@click.option("--picture", type=Path, help="Draw the first lesson into this PNG, SVG or PDF file.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
def command(
    map_path: Path | None,
    trials: int | None,
    seed: int,
    size: int | None,
    picture: Path | None,
    as_json: bool,
) -> None:
    """Imitate and infer intent in generated mazes, or on a Moving AI map.

    In each trial the observer babbles and sees four demonstrations to three new goals. The
    method of Shon et al. and the default method are scored on the same new starts.
    """
    if map_path and size:
        raise click.UsageError("--size is for generated mazes; a map has its own")
    if picture and picture.suffix.lower() not in PICTURE_TYPES:
        raise FileError(picture, f"a picture's name should end in {', '.join(PICTURE_TYPES)}")

    import numpy as np
    from tqdm import tqdm

    from mirrorhead.imitation.maze.experiment import run_experiment
    from mirrorhead.imitation.maze.layout import Maze
    from mirrorhead.imitation.maze.lesson import Lesson
    from mirrorhead.imitation.maze.moving_ai import load_map

    loaded, side = load_map(map_path) if map_path else None, size or 7
    cells = len(loaded.cells) if loaded else side**2
    trials = trials or max(FEWEST_TRIALS, min(MOST_TRIALS, CELLS_PER_RUN // cells))

    def lesson(trial: int) -> Lesson:
        rng = np.random.default_rng([seed, trial])
        return Lesson(loaded or Maze.generate(side, rng), rng)

    if picture:
        from mirrorhead.imitation.maze.pictures import lesson_picture, save_picture

        save_picture(lesson_picture(lesson(0)), picture)
    progress = tqdm(range(trials), unit="trial", leave=False, disable=None)
    scores = run_experiment(map(lesson, progress))
    if as_json:
        click.echo(json.dumps({method: asdict(score) for method, score in scores.items()}))
        return
    where = f"a map of {cells:,} connected cells" if loaded else f"generated {side}x{side} mazes"
    click.echo(f"{trials} {'trial' if trials == 1 else 'trials'} on {where}\n")
    click.echo(_table(scores))
    click.echo(f"\nThe picture is in {picture}" if picture else "\n--picture maze.png draws one.")


def _table(scores: "dict[str, Score]") -> str:
    both = scores.values()
    rows = {
        "": list(scores),
        "imitation from new starts": [f"{score.imitation_success:.1%}" for score in both],
        "steps over the optimum": [f"{score.path_ratio:.2f}" for score in both],
    }
    for seen in scores["default"].intent_accuracy:
        rows[f"right goal after {seen}%"] = [f"{score.intent_accuracy[seen]:.1%}" for score in both]
    rows["log loss after 50%"] = [f"{score.intent_log_loss:.2f}" for score in both]
    return "\n".join(
        f"{name:<26}" + "".join(f"{cell:>9}" for cell in cells) for name, cells in rows.items()
    )
