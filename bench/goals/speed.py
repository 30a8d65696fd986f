"""Time to train, to teach and to take one sample, beside the peers; and a command's start."""

import json
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench.goals._data import OpenEndDtw, split
from bench.peers import run_peer
from bench.results import Result, at_least, at_most
from mirrorhead.cli.tables import write_table
from mirrorhead.goals.recognition import Recognizer
from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.rnnpb import PAPER, Rnnpb
from mirrorhead.goals.signals import sample_times, three_signals
from mirrorhead.goals.stream import GoalStream
from mirrorhead.goals.track_file import track_rows
from mirrorhead.goals.training import Backpropagation

TORCH = ["torch==2.13.0", "numpy"]


def measure(full):
    yield from _training()
    (shown, labels), (tracks, _) = split("characters", 0)
    Repertoire().fit(shown[:6], labels[:6])
    seconds, model = _timed(Repertoire().fit, shown, labels)
    yield at_most("s to teach 20 goals x 3 demonstrations", seconds, 5)
    grown, times = Repertoire().fit(shown[:48], labels[:48]), []
    for first in range(48, 60, 3):
        seconds, grown = _timed(_taught_and_ready, grown, labels[first], shown[first : first + 3])
        times.append(seconds)
    yield at_most("s to add one goal, the slowest of the 17th to the 20th", max(times), 1)
    yield from _updates(model, OpenEndDtw(shown, labels), tracks[::4])
    yield from _start_up(model, tracks[0])


def _timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def _taught_and_ready(model, goal, demonstrations):
    model = model.teach(goal, demonstrations)
    GoalStream(model.expectations)
    return model


def _training():
    signals = three_signals(sample_times())

    def recipe(epochs):
        return Rnnpb(replace(PAPER, trainer=Backpropagation(epochs=epochs))).fit(signals)

    w, v = (start := recipe(0)).layers_.split(start.fit_.weights)
    job = {"signals": np.array(signals).tolist(), "w": w.tolist(), "v": v.tolist()}
    script = Path(__file__).with_name("_torch_recipe.py")
    peer = run_peer(TORCH, script, json.dumps(job | {"check_after": 20, "epochs": 2600}))
    gap = np.abs(recipe(20).fit_.weights - peer["early_weights"]).max()
    yield at_most("largest gap from PyTorch's weights after 20 epochs of the recipe", gap, 1e-3)
    Rnnpb().fit(signals)
    ours = np.mean([_timed(Rnnpb(seed=seed).fit, signals)[0] for seed in range(50)])
    yield Result(
        "s to train the three signals: the paper's recipe in eager PyTorch", peer["seconds"]
    )
    yield Result("ms to train them by default, mean of 50 seeds", 1e3 * ours)
    yield at_least("times as fast", peer["seconds"] / ours, 500)


def _updates(model, peer, tracks):
    recognizer, ours, theirs = Recognizer(model.expectations), [], []
    peer.predict(tracks[0].states)
    recognizer.read(tracks[0])
    for track in tracks:
        recognizer.reset()
        samples = zip(track.times_s.tolist(), track.states, strict=True)
        ours += [_timed(recognizer.update, *sample)[0] for sample in samples]
        theirs += [_timed(peer.predict, track.states[: i + 1])[0] for i in range(len(track))]
    yield Result("us for one update with 20 goals", 1e6 * np.mean(ours))
    yield Result("us for open-end DTW on the prefix so far", 1e6 * np.mean(theirs))
    yield at_most("update time over DTW's", np.mean(ours) / np.mean(theirs), 0.5)

    stream, states = GoalStream(model.expectations), np.concatenate([t.states for t in tracks] * 5)
    times = [_timed(stream.update, 0.02 * i, state)[0] for i, state in enumerate(states)]
    yield Result("us for one update of an endless stream, with segmentation", 1e6 * np.mean(times))
    growth = np.median(times[-2000:]) / np.median(times[:2000])
    yield at_most(f"its time after {len(times):,} samples over that at the start", growth, 1.25)


def _start_up(model, track):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model.save(folder / "model")
        write_table(track_rows({"a": track}, model.features, head_angles=False), folder / "a.csv")
        for words in ("train a.csv -o other", "recognize model a.csv", "generate model a"):
            command = ["mirrorhead", "goals", *words.split()]

            def run(command=command):
                subprocess.run(command, cwd=folder, check=True, capture_output=True)

            seconds = np.median([_timed(run)[0] for _ in range(3)])
            yield at_most(f"s for `goals {command[2]}` on one track, start to end", seconds, 1.5)
