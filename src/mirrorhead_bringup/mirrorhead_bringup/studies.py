"""Hosts a simulated study, and the replay of a recording."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from mirrorhead.attention.scene import Scene
from mirrorhead.errors import FileError
from mirrorhead.perception.calibration import Looks
from mirrorhead.study import recorded
from mirrorhead.study.bag_reader import BagReader
from mirrorhead.study.design import Study
from mirrorhead.study.provenance import restore_instructor
from mirrorhead_bringup import graph
from mirrorhead_bringup.running import host_simulation, private_world
from mirrorhead_nodes.hosting import Host
from mirrorhead_nodes.study.recorder import ESTIMATOR, IMAGES, PLANNER
from mirrorhead_nodes.study.replayer import FACES, Replayer
from mirrorhead_sim.participant import take_part
from mirrorhead_sim.simulator import Simulator
from mirrorhead_sim.stage import Stage

REPLAY_NAMESPACE = "replay"


def simulate_study(
    study: Path,
    options: Mapping[str, Any],
    *,
    scene: Path = graph.DEFAULT_SCENE,
    head: Path = graph.GAZEBO_HEAD,
    seed: int = 0,
) -> Stage:
    """``options`` are the study node's parameters. Returns the stage, which holds the truth."""
    design = Study.load(study)
    design.check_scene(Scene.load(scene).targets)
    if design.begin_on == "operator":
        raise FileError(study, "begin_on: a simulation has no operator")
    runner = graph.NodeSpec(
        "study", "mirrorhead_nodes.study.runner:StudyRunner", {"study": str(study), **options}
    )
    script = partial(take_part, interval_s=design.interval_s)
    world = {"scene": str(scene), "head": str(head), "seed": seed}
    nodes = [runner, *graph.simulated_graph(head, scene)]
    stage: Stage = host_simulation(partial(Simulator, script), world, nodes).result
    return stage


@contextmanager
def replaying(
    recording: Path, out: Path, *, from_images: bool = False, real_time: bool = False
) -> Iterator[tuple[Host, Replayer]]:
    """The stack without its driver, in a namespace and a storage folder of its own.

    So no head moves, and nothing that was learned changes.
    """
    bag = BagReader(recording)
    needed = IMAGES if from_images else FACES
    if not any(bag.messages([needed])):
        raise FileError(recording, f"holds no {needed}" + "; record with --images" * from_images)
    options = {
        "recording": str(recording),
        "out": str(out),
        "from_images": from_images,
        "real_time": real_time,
    }
    arguments = ["--ros-args", "--log-level", "error", "-r", "/clock:=clock"]
    with (
        private_world(),
        tempfile.TemporaryDirectory() as folder,
        Host(arguments, namespace=REPLAY_NAMESPACE) as host,
    ):
        replayer = host.add(Replayer, options)
        restore_instructor(bag.provenance)
        for node in _recorded_graph(bag, Path(folder)):
            if from_images or node.name != "face_detector":
                node.add_to(host)
        yield host, replayer


def _recorded_graph(bag: BagReader, folder: Path) -> list[graph.NodeSpec]:
    parameters = bag.provenance.get("parameters", {})
    head, scene = folder / "head.yaml", folder / "scene.yaml"
    if text := bag.provenance.get("files", {}).get("head"):
        head.write_text(text, encoding="utf-8")
        recorded.first_scene(bag).save(scene)
        nodes = [
            n
            for n in graph.head_graph(head, "none", scene)
            if n.name in ("face_detector", ESTIMATOR, PLANNER)
        ]
    elif parameters.get(ESTIMATOR, {}).get("head"):
        raise FileError(bag.path, "lacks the head's file, which was on another machine")
    else:
        nodes = graph.watching_graph("none")
    calibration = folder / "calibration.json"
    calibration.write_text(bag.provenance.get("calibration") or Looks().file_text())
    instructor = bag.provenance.get("instructor", "")
    replayed: dict[str, dict[str, Any]] = {
        "face_detector": {"image_transport": "compressed", "reliable": True},
        ESTIMATOR: {"instructor": instructor, "calibration": str(calibration)},
        PLANNER: {"saliency": "scene"},
    }
    return [
        graph.NodeSpec(
            node.name,
            node.node_type,
            {
                **parameters.get(node.name, {}),
                **node.parameters,
                **replayed.get(node.name, {}),
                "use_sim_time": True,
            },
        )
        for node in nodes
    ]
