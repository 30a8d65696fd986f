"""Stuijt's Figs. 3-7, on the three signals. The paper's recipe is shown at its best seed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from tqdm import trange

from mirrorhead.arrays import Floats
from mirrorhead.cli.comparison import Comparison
from mirrorhead.goals.plots import save
from mirrorhead.goals.rnnpb import PAPER, Rnnpb
from mirrorhead.goals.signals import NAMES, sample_times, sinusoid, three_signals
from mirrorhead.goals.training import Backpropagation

T = sample_times()
SIGNALS = three_signals(T)
LONG_TRAINING = replace(PAPER, trainer=Backpropagation(epochs=26_000))


def reproduce_signals(folder: Path, seeds: int) -> Iterator[Comparison]:
    papers = [
        Rnnpb(PAPER, seed=seed).fit(SIGNALS)
        for seed in trange(seeds, desc="Training", leave=False, disable=None)
    ]
    defaults = [Rnnpb(seed=seed).fit(SIGNALS) for seed in range(seeds)]
    paper = min(papers, key=_error)
    yield Comparison(
        "Fig. 3",
        "the three signals are regenerated in closed loop",
        "yes, in one run",
        f"paper's recipe: {sum(_error(m) < 0.05 for m in papers)} of {seeds} seeds at RMSE < 0.05; "
        f"default: {sum(_error(m) < 0.01 for m in defaults)} of {seeds} at RMSE < 0.01",
        _error(paper) < 0.05,
        f"30 samples 0.35 apart; the paper gives neither. Figs. 3-7 show its recipe at the best "
        f"seed, {paper.seed}, and the default at seed 0.",
    )
    _figure_3(folder, paper, defaults[0])
    yield _figure_4(folder, paper, defaults[0])
    longer = _error(Rnnpb(LONG_TRAINING, seed=paper.seed).fit(SIGNALS))
    yield Comparison(
        "Sec. 4.1",
        "training for too long becomes unstable",
        "yes",
        f"RMSE {_error(paper):.3f} after 2,600 epochs, {longer:.3f} after 26,000",
        longer > 0.1,
    )
    yield from _figure_5(folder, paper, defaults[0])
    yield _figure_6(folder, paper, defaults[0])
    yield from _figure_7(folder, paper, defaults[0])


def _error(model: Rnnpb) -> float:
    return float(model.fit_.rmse.max())


def _figure_3(folder: Path, paper: Rnnpb, default: Rnnpb) -> None:
    figure = Figure(figsize=(10, 6), layout="tight")
    grid = figure.subplots(3, 3, sharex=True, sharey=True)
    for k, row in enumerate(grid):
        row[0].plot(T, SIGNALS[k], "k.-")
        row[0].set(title=NAMES[k], ylim=(0, 1))
        for axes, name, model in zip(
            row[1:], ("paper's recipe", "default"), (paper, default), strict=True
        ):
            axes.plot(T, model.regenerate(k), ".-")
            axes.set(title=f"{name}, p = {model.pb_[k].round(2)}")
    figure.supxlabel("t")
    figure.suptitle("Fig. 3: the signals, and the network's closed-loop output")
    save(figure, folder / "fig3.png")


def _figure_4(folder: Path, paper: Rnnpb, default: Rnnpb) -> Comparison:
    history = paper.pb_history(SIGNALS)
    figure = Figure(figsize=(9, 6), layout="tight")
    for k, (learning, recognition) in enumerate(figure.subplots(3, 2, sharex=True, sharey=True)):
        learning.plot(paper.fit_.pb_history[:, k], label=["p1", "p2"])
        recognition.plot(history[:, k])
        recognition.hlines(paper.pb_[k], 0, len(history), colors="k", linestyles=":")
        learning.set(title=f"learning {NAMES[k]}", ylim=(0, 1))
        recognition.set(title=f"recognising {NAMES[k]} (dotted: as learned)")
    learning.legend()
    figure.supxlabel("epoch")
    figure.suptitle("Fig. 4: the PB vector under the paper's recipe")
    save(figure, folder / "fig4.png")
    gaps = _gaps(paper, history[-1])
    ours = _gaps(default, default.recognize(SIGNALS)).diagonal()
    return Comparison(
        "Fig. 4",
        "recognition ends at the PB vectors that were learned",
        "yes; the third did not settle",
        f"epsilon {gaps.diagonal().round(3)} with the paper's recipe, {ours.round(3)} by default",
        gaps.argmin(axis=1).tolist() == [0, 1, 2] and bool(gaps.diagonal().max() < 0.1),
    )


def _gaps(model: Rnnpb, found: Floats) -> Floats:
    """Eq. 7, (found, learned)."""
    return np.linalg.norm(found[:, None] - model.pb_, axis=2)


def _figure_5(folder: Path, paper: Rnnpb, default: Rnnpb) -> Iterator[Comparison]:
    sigmas = np.array([0, 0.05, 0.1, 0.18, 0.3, 0.45, 0.6])
    rng, truth = np.random.default_rng(0), np.arange(3)

    def noisy(trials: int) -> list[Floats]:
        noise = rng.normal(size=(len(sigmas), 3, trials, len(T))) * sigmas[:, None, None, None]
        return list((np.array(SIGNALS)[:, None] + noise).reshape(-1, len(T)))

    gaps = _gaps(paper, paper.recognize(noisy(12))).reshape(len(sigmas), 3, -1, 3)
    by_paper = (gaps.argmin(axis=3) == truth[:, None]).mean(axis=2)
    chosen = default.predict(noisy(1000)).reshape(len(sigmas), 3, -1)
    by_default = (chosen == truth[:, None]).mean(axis=(1, 2))

    figure = Figure(figsize=(13, 3.6), layout="tight")
    *panels, last = figure.subplots(1, 4)
    for k, axes in enumerate(panels):
        for j in range(3):
            axes.plot(
                sigmas, gaps[:, k, :, j].mean(axis=1), "-" if j == k else "--", label=NAMES[j]
            )
        axes.set(
            title=f"shown {NAMES[k]}", xlabel="sigma", ylabel="epsilon to the PB of", ylim=(0, 1)
        )
    panels[0].legend()
    last.plot(sigmas, by_paper.mean(axis=1), ".-", label="paper's recipe")
    last.plot(sigmas, by_default, ".-", label="default")
    last.set(title="share recognised", xlabel="sigma", ylim=(0, 1.03))
    last.legend()
    figure.suptitle("Fig. 5: recognition under noise; epsilon is the paper's recipe's")
    save(figure, folder / "fig5.png")
    yield Comparison(
        "Fig. 5",
        "the right PB vector stays the nearest under noise",
        "up to sigma 0.18",
        f"paper's recipe: {by_paper[3].mean():.0%} of 36 at 0.18, "
        f"{by_paper[-1].mean():.0%} at 0.6; "
        f"default: {by_default[3]:.1%} of 3,000 at 0.18, {by_default[-1]:.1%} at 0.6",
        bool(by_paper[:4].mean(axis=1).min() >= 0.75),
    )
    best = by_paper.mean(axis=0)
    yield Comparison(
        "Fig. 5",
        "the signal that is most robust to noise",
        NAMES[1],
        ", ".join(f"{name}: {share:.0%} right" for name, share in zip(NAMES, best, strict=True)),
        bool(best[1] == best.max()),
    )


def _figure_6(folder: Path, paper: Rnnpb, default: Rnnpb) -> Comparison:
    frequencies, amplitudes = np.linspace(2, 4, 21), np.linspace(0.5, 1, 6)
    shown = [sinusoid(T, f, a) for a in amplitudes for f in frequencies]
    figure = Figure(figsize=(10, 3.8), layout="tight")
    lowest = []
    for axes, name, model in zip(
        figure.subplots(1, 2), ("paper's recipe", "default"), (paper, default), strict=True
    ):
        epsilon = _gaps(model, model.recognize(shown))[:, 0].reshape(len(amplitudes), -1)
        row, column = np.unravel_index(epsilon.argmin(), epsilon.shape)
        lowest.append((frequencies[column], amplitudes[row]))
        figure.colorbar(axes.pcolormesh(frequencies, amplitudes, epsilon), label="epsilon")
        axes.plot(3, 0.8, "r+")
        axes.set(title=name, xlabel="frequency f", ylabel="amplitude A")
    figure.suptitle("Fig. 6: distance from the PB vector of sin 3t (+), for (A sin ft + 1) / 2")
    save(figure, folder / "fig6.png")
    return Comparison(
        "Fig. 6",
        "epsilon is least at the learned frequency and amplitude",
        "f = 3, A = 0.8",
        "paper's recipe: f = {:.1f}, A = {:.1f}; default: f = {:.1f}, A = {:.1f}".format(
            *lowest[0], *lowest[1]
        ),
        bool(np.allclose(lowest[0], (3, 0.8))),
    )


def _figure_7(folder: Path, paper: Rnnpb, default: Rnnpb) -> Iterator[Comparison]:
    sweeps = {
        "frequency": [sinusoid(T, f) for f in np.linspace(2, 7, 51)],
        "amplitude": [sinusoid(T, 3, a) for a in np.linspace(0.5, 1, 11)],
    }
    figure = Figure(figsize=(10, 5), layout="tight")
    jumps = {}
    for axes, name, model in zip(
        figure.subplots(1, 2), ("paper's recipe", "default"), (paper, default), strict=True
    ):
        for (sweep, shown), style in zip(sweeps.items(), (".-", "^-"), strict=True):
            found = model.recognize(shown)
            steps = np.linalg.norm(np.diff(found, axis=0), axis=1)
            jumps[name, sweep] = steps.max() / np.linalg.norm(np.ptp(found, axis=0))
            axes.plot(*found.T, style, lw=0.5, label=sweep)
        axes.scatter(*model.pb_.T, s=220, facecolors="none", edgecolors="k")
        for label, pb in zip(NAMES, model.pb_, strict=True):
            axes.annotate(label, pb, xytext=(9, 9), textcoords="offset points")
        axes.set(title=name, xlabel="p1", ylabel="p2", xlim=(0, 1), ylim=(0, 1))
    axes.legend()
    figure.suptitle(
        "Fig. 7: the PB plane, as frequency goes from 2 to 7 and amplitude from 0.5 to 1"
    )
    save(figure, folder / "fig7.png")
    for sweep, smooth in (("frequency", True), ("amplitude", False)):
        jump = jumps["paper's recipe", sweep]
        yield Comparison(
            "Fig. 7",
            f"the PB vector moves smoothly with {sweep}",
            "yes" if smooth else "no",
            f"the largest step is {jump:.0%} of the range that it covers",
            bool(jump < 0.25) == smooth,
            "With the paper's recipe. Under 25% counts as smooth.",
        )
