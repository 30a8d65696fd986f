import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.node import WARN, MirrorheadNode, Status


class Lamp(MirrorheadNode):
    def __init__(self, **options):
        super().__init__("lamp", **options)
        self.changes = []
        self.parameter("level", 0.5, "Brightness.", limits=(0, 1), on_change=self.changes.append)
        self.parameter("hue", "red", "Hue.", choices=("red", "blue"), on_change=self.changes.append)
        self.parameter("socket", 1, "Where it is plugged in.")

    def status(self):
        return Status(WARN, "flickers", {"flickers": 3})


def set_parameter(host, name, value):
    request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    return host.call(SetParameters, "lamp/set_parameters", request).results[0]


def test_valid_values_apply_and_others_are_refused_with_a_reason(host):
    lamp = host.add(Lamp)
    assert set_parameter(host, "level", 0.75).successful
    for name, value, reason in [
        ("level", 2.0, "out of range"),
        ("level", float("nan"), "out of range"),
        ("level", "high", "type"),
        ("hue", "green", "not one of red, blue"),
        ("socket", 2, "read-only"),
    ]:
        result = set_parameter(host, name, value)
        assert not result.successful and reason in result.reason
    assert lamp.changes == [0.75]


@pytest.mark.parametrize("given", [{"hue": "green"}, {"level": 7.0}, {"level": "high"}])
def test_a_bad_value_at_start_up_names_the_parameter(host, given):
    with pytest.raises(MirrorheadError, match=f"lamp: parameter {next(iter(given))}"):
        host.add(Lamp, given)


def test_the_status_goes_to_diagnostics(host):
    host.add(Lamp)
    reports = host.collect(DiagnosticArray, "/diagnostics")
    assert host.spin_until(lambda: reports, 30)
    (status,) = reports[0].status
    assert (status.name, status.level, status.message) == ("/lamp", WARN, "flickers")
    assert (status.values[0].key, status.values[0].value) == ("flickers", "3")
