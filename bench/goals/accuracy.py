"""Goals from three demonstrations, on pen strokes and on walks, with one configuration."""

from collections import defaultdict

import numpy as np

from bench.goals._data import FRACTIONS, OpenEndDtw, cut, split
from bench.results import Result, at_least
from mirrorhead.goals.recognition import Recognizer
from mirrorhead.goals.repertoire import Repertoire

TARGETS = {
    ("characters", "default"): (45, 82, 94),
    ("characters", "network alone"): (42, 78, 92),
    ("forum", "default"): (64, 83, 94),
}


def measure(full):
    for name in ("characters", "forum"):
        yield from _accuracy(name)
    yield from _unknown_and_added(range(5 if full else 2))


def _accuracy(name):
    right, confidence = defaultdict(list), []
    for seed in range(5):
        teach, (tracks, goals) = split(name, seed)
        model, peer = Repertoire().fit(*teach), OpenEndDtw(*teach)
        for fraction in FRACTIONS:
            seen = cut(tracks, fraction)
            posterior = model.predict_proba(seen)
            answers = {
                "default": np.array(model.goals)[posterior.argmax(axis=1)],
                "network alone": model.predict(seen, end_points=False),
                "open-end DTW": [peer.predict(track.states) for track in seen],
            }
            for method, answer in answers.items():
                right[method, fraction] += list(np.array(answer) == goals)
            confidence += zip(posterior.max(axis=1), answers["default"] == goals, strict=True)
    for method in answers:
        for i, fraction in enumerate(FRACTIONS):
            label = f"{name}, {method}: % right at {fraction:.0%} seen"
            value, targets = 100 * np.mean(right[method, fraction]), TARGETS.get((name, method))
            yield at_least(label, value, targets[i]) if targets else Result(label, value)
    stated, hits = np.array(confidence).T
    error = np.abs(np.bincount((stated * 9.999).astype(int), stated - hits)).sum() / len(hits)
    yield Result(f"{name}: expected calibration error, % in 10 bins", 100 * error)


def _unknown_and_added(seeds):
    """Teach the first 15 letters, then add the other 5 one by one."""
    unknown, before, after = [], [], []
    for seed in seeds:
        (shown, labels), (tracks, goals) = split("characters", seed)
        model = Repertoire().fit(shown[:45], labels[:45])
        recognizer, early = Recognizer(model.expectations), len(tracks) * 3 // 4
        unknown.append([recognizer.read(track).unknown > 0.5 for track in tracks])
        before += list(np.array(model.predict(tracks[:early])) == goals[:early])
        for first in range(45, 60, 3):
            model = model.teach(labels[first], shown[first : first + 3])
        among_first = model.predict_proba(tracks[:early])[:, :15].argmax(axis=1)
        after += list(np.array(model.goals)[among_first] == goals[:early])
    yield Result(
        "15 letters taught: % of the other 5 called unknown",
        100 * np.mean(np.array(unknown)[:, early:]),
    )
    yield Result(
        "  % of the taught ones called unknown", 100 * np.mean(np.array(unknown)[:, :early])
    )
    yield Result("  % right among those 15", 100 * np.mean(before))
    yield Result("  the same after the other 5 were added one by one", 100 * np.mean(after))
