"""A node whose inputs exist only while somebody listens to its outputs."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy

from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.node import OK, WARN, MirrorheadNode, Status

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
REVIEW_PERIOD_S = 0.25
SILENCE_S = 2.0

Outputs = Callable[[], Iterable[Publisher | None]]


@dataclass
class _Input:
    outputs: Outputs
    create: Callable[[], Any]
    destroy: Callable[[Any], object]
    topic: str = ""
    needed: bool = False
    entity: Any = None
    created_s: float = 0.0


def has_subscribers(publisher: Publisher | None) -> bool:
    return publisher is not None and publisher.get_subscription_count() > 0


class OnDemandNode(MirrorheadNode):
    """Even a message that is ignored costs a wake-up and its conversion to Python."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._inputs: list[_Input] = []
        self._heard_s: dict[str, float] = {}
        self._fault = ""
        self.create_timer(REVIEW_PERIOD_S, self.review, clock=self.steady_clock)

    def subscribe_for(
        self,
        outputs: Outputs,
        message_type: type,
        topic: str,
        callback: Callable[[Any], object],
        *,
        qos: QoSProfile = NEWEST,
        needed: bool = False,
    ) -> None:
        """The diagnostics name a ``needed`` topic while it is silent."""

        def receive(message: Any) -> None:
            self._heard_s[topic] = time.monotonic()
            self._attempt(f"cannot use {topic}", partial(callback, message))

        create = partial(self.create_subscription, message_type, topic, receive, qos)
        self._inputs.append(_Input(outputs, create, self.destroy_subscription, topic, needed))

    def repeat_for(self, outputs: Outputs, period_s: float, callback: Callable[[], object]) -> None:
        attempt = partial(self._attempt, "cannot use the inputs", callback)
        create = partial(self.create_timer, period_s, attempt, clock=self.steady_clock)
        self._inputs.append(_Input(outputs, create, self.destroy_timer))

    def silence_s(self, topic: str) -> float:
        return time.monotonic() - self._heard_s.get(topic, -math.inf)

    def waited_s(self, topic: str) -> float:
        """The part of that silence for which this node has been subscribed."""
        for source in self._inputs:
            if source.topic == topic and source.entity is not None:
                return min(self.silence_s(topic), time.monotonic() - source.created_s)
        return 0.0

    def review(self) -> None:
        for source in self._inputs:
            wanted = any(map(has_subscribers, source.outputs()))
            if wanted and source.entity is None:
                source.entity, source.created_s = source.create(), time.monotonic()
            elif not wanted and source.entity is not None:
                source.destroy(source.entity)
                source.entity = None

    def status(self) -> Status:
        fault, self._fault = self._fault, ""
        if fault:
            return Status(WARN, fault)
        for source in self._inputs:
            if source.needed and self.waited_s(source.topic) > SILENCE_S:
                return Status(WARN, f"waiting for {self.resolve_topic_name(source.topic)}")
        active = any(source.entity is not None for source in self._inputs)
        return Status(OK, "publishing" if active else "idle until somebody subscribes")

    def _attempt(self, failure: str, step: Callable[[], object]) -> None:
        try:
            step()
        except (MirrorheadError, ValueError) as error:
            self._fault = f"{failure}: {error}"
