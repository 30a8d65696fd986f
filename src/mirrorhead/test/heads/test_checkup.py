import os

import pytest
import serial
from click.testing import CliRunner

from mirrorhead.cli.main import main
from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.backend import BackendContext
from mirrorhead.heads.checkup import check_head
from mirrorhead.heads.emulators.terminal import Terminal
from mirrorhead.heads.emulators.virtual import VirtualCable


class Owner:
    """Answers by watching a head whose positive counts turn it by ``true_signs``."""

    def __init__(self, emulated, true_signs, consents=True):
        self.told, self._emulated, self._consents = [], emulated, consents
        self._signs, self._cable = true_signs, VirtualCable(emulated.line)

    def check(self):
        check_head(self._emulated.context(self._cable), self)
        return "\n".join(self.told)

    def tell(self, text):
        self.told.append(text)
        self._before = self.angles()

    def allows(self, question, homing=False):
        self._cable.sleep(5)
        return self._consents

    def saw(self, question):
        self._cable.sleep(5)
        index = int("look" in question)
        turned = self._signs[index] * (self.angles()[index] - self._before[index])
        assert abs(turned) == pytest.approx(8, abs=0.2)
        return (turned > 0) == ("left" in question or "down" in question)

    def angles(self):
        return [mechanism.angle for mechanism in self._emulated.line.device.mechanisms]


def test_a_sound_biclops_passes(stand_in):
    told = Owner(stand_in("biclops"), (-1, -1)).check()
    assert all(line in told for line in ("Navigator", "homing: ok", "pan: ok", "tilt: ok"))


def test_a_wrong_sign_is_named(stand_in):
    with pytest.raises(MirrorheadError, match=r"write sign: -1 for tilt\."):
        Owner(stand_in("dynamixel"), (1, -1)).check()


@pytest.mark.parametrize("kind", ["biclops", "dynamixel"])
def test_nothing_moves_without_consent(stand_in, kind):
    owner = Owner(stand_in(kind), (1, 1), consents=False)
    start = owner.angles()
    assert "not tested" in owner.check()
    assert owner.angles() == pytest.approx(start, abs=0.05)


def test_servos_at_another_rate_are_found(stand_in):
    emulated = stand_in("dynamixel")
    emulated.line.device.baud = 1_000_000
    with pytest.raises(MirrorheadError, match="At 1000000 baud, these ids answer: 1, 2"):
        Owner(emulated, (1, 1)).check()


def test_a_head_without_power_is_explained(stand_in):
    emulated = stand_in("biclops")
    emulated.line.powered = False
    with pytest.raises(MirrorheadError, match=r"link: no Biclops answers .* power"):
        Owner(emulated, (1, 1)).check()


def test_each_fault_of_a_real_port_is_explained(stand_in):
    emulated = stand_in("dynamixel")

    def expect(message):
        with pytest.raises(MirrorheadError, match=f"port: .* {message}"):
            check_head(BackendContext(emulated.head_file), Owner(emulated, (1, 1)))

    expect("does not exist")
    with Terminal(emulated.line, emulated.port):
        with serial.Serial(str(emulated.port), exclusive=True):
            expect("in use by another program")
        emulated.port.chmod(0)
        if os.geteuid():
            expect("may not be opened by you")
    emulated.port.touch()
    expect("cannot be used as a serial port")


def test_the_command_reports_a_bad_file_without_a_traceback(config):
    result = CliRunner().invoke(main, ["head", "check", str(config / "heads" / "biclops.yaml")])
    assert result.exit_code == 1
    assert "BiclopsDefault.cfg: cannot be read" in result.output
