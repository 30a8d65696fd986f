"""What every Mirrorhead node shares: described parameters, diagnostics and a clean exit."""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile

from mirrorhead.errors import MirrorheadError
from mirrorhead.files.atomic import write_text
from mirrorhead_nodes.hosting import Host, stop_requests

T = TypeVar("T")

# The exit status for a fault that only the user can mend, so that a restart would not help.
REFUSED_STATUS = 2
# Names a file that carries parameters over a restart, so that a crash does not undo `mode idle`.
CHANGES_VARIABLE = "MIRRORHEAD_CHANGED_PARAMETERS"

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


@dataclass(frozen=True)
class Status:
    """A node's health. A warning or error is also logged, once, so keep counts in ``values``."""

    level: bytes
    message: str
    values: Mapping[str, object] = field(default_factory=dict)
    hardware_id: str = ""


def _kept_changes() -> dict[str, Any]:
    path = Path(os.environ.get(CHANGES_VARIABLE, ""))
    return json.loads(path.read_text()) if path.is_file() else {}


class MirrorheadNode(Node):
    """A subclass overrides ``status``, and ``destroy_node`` if it owns a thread or a device."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.finished = False  # Set by a node whose job has an end; its process then exits.
        self._choices: dict[str, Sequence[object]] = {}
        self._on_change: dict[str, Callable[[Any], object]] = {}
        self._logged_problem = ""
        self.add_on_set_parameters_callback(self._check_choices)
        self.add_post_set_parameters_callback(self._apply_changes)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_timer(1.0, self._publish_status, clock=self.steady_clock)

    @classmethod
    def main(cls) -> None:
        """Run this node as a process, until it is told to stop or has finished."""
        try:
            with stop_requests(until_exit=True) as stop, Host(sys.argv) as host:
                node = host.add(cls, _kept_changes())
                host.spin_until(lambda: stop or node.finished)
        except MirrorheadError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(REFUSED_STATUS)

    def status(self) -> Status:
        raise NotImplementedError

    def parameter(
        self,
        name: str,
        default: T,
        description: str,
        *,
        limits: tuple[float, float] | None = None,
        choices: Sequence[T] = (),
        on_change: Callable[[T], object] | None = None,
    ) -> T:
        """Declare a parameter and return its value. It is read-only without ``on_change``."""
        descriptor = ParameterDescriptor(description=description, read_only=on_change is None)
        if limits and isinstance(default, int):
            low, high = map(int, limits)
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        elif limits:
            start, end = map(float, limits)
            descriptor.floating_point_range = [FloatingPointRange(from_value=start, to_value=end)]
        if choices:
            descriptor.additional_constraints = f"one of {', '.join(map(str, choices))}"
            self._choices[name] = choices
        try:
            value: T = self.declare_parameter(name, default, descriptor).value
        except ParameterException as error:
            raise MirrorheadError(f"{self.get_name()}: parameter {name}: {error}") from error
        if on_change:
            self._on_change[name] = on_change
        return value

    def now_s(self) -> float:
        """ROS time, which is simulated time under ``use_sim_time``."""
        return self.get_clock().now().nanoseconds * 1e-9

    def _check_choices(self, changes: list[Parameter]) -> SetParametersResult:
        for change in changes:
            choices = self._choices.get(change.name)
            if choices and change.value not in choices:
                reason = f"{change.value!r} is not one of {', '.join(map(str, choices))}"
                return SetParametersResult(successful=False, reason=reason)
        return SetParametersResult(successful=True)

    def _apply_changes(self, changes: list[Parameter]) -> None:
        for change in changes:
            if change.name in self._on_change:
                self._on_change[change.name](change.value)
                self._keep_changes()

    def _keep_changes(self) -> None:
        if path := os.environ.get(CHANGES_VARIABLE):
            values = {name: self.get_parameter(name).value for name in self._on_change}
            try:
                write_text(Path(path), json.dumps(values))
            except MirrorheadError as error:
                self.get_logger().warning(f"a restart would undo this change: {error}")

    def _publish_status(self) -> None:
        status = self.status()
        problem = "" if status.level == OK else status.message
        if problem and problem != self._logged_problem:
            self.get_logger().warning(problem)
        self._logged_problem = problem
        report = DiagnosticStatus(
            level=status.level,
            name=self.get_fully_qualified_name(),
            message=status.message,
            hardware_id=status.hardware_id,
            values=[KeyValue(key=key, value=str(value)) for key, value in status.values.items()],
        )
        message = DiagnosticArray(status=[report])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)
