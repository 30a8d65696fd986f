"""The launch scenarios without `launch`: each node's executable as a process of its own."""

import signal

import pytest
from scenarios import SCENARIOS, start


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.gazebo] * (name == "sim")) for name in SCENARIOS]
)
def test_scenario(name, tmp_path, cleanup, host):
    scenario = SCENARIOS[name](tmp_path, cleanup)
    processes = {node.name: start(node) for node in scenario.nodes}
    try:
        scenario.check(host)
    finally:
        for process in processes.values():
            process.send_signal(signal.SIGINT)
        statuses = {name: process.wait(30) for name, process in processes.items()}
    assert statuses == dict.fromkeys(processes, 0)
