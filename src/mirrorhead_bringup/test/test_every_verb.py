"""The table in docs/live.md names every service and action, and its commands do reach them."""

import re
from pathlib import Path

import click
import pytest
from rclpy import action
from rclpy.node import Node

from mirrorhead.cli.main import main
from mirrorhead.errors import MirrorheadError
from mirrorhead_bringup import graph
from mirrorhead_nodes.study.runner import StudyRunner

ROOT = Path(__file__).parents[3]
TABLE = re.findall(
    r"^\| `(\w+/\w+)` \| `mirrorhead (.+)` \|$", (ROOT / "docs/live.md").read_text(), re.MULTILINE
)


def test_every_service_and_action_is_listed(host, config, tmp_path):
    nodes = [n.add_to(host) for n in graph.head_graph(graph.LIVE_HEAD, "none", graph.LIVE_SCENE)]
    study = {"study": str(min(config.glob("studies/*.yaml"))), "out": str(tmp_path / "out")}
    nodes.append(host.add(StudyRunner, study | {"participant": "p1"}))
    offered = {}
    for node in nodes:
        place = node.get_name(), node.get_namespace()
        offered |= node.get_service_names_and_types_by_node(*place)
        offered |= action.get_action_server_names_and_types_by_node(node, *place)
    own = {
        name[1:]: kind
        for name, [kind] in offered.items()
        if "/_action/" not in name and not kind.partition("/")[0].endswith("_interfaces")
    }
    assert set(own) == set(dict(TABLE))
    # An interface that none of these nodes offers would belong to a node that is missing here.
    folder = ROOT / "src/mirrorhead_msgs"
    defined = {path.stem for path in (*folder.glob("srv/*"), *folder.glob("action/*"))}
    assert defined <= {kind.rpartition("/")[2] for kind in own.values()}


@pytest.mark.parametrize(("name", "command"), TABLE)
def test_the_command_calls_it(monkeypatch, name, command):
    def reach(_node, _kind, called, **_):
        raise MirrorheadError(f"reached {called}")

    monkeypatch.setattr(Node, "create_client", reach)
    monkeypatch.setattr("mirrorhead_nodes.hosting.ActionClient", reach)
    with pytest.raises(click.ClickException, match=f"^reached {name}$"):
        main(command.split(), standalone_mode=False)


def test_a_namespace_before_the_subcommand_is_not_dropped():
    with pytest.raises(click.UsageError, match="after `camera`"):
        main(["calibrate", "--namespace", "left", "camera"], standalone_mode=False)
