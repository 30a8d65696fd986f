"""A node whose job is a sequence of steps, written as a generator so that no callback blocks."""

import math
import time
from collections.abc import Callable, Generator, Mapping
from typing import Any, TypeVar

from rcl_interfaces.srv import GetParameters, ListParameters, SetParameters
from rclpy.client import Client
from rclpy.parameter import Parameter, parameter_value_to_python

from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.node import MirrorheadNode

T = TypeVar("T")
Steps = Generator[None, None, T]

ANSWER_TIMEOUT_S = 10.0


class ScriptedNode(MirrorheadNode):
    """Set ``stopping`` to ask the script to wind up.

    Its error comes out of the executor, which logs it, unless ``failures`` is a list to take it.
    """

    def __init__(self, name: str, period_s: float, **options: Any) -> None:
        super().__init__(name, **options)
        self.stopping = False
        self.failures: list[MirrorheadError] | None = None
        self._steps = self.script()
        self._known_clients: dict[str, Client] = {}
        self.create_timer(period_s, self.advance, clock=self.steady_clock)

    def script(self) -> Steps[None]:
        raise NotImplementedError

    def advance(self) -> None:
        try:
            next(self._steps)
        except StopIteration:
            self.finished = True
        except MirrorheadError as error:
            if self.failures is None:
                raise
            self.failures.append(error)

    def until(self, done: Callable[[], object], timeout_s: float = math.inf) -> Steps[bool]:
        deadline_s = time.monotonic() + timeout_s
        while not done():
            if time.monotonic() > deadline_s:
                return False
            yield
        return True

    def client_of(self, service_type: type, name: str) -> Client:
        if name not in self._known_clients:
            self._known_clients[name] = self.create_client(service_type, name)
        return self._known_clients[name]

    def connect(self, service_type: type, name: str) -> Steps[Client]:
        client = self.client_of(service_type, name)
        if not (yield from self.until(client.service_is_ready, ANSWER_TIMEOUT_S)):
            raise MirrorheadError(f"nothing offers {name}: is Mirrorhead running?")
        return client

    def call(self, service_type: type, name: str, request: Any) -> Steps[Any]:
        reply = (yield from self.connect(service_type, name)).call_async(request)
        if not (yield from self.until(reply.done, ANSWER_TIMEOUT_S)):
            raise MirrorheadError(f"{name} did not answer within {ANSWER_TIMEOUT_S:g} s")
        return reply.result()

    def parameters_of(self, node: str) -> Steps[dict[str, Any]]:
        listed = yield from self.call(
            ListParameters, f"{node}/list_parameters", ListParameters.Request()
        )
        request = GetParameters.Request(names=listed.result.names)
        reply = yield from self.call(GetParameters, f"{node}/get_parameters", request)
        return dict(zip(request.names, map(parameter_value_to_python, reply.values), strict=False))

    def set_parameters_of(self, node: str, values: Mapping[str, Any]) -> Steps[None]:
        reply = yield from self.call(SetParameters, f"{node}/set_parameters", _changes(values))
        for name, result in zip(values, reply.results, strict=True):
            if not result.successful:
                raise MirrorheadError(f"{node} refuses the parameter {name}: {result.reason}")

    def remind(self, node: str, values: Mapping[str, Any]) -> None:
        """Set parameters again, without waiting for an answer."""
        if (client := self.client_of(SetParameters, f"{node}/set_parameters")).service_is_ready():
            client.call_async(_changes(values))


def _changes(values: Mapping[str, Any]) -> SetParameters.Request:
    changes = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
    return SetParameters.Request(parameters=changes)
