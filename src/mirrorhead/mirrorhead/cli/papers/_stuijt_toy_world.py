"""Stuijt's Figs. 8 and 9, on the toy world."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from mirrorhead.cli.comparison import Comparison
from mirrorhead.goals import toy_world as toy
from mirrorhead.goals.plots import save
from mirrorhead.goals.rnnpb import DEFAULT, PAPER, Rnnpb


def reproduce_toy_world(folder: Path, seeds: int) -> Iterator[Comparison]:
    runs = {
        name: [toy.run_toy_world(preset, seed) for seed in range(seeds)]
        for name, preset in (("paper's recipe", PAPER), ("default", DEFAULT))
    }
    paper, default = runs.values()
    _figure_8(folder, default[0].model)
    _figure_9(folder, {name: done[0].model for name, done in runs.items()})

    errors = {
        name: np.array([r.model.fit_.rmse.max() for r in done]) for name, done in runs.items()
    }
    yield Comparison(
        "Fig. 9",
        "the taught sequences are regenerated",
        "yes, in one run",
        "; ".join(
            f"{name}: RMSE {rmse.min():.3f} at best, median {np.median(rmse):.3f}"
            for name, rmse in errors.items()
        ),
        bool(errors["paper's recipe"].min() < 0.05),
        f"A board of {toy.SIDE} x {toy.SIDE}; the paper gives no size.",
    )
    yield Comparison(
        "Sec. 4.3",
        "a path that was not taught gives the right goal",
        "yes, in one run",
        "; ".join(
            f"{name}: {sum(r.right for r in done)} of {seeds}" for name, done in runs.items()
        ),
        sum(run.right for run in paper) > seeds / 2,
    )
    yield Comparison(
        "Sec. 4.3",
        "epsilon on that path",
        "< 0.01",
        "; ".join(
            f"{name}: median {np.median([r.epsilon for r in done]):.3f}, "
            f"below 0.01 in {sum(r.epsilon < 0.01 for r in done)} of {seeds}"
            for name, done in runs.items()
        ),
        bool(np.median([run.epsilon for run in paper]) < 0.01),
    )
    arrivals = [
        toy.perform(run.model, goal, actions, seed)[-1] == (toy.CROSS, toy.DOT)[goal]
        for seed, run in enumerate(default)
        for goal in (0, 1)
        for actions in (toy.ROOK, toy.KING)
    ]
    yield Comparison(
        "Sec. 5",
        "generated states become actions",
        "left to future work",
        f"two different bodies reach the goal in {sum(arrivals)} of {len(arrivals)} runs",
    )


def _figure_8(folder: Path, model: Rnnpb) -> None:
    figure = Figure(figsize=(10, 5), layout="tight")
    for goal, axes in enumerate(figure.subplots(1, 2)):
        for name, squares in toy.paths(goal).items():
            label = f"{name} ({'taught' if name == 'edge' else 'not taught'})"
            axes.plot(*toy.SQUARES[squares].T, "--", label=label)
        performed = toy.SQUARES[toy.perform(model, goal, toy.KING, 0)] + 0.07
        axes.plot(*performed.T, "k.-", lw=0.8, label="performed by a body with diagonal moves")
        axes.plot(*toy.SQUARES[toy.DOT], "ko", *toy.SQUARES[toy.CROSS], "kx", ms=14, mew=3)
        edges = np.arange(toy.SIDE + 1) - 0.5
        axes.set(title=toy.GOALS[goal], xticks=edges, yticks=edges, aspect=1)
        axes.set(xticklabels=[], yticklabels=[])
        axes.grid()
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    figure.suptitle("Fig. 8: the board, and the ways to each goal")
    save(figure, folder / "fig8.png")


def _figure_9(folder: Path, models: dict[str, Rnnpb]) -> None:
    figure = Figure(figsize=(10, 5), layout="tight")
    for goal, (shown, *outputs) in enumerate(figure.subplots(2, 3, sharex=True, sharey=True)):
        shown.plot(toy.perceived()[toy.paths(goal)["edge"]], "k.-", label="taught")
        shown.plot(toy.perceived()[toy.paths(goal)["diagonal"]], "k:", label="diagonal")
        shown.set(title=toy.GOALS[goal], ylabel="distance to the cross", ylim=(0, 1))
        for axes, (name, model) in zip(outputs, models.items(), strict=True):
            axes.plot(model.regenerate(goal), ".-")
            axes.set(title=f"{name}, p = {model.pb_[goal].round(2)}")
    shown.legend()
    figure.supxlabel("step")
    figure.suptitle("Fig. 9: the state sequences, and the network's closed-loop output at seed 0")
    save(figure, folder / "fig9.png")
