"""The launch scenarios without `launch`: each node's executable as a process of its own."""

import json
import runpy
import signal
import subprocess
from pathlib import Path

import pytest
from ament_index_python import get_package_prefix

from mirrorhead_bringup import graph

SCENARIOS = runpy.run_path(str(Path(__file__).with_name("scenarios.py")))["SCENARIOS"]


def start(node):
    executable = Path(get_package_prefix(node.package), "lib", node.package, node.executable)
    arguments = ["--ros-args", "--params-file", graph.PARAMETERS, "-r", f"__node:={node.name}"]
    for name, value in node.parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value)}"]
    return subprocess.Popen([executable, *arguments])


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name, tmp_path, host):
    scenario = SCENARIOS[name](tmp_path)
    processes = {node.name: start(node) for node in scenario.nodes}
    try:
        scenario.check(host)
    finally:
        for process in processes.values():
            process.send_signal(signal.SIGINT)
        statuses = {name: process.wait(30) for name, process in processes.items()}
    assert statuses == dict.fromkeys(processes, 0)
