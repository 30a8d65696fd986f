"""Hosts a graph in this process, which needs no `launch`."""

import os
import tempfile
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import domain_coordinator

from mirrorhead_bringup import graph
from mirrorhead_nodes.hosting import Host, stop_requests
from mirrorhead_sim.simulator import Simulator
from mirrorhead_sim.stage import Script


def run_simulation(
    script: Script,
    *,
    scene: Path = graph.DEFAULT_SCENE,
    head: Path = graph.GAZEBO_HEAD,
    true_head: Path | None = None,
    seed: int = 0,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    without: Collection[str] = (),
) -> Any:
    """Play ``script`` in Gazebo to the whole stack, and return what the script returns.

    ``parameters`` and ``without`` go by node name. ``true_head`` is what Gazebo builds, if that
    differs from what the stack is told.
    """
    world = {"scene": str(scene), "head": str(true_head or head), "seed": seed}
    nodes = [
        node.with_parameters((parameters or {}).get(node.name, {}))
        for node in graph.simulated_graph(head, scene)
        if node.name not in without
    ]
    return host_simulation(partial(Simulator, script), world, nodes).result


def host_simulation(
    simulator_type: Callable[..., Simulator], world: Mapping[str, Any], nodes: list[graph.NodeSpec]
) -> Simulator:
    """Run until the simulator has finished. Any stop request ends as KeyboardInterrupt."""
    arguments = ["--ros-args", "--params-file", str(graph.PARAMETERS), "--log-level", "error"]
    with private_world(), stop_requests() as stop, Host(arguments) as host:
        simulator = host.add(simulator_type, world)
        for node in nodes:
            node.add_to(host)
        host.spin_until(lambda: stop or simulator.finished)
    if stop:
        raise KeyboardInterrupt
    return simulator


def host_graph(nodes: list[graph.NodeSpec], parameters: Path, namespace: str | None = None) -> None:
    """Run until a stop request, or until a node has finished, as at the end of a video."""
    arguments = ["--ros-args", "--params-file", str(parameters)]
    with stop_requests() as stop, Host(arguments, namespace=namespace) as host:
        running = [node.add_to(host) for node in nodes]
        host.spin_until(lambda: stop or any(node.finished for node in running))


def simulation_environment(storage: str) -> dict[str, str]:
    """A simulation meets no other Gazebo, and neither reads nor changes what the user taught."""
    return {"GZ_PARTITION": f"mirrorhead-{uuid.uuid4().hex}", "MIRRORHEAD_HOME": storage}


@contextmanager
def private_world() -> Iterator[None]:
    with ExitStack() as stack:
        environment = simulation_environment(stack.enter_context(tempfile.TemporaryDirectory()))
        if not os.environ.get("ROS_DOMAIN_ID"):
            environment["ROS_DOMAIN_ID"] = str(stack.enter_context(domain_coordinator.domain_id()))
        before = dict(os.environ)
        stack.callback(os.environ.update, before)
        for name in environment:
            stack.callback(os.environ.pop, name)
        os.environ.update(environment)
        yield
