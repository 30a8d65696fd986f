"""Runs nodes in one executor on the calling thread: for executables, commands and tests alike."""

import math
import os
import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any, Self, TypeVar

import rclpy
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.validate_namespace import validate_namespace

from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.network import apply_network_environment
from mirrorhead_nodes.shared_memory import remove_dead_segments

NodeT = TypeVar("NodeT", bound=Node)

WAKE_PERIOD_S = 0.05


class Host:
    """A ROS context and its executor. Leaving the ``with`` block destroys the nodes."""

    def __init__(self, args: Sequence[str] = (), *, namespace: str | None = None) -> None:
        apply_network_environment()
        remove_dead_segments()
        self._namespace = "/" + (namespace or "").strip("/")
        self._context = rclpy.Context()
        # rclpy's own handlers end the context, after which not even a stop can be published.
        no_handlers = SignalHandlerOptions.NO
        try:
            validate_namespace(self._namespace)
            rclpy.init(args=list(args), context=self._context, signal_handler_options=no_handlers)
        except (InvalidNamespaceException, RuntimeError) as error:
            raise MirrorheadError(
                f"cannot start ROS: {str(error).partition(', at ')[0]}"
            ) from error
        self._executor = EventsExecutor(context=self._context)
        self._cleanup = ExitStack()
        self._cleanup.callback(self._context.try_shutdown)
        self._cleanup.callback(self._executor.shutdown)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def add(
        self,
        node_type: Callable[..., NodeT],
        parameters: Mapping[str, Any] | None = None,
        remappings: Mapping[str, str] | None = None,
    ) -> NodeT:
        rules = [
            word for old, new in (remappings or {}).items() for word in ("-r", f"{old}:={new}")
        ]
        node = node_type(
            context=self._context,
            namespace=self._namespace,
            cli_args=["--ros-args", *rules],
            parameter_overrides=[Parameter(k, value=v) for k, v in (parameters or {}).items()],
        )
        self._cleanup.callback(node.destroy_node)
        self._executor.add_node(node)
        self._cleanup.callback(self._executor.remove_node, node)
        return node

    @cached_property
    def client(self) -> Node:
        """A plain node through which a command or a test talks to the graph."""
        return self.add(lambda **options: Node(f"mirrorhead_client_{os.getpid()}", **options))

    def action_client(self, action_type: type, name: str) -> ActionClient:
        """It lasts as long as the host: destroying one with events pending crashes the executor."""
        client = ActionClient(self.client, action_type, name)
        self._cleanup.callback(client.destroy)
        return client

    def spin_until(self, done: Callable[[], object], timeout_s: float = math.inf) -> bool:
        """Run callbacks until ``done()`` is true; return False if time ran out first."""
        deadline = time.monotonic() + timeout_s
        while not done():
            if time.monotonic() > deadline:
                return False
            self._executor.spin_once(timeout_sec=WAKE_PERIOD_S)
        return True

    def collect(self, message_type: type, topic: str, qos: QoSProfile | int = 100) -> list[Any]:
        """Return a list that grows with the topic's messages while the host spins."""
        messages: list[Any] = []
        self.client.create_subscription(message_type, topic, lambda m: messages.append(m), qos)
        return messages

    def call(self, service_type: type, name: str, request: Any, timeout_s: float = 10.0) -> Any:
        """Call a service, or raise MirrorheadError if nothing answers."""
        client = self.client.create_client(service_type, name)
        if not self.spin_until(client.service_is_ready, timeout_s):
            raise MirrorheadError(f"nothing offers {name}: is Mirrorhead running?")
        reply = client.call_async(request)
        if not self.spin_until(reply.done, timeout_s):
            raise MirrorheadError(f"{name} did not answer within {timeout_s:g} s")
        return reply.result()


@contextmanager
def stop_requests(*, until_exit: bool = False) -> Iterator[list[int]]:
    """Collect Ctrl-C, SIGTERM and hang-ups in a list, so that shutting down is never cut short.

    With ``until_exit`` they are ignored afterwards, while the interpreter winds down.
    """
    received: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    previous = [signal.signal(n, lambda number, _: received.append(number)) for n in numbers]
    try:
        yield received
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, signal.SIG_IGN if until_exit else handler)
