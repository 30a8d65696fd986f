"""The scenarios under the real launch files. Run by `colcon test` or `launch_test` on Jazzy."""

import os
import sys
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path

import domain_coordinator
import pytest

launch_testing = pytest.importorskip("launch_testing", reason="needs a ROS 2 Jazzy installation")

from launch import LaunchDescription  # noqa: E402
from launch.actions import IncludeLaunchDescription  # noqa: E402

from mirrorhead_bringup import graph  # noqa: E402
from mirrorhead_nodes.hosting import Host  # noqa: E402

sys.path.append(str(Path(__file__).parent))  # launch_test reads no pytest settings.
from scenarios import SCENARIOS  # noqa: E402


@pytest.mark.launch_test
@launch_testing.parametrize("name", list(SCENARIOS))
def generate_test_description(name):
    cleanup = ExitStack()
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    domain = cleanup.enter_context(domain_coordinator.domain_id())
    os.environ.update(ROS_DOMAIN_ID=str(domain), MIRRORHEAD_HOME=str(folder / "home"))
    scenario = SCENARIOS[name](folder, cleanup)
    launch_file = graph.CONFIG.parent / "launch" / scenario.launch_file
    actions = [
        IncludeLaunchDescription(str(launch_file), launch_arguments=scenario.arguments.items()),
        launch_testing.actions.ReadyToTest(),
    ]
    return LaunchDescription(actions), {"scenario": scenario, "cleanup": cleanup}


class TestRunning(unittest.TestCase):
    def test_scenario(self, scenario):
        with Host() as host:
            scenario.check(host)


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_exit_codes(self, proc_info, cleanup):
        cleanup.close()
        launch_testing.asserts.assertExitCodes(proc_info)
