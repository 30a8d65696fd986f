"""Writes the reference from the running graph: `python -m mirrorhead_bringup.reference FILE`."""

import json
import pkgutil
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.action import get_action_server_names_and_types_by_node
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy

from mirrorhead.files.atomic import write_text
from mirrorhead.files.text import read_text
from mirrorhead_bringup import graph
from mirrorhead_bringup.running import private_world
from mirrorhead_nodes.hosting import Host
from mirrorhead_nodes.on_demand import OnDemandNode, has_subscribers

COMMAND = "./run python -m mirrorhead_bringup.reference docs/reference.md"
UNEXPLAINED = "(to be written)"
OFFER = re.compile(r"^\| `(\S+)` \| (?:.*topic|service|action) \| `\S+` \| (.*) \|$", re.MULTILINE)
FIRST_NODE = "\n## `"
TYPE_NAMES = {bool: "bool", int: "integer", float: "double", str: "string"}

# What every node has, and what depends on optional packages. The introduction covers both.
COMMON_TYPES = ("rcl_interfaces/", "type_description_interfaces/", "diagnostic_msgs/")
OPTIONAL_TYPES = ("hri_msgs/", "tf2_msgs/")
COMMON_PARAMETERS = ("use_sim_time", "start_type_description_service")

Names = list[tuple[str, list[str]]]


def stack() -> list[graph.NodeSpec]:
    """The head and camera wait for a Gazebo that never comes, so that no device is touched."""
    return graph.head_graph(graph.GAZEBO_HEAD, "gazebo", graph.DEFAULT_SCENE)


def regenerate(old: str) -> str:
    """ROS cannot say what a topic means, so that column and the introduction are carried over."""
    meanings = dict(OFFER.findall(old))
    sections = [old.partition(FIRST_NODE)[0].rstrip()]
    with private_world(), tempfile.TemporaryDirectory() as folder:
        with Host(["--ros-args", "--log-level", "error"]) as host:
            nodes = [_add(host, spec) for spec in stack()]
            _wake(host, nodes)
            sections += [text for node in nodes for text in _section(node, meanings)]
        # These two would start Gazebo and a study as soon as they were spun.
        with Host() as host, redirect_stdout(None):
            for spec in _session_nodes(Path(folder)):
                sections += _section(_add(host, spec), meanings)
    return "\n\n".join(sections) + "\n"


def _session_nodes(folder: Path) -> list[graph.NodeSpec]:
    head, scene = graph.GAZEBO_HEAD, graph.DEFAULT_SCENE
    study = {"study": str(graph.CONFIG / "studies/delay.yaml"), "out": str(folder / "study")}
    return [
        graph.demo_node(head, scene, trials=1, seed=0, out=folder, gui=False),
        graph.NodeSpec("study", "mirrorhead_nodes.study.runner:StudyRunner", study),
    ]


def _add(host: Host, spec: graph.NodeSpec) -> Node:
    """Once a parameter has been given a value, ROS forgets its default."""
    declared: dict[str, tuple[Any, ParameterDescriptor]] = {}

    class Observed(pkgutil.resolve_name(spec.node_type)):  # type: ignore[misc]
        declarations = declared

        def declare_parameter(self, name: str, value: Any = None, *more: Any, **named: Any) -> Any:
            parameter = super().declare_parameter(name, value, *more, **named)
            declared[name] = value, self.describe_parameter(name)
            return parameter

    return host.add(Observed, spec.parameters)


def _wake(host: Host, nodes: Iterable[Node]) -> None:
    for node in (node for node in nodes if isinstance(node, OnDemandNode)):
        for output in list(node.publishers):
            if output.msg_type.__module__.replace(".", "/").startswith(OPTIONAL_TYPES):
                continue
            host.client.create_subscription(output.msg_type, output.topic_name, lambda _: None, 1)
            host.spin_until(partial(has_subscribers, output), 10)
        node.review()


def _section(node: Any, meanings: Mapping[str, str]) -> Iterator[str]:
    place = node.get_name(), node.get_namespace()
    yield f"## `{node.get_name()}`"
    for verb, names in (
        ("Subscribes to", node.get_subscriber_names_and_types_by_node(*place)),
        ("Calls", node.get_client_names_and_types_by_node(*place)),
    ):
        if used := [f"`{name}`" for name, _ in _own(names)]:
            yield f"{verb} {', '.join(used)}."

    latched = {
        publisher.topic_name.lstrip("/")
        for publisher in node.publishers
        if publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
    }
    offered = [
        (
            f"`{name}`",
            "latched topic" if name in latched else kind,
            f"`{interface}`",
            meanings.get(name, UNEXPLAINED),
        )
        for kind, names in (
            ("topic", node.get_publisher_names_and_types_by_node(*place)),
            ("service", node.get_service_names_and_types_by_node(*place)),
            ("action", get_action_server_names_and_types_by_node(node, *place)),
        )
        for name, interface in _own(names)
    ]
    yield _table(("offers", "kind", "type", "meaning"), offered)
    yield _table(
        ("parameter", "type", "default", "range", "at run time", "description"),
        [
            _row(name, *rest)
            for name, rest in node.declarations.items()
            if name not in COMMON_PARAMETERS
        ],
    )


def _own(names: Names) -> list[tuple[str, str]]:
    return [
        (name if name == "/clock" else name.lstrip("/"), re.sub("/.*/", "/", types[0]))
        for name, types in sorted(names)
        if "/_action/" not in name and not types[0].startswith(COMMON_TYPES + OPTIONAL_TYPES)
    ]


def _row(name: str, default: Any, descriptor: ParameterDescriptor) -> tuple[str, ...]:
    limits = [*descriptor.integer_range, *descriptor.floating_point_range]
    allowed = [f"{limit.from_value:.10g} to {limit.to_value:.10g}" for limit in limits]
    return (
        f"`{name}`",
        TYPE_NAMES.get(type(default), "array"),
        f"`{json.dumps(default)}`",
        "".join(allowed) or descriptor.additional_constraints.removeprefix("one of "),
        "no" if descriptor.read_only else "yes",
        descriptor.description.rstrip(".").replace("|", r"\|") + ".",
    )


def _table(titles: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (titles, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(titles), *lines[1:]])


def main(path: Path) -> None:
    text = regenerate(read_text(path, limit_mb=1))
    write_text(path, text)
    if UNEXPLAINED in text:
        sys.exit(f"{path}: now replace each {UNEXPLAINED} with what the name means")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "docs/reference.md"))
