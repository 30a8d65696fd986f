"""The doctor's checks. Each returns what it found, or raises MirrorheadError."""

import itertools
import multiprocessing
import os
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from mirrorhead.attention.memory import load_learned
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.atomic import check_writable
from mirrorhead.files.stored import storage_folder
from mirrorhead.files.wheel_assets import models_folder
from mirrorhead.heads.backend import BUILT_IN, BackendContext, connect_patiently, load_backend
from mirrorhead.heads.description import HeadDescription
from mirrorhead.perception.networks import MODELS, Network
from mirrorhead.perception.sources import Video
from mirrorhead_bringup import graph
from mirrorhead_bringup.running import run_simulation
from mirrorhead_nodes import shared_memory
from mirrorhead_nodes.hosting import Host
from mirrorhead_nodes.messages.images import image_message
from mirrorhead_sim.stage import Stage, Steps

FRAMES = 30
DARK_LEVEL = 15
NEEDED_SHARED_MEMORY_MB = 200
DDS_PATIENCE_S = 30


def check_models() -> str:
    for member in MODELS.members:
        Network(Path(member).name)
    return f"{len(MODELS.members)} networks load from {models_folder()}"


def check_storage() -> str:
    check_writable(storage_folder() / "anything")
    files = [file for file in sorted(storage_folder().rglob("*.json")) if load_learned(file)]
    return f"{len(files)} stored files are whole in {storage_folder()}"


def check_camera(source: str) -> str:
    with Video(source) as video:
        frames = list(itertools.islice(video, FRAMES))
    last = frames[-1]
    if last.pixels.mean() < DARK_LEVEL:
        raise MirrorheadError(f"{source} sends black images: is the lens covered?")
    height, width = last.pixels.shape[:2]
    rate = last.index / last.time_s if last.index else video.fps
    return f"{source} gives {width}x{height} at {rate:.0f} frames a second"


def check_head(path: Path) -> str:
    kind = HeadDescription.load(path).backend.type.lower()
    if kind not in BUILT_IN:
        return f"{path} is valid; a {kind} head is reached only by the running stack"
    backend = load_backend(BackendContext(path))
    try:
        connect_patiently(backend, only_probe=True)
    finally:
        backend.close()
    return f"the {kind} head answers" + ("" if backend.homed else ", and has yet to be homed")


def check_dds() -> str:
    """Send camera-sized images from another process, as a launched graph does."""
    topic = f"mirrorhead_doctor_{os.getpid()}"
    with Host() as host:
        free_mb = shutil.disk_usage(shared_memory.FOLDER).free / 1e6
        if free_mb < NEEDED_SHARED_MEMORY_MB:
            raise MirrorheadError(
                f"{shared_memory.FOLDER} has {free_mb:.0f} MB free, and a launched graph needs "
                f"{NEEDED_SHARED_MEMORY_MB}; in Docker, raise --shm-size"
            )
        images = host.collect(Image, topic)
        sender = multiprocessing.get_context("spawn").Process(target=_send_images, args=(topic,))
        sender.start()
        try:
            arrived = host.spin_until(lambda: len(images) >= FRAMES, DDS_PATIENCE_S)
        finally:
            sender.kill()
            sender.join()
    if not arrived:
        raise MirrorheadError(
            f"{len(images)} of {FRAMES} images passed between two processes in {DDS_PATIENCE_S} s: "
            "is the loopback interface down, or does a firewall block UDP on it?"
        )
    domain, network = os.environ.get("ROS_DOMAIN_ID") or 0, os.environ["MIRRORHEAD_NETWORK"]
    return f"images pass between two processes (domain {domain}, network {network})"


def _send_images(topic: str) -> None:
    with Host() as host:
        publisher = host.client.create_publisher(Image, topic, 1)
        image = image_message(np.zeros((480, 640, 3), np.uint8), Header())
        host.client.create_timer(1 / 30, lambda: publisher.publish(image))
        host.spin_until(lambda: False, 2 * DDS_PATIENCE_S)


def check_gazebo() -> str:
    def measure(stage: Stage) -> Steps[Any]:
        yield from stage.wait(0.5)
        start_s = time.monotonic()
        yield from stage.wait(2.0)
        return 2.0 / (time.monotonic() - start_s)

    stack = {node.name for node in graph.simulated_graph(graph.GAZEBO_HEAD, graph.DEFAULT_SCENE)}
    return f"renders, at a real-time factor of {run_simulation(measure, without=stack):.2f}"
