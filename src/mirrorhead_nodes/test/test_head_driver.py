import math
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
import serial
from diagnostic_msgs.msg import DiagnosticArray
from mirrorhead_msgs.msg import HeadStatus

from mirrorhead.heads.emulators.stand_in import StandIn
from mirrorhead.heads.emulators.terminal import Terminal
from mirrorhead_nodes.head_contract import HeadProbe, check_contract
from mirrorhead_nodes.head_driver import HeadDriver


@pytest.fixture
def emulate(config, tmp_path):
    @contextmanager
    def plugged_in(kind, **options):
        emulated = StandIn(config / "heads" / f"{kind}.yaml", tmp_path, **options)
        emulated.home()
        with Terminal(emulated.line, emulated.port) as terminal:
            yield emulated, terminal

    return plugged_in


@pytest.mark.parametrize("kind", ["biclops", "dynamixel"])
def test_a_serial_head_keeps_the_contract(host, emulate, kind):
    with emulate(kind) as (emulated, _):
        host.add(HeadDriver, {"head": str(emulated.head_file)})
        check_contract(host, emulated.head)


def test_an_unplugged_head_is_reported_and_comes_back(host, emulate):
    with emulate("dynamixel") as (emulated, terminal):
        host.add(HeadDriver, {"head": str(emulated.head_file)})
        probe, reports = (
            HeadProbe(host, emulated.head),
            host.collect(DiagnosticArray, "/diagnostics"),
        )
        probe.pass_time(0.1)
        terminal.unplug()
        probe.wait("said so", lambda: reports and "does not exist" in reports[-1].status[0].message)
        assert reports[-1].status[0].level == reports[-1].status[0].ERROR
        terminal.plug_in()
        probe.wait_for_state(HeadStatus.READY)
        for point, frame in (((math.nan, 0, 0), ""), ((1, 0, 0), "map"), ((-1, 0, 0), "")):
            assert probe.outcome(probe.look_at(point, frame=frame)).result.message


def test_the_commands_reach_a_driver_that_sigterm_then_stops(host, emulate):
    with emulate("dynamixel") as (emulated, terminal):
        main = "from mirrorhead_nodes.head_driver import HeadDriver; HeadDriver.main()"
        arguments = ["--ros-args", "-p", f"head:={emulated.head_file}"]
        probe = HeadProbe(host, emulated.head)
        with subprocess.Popen([sys.executable, "-c", main, *arguments]) as driver:
            try:
                probe.wait_for_state(HeadStatus.READY)
                cli = [sys.executable, "-c", "from mirrorhead.cli.main import main; main()", "head"]
                subprocess.run([*cli, "look", "1", "-1", "0.1", "--hold", "0"], check=True)
                probe.wait("looked", lambda: probe.angles and probe.angles[-1][0] < -0.78)
                probe.target = (1.5, 0)
                probe.wait("set off", lambda: probe.angles[-1][0] > -0.75)
            finally:
                driver.send_signal(signal.SIGTERM)
        assert driver.returncode == 0
        pan = emulated.line.device.mechanisms[0]
        probe.wait("came to rest", lambda: not pan.ramping)
        assert pan.driven
        serial.Serial(str(terminal.port), exclusive=True).close()
