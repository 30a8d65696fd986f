"""Ten times the load at once: 300 frames a second, 10 faces, 100 targets and 100 goals."""

import cv2
import numpy as np
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from mirrorhead_msgs.msg import HeadPoses

from bench.results import Result, at_least, at_most
from bench.stack._rig import LatencyProbe, desk, mirroring_graph, running, write_clip
from mirrorhead.goals import gestures
from mirrorhead.goals.track import Track
from mirrorhead_nodes.hosting import Host


def _ten_faces(pixels):
    face = cv2.resize(pixels[:240, 200:440], (200, 200))
    return np.tile(face, (2, 5, 1))


def _hundred_gestures(rng):
    phases = np.linspace(0, np.pi, 45)[:, None] * np.arange(1, 5)
    tracks = [Track.evenly(np.sin(phases) @ rng.normal(0, 0.1, (4, 3)), 1.5) for _ in range(100)]
    return gestures.no_gestures().fit(tracks, [f"gesture {i}" for i in range(100)])


def measure(full):
    rng = np.random.default_rng(0)
    with desk() as folder:
        write_clip(folder / "crowd.avi", 300, _ten_faces)
        places = rng.uniform((0.2, -0.8, 0), (0.8, 0.8, 0.6), (100, 3)).tolist()
        targets = {f"target {i}": {"position": place} for i, place in enumerate(places)}
        (folder / "scene.yaml").write_text(yaml.safe_dump({"targets": targets}))
        _hundred_gestures(rng).save(folder / "goals.json")
        goals = {"goal_recognizer": {"goals_file": str(folder / "goals.json")}}
        nodes = mirroring_graph(folder, "crowd.avi", folder / "scene.yaml")
        nodes = [node.with_parameters(goals.get(node.name, {})) for node in nodes]
        for separate, label in ((False, "one process"), (True, "separate processes")):
            with running(nodes, separate=separate), Host() as host:
                yield from _watch(host, label, 30 if full else 6)


def _watch(host, label, half_s):
    probe = LatencyProbe(host)
    poses = host.collect(HeadPoses, "head_poses")
    reports = host.collect(DiagnosticArray, "/diagnostics")
    probe.wait_for_frames(100)
    (_, early_ms), (_, late_ms) = probe.measure(half_s), probe.measure(half_s)
    detector = [s for report in reports for s in report.status if s.name == "/face_detector"][-1]
    dropped = next(int(pair.value) for pair in detector.values if "dropped" in pair.key)
    yield Result(f"{label}: faces tracked", np.median([len(message.poses) for message in poses]))
    yield Result(f"{label}: frames handled a second", len(late_ms) / half_s)
    yield Result(f"{label}: median latency, ms", np.median(late_ms))
    yield Result(f"{label}: 99th percentile, ms", np.percentile(late_ms, 99))
    growth = np.median(late_ms) / np.median(early_ms)
    yield at_most(f"{label}: median latency, second half over first", growth, 1.25)
    yield at_least(f"{label}: dropped frames counted in diagnostics", dropped, 1)
