"""The reference, the parameter services and the tools' configurations, against the real graph."""

import json
import math
import re

import pytest
import yaml
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python

from mirrorhead_bringup import reference


@pytest.fixture
def nodes(host):
    return {spec.name: spec.add_to(host) for spec in reference.stack()}


def set_parameter(host, node, name, value):
    request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    return host.call(SetParameters, f"{node}/set_parameters", request).results[0]


def get_parameter(host, node, name):
    reply = host.call(GetParameters, f"{node}/get_parameters", GetParameters.Request(names=[name]))
    return parameter_value_to_python(reply.values[0])


def descriptors(host, node):
    listed = host.call(ListParameters, f"{node}/list_parameters", ListParameters.Request())
    names = [name for name in listed.result.names if name not in reference.COMMON_PARAMETERS]
    request = DescribeParameters.Request(names=names)
    return host.call(DescribeParameters, f"{node}/describe_parameters", request).descriptors


def valid_and_invalid(descriptor, value):
    if descriptor.read_only:
        return [], [value]
    for limit in (*descriptor.floating_point_range, *descriptor.integer_range):
        ends = [limit.from_value, limit.to_value]
        return ends, [ends[0] - 1, ends[1] + 1, math.nan, math.inf, "1"]
    if choices := descriptor.additional_constraints:
        return choices.removeprefix("one of ").split(", "), ["", "nonsense", [1.5]]
    return [not value if isinstance(value, bool) else value], [[1.5]]


def test_the_reference_is_current(config):
    page = (config.parent / "docs/reference.md").read_text(encoding="utf-8")
    assert reference.regenerate(page) == page, f"run {reference.COMMAND}"
    assert reference.UNEXPLAINED not in page


def test_parameters_take_valid_values_and_refuse_others_with_a_reason(host, nodes):
    for node in nodes:
        for descriptor in descriptors(host, node):
            name = descriptor.name
            assert descriptor.description, (node, name)
            before = get_parameter(host, node, name)
            valid, invalid = valid_and_invalid(descriptor, before)
            for value in invalid:
                result = set_parameter(host, node, name, value)
                assert result.reason and not result.successful, (node, name, value)
            assert get_parameter(host, node, name) == before
            for value in valid:
                assert set_parameter(host, node, name, value).successful, (node, name, value)
                assert get_parameter(host, node, name) == value


def test_parameters_reach_the_planner(host, nodes):
    planner = nodes["imitation_planner"].planner
    for name, value in (("mode", "mirror"), ("threshold", 0.75), ("wait_for_rest", True)):
        set_parameter(host, "imitation_planner", name, value)
    settings = planner.settings
    assert (planner.mode, settings.threshold, settings.wait_for_rest) == ("mirror", 0.75, True)


def test_rviz_and_rqt_show_topics_that_exist(nodes, config):
    types = {p.topic_name: p.msg_type.__name__ for n in nodes.values() for p in n.publishers}
    view = yaml.safe_load((config / "mirrorhead.rviz").read_text())["Visualization Manager"]
    shown = {d["Topic"]["Value"]: d["Class"] for d in view["Displays"] if "Topic" in d}
    assert "markers" in shown
    for topic, display in shown.items():
        assert types[f"/{topic}"].startswith(display.removeprefix("rviz_default_plugins/"))

    plugins = json.loads((config / "mirrorhead.perspective").read_text())["groups"]["pluginmanager"]
    used = set(re.findall(r"'(/[\w/]+?)(/data)?'", json.dumps(plugins)))
    assert {types.get(topic) for topic, field in used if field} == {"Float64"}
    assert {types.get(topic) for topic, field in used if not field} == {"Image"}
