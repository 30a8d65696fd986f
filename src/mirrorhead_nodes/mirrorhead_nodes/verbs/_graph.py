"""What the verbs share for talking to a running graph."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from mirrorhead.errors import MirrorheadError

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host

CONNECT_TIMEOUT_S = 10.0
CANCEL_TIMEOUT_S = 3.0


def with_host(verb: Callable[..., None]) -> Callable[..., None]:
    """Add ``--namespace``, and pass a Host in that namespace as the first argument."""

    @click.option("--namespace", envvar="MIRRORHEAD_NAMESPACE", help="The graph's ROS namespace.")
    @wraps(verb)
    def hosted(namespace: str | None, **arguments: Any) -> None:
        from mirrorhead_nodes.hosting import Host

        with Host(namespace=namespace) as host:
            verb(host, **arguments)

    return hosted


def succeeded(reply: Any) -> Any:
    """Return a reply whose ``success`` is true; raise its ``message`` otherwise."""
    if not reply.success:
        raise MirrorheadError(reply.message)
    return reply


def run_action(
    host: "Host", action_type: type, name: str, goal: Any, on_feedback: Callable[[Any], object]
) -> Any:
    """Return the action's result. Ctrl-C cancels it, so that the head does not go on alone."""
    from mirrorhead_nodes.hosting import stop_requests

    client = host.action_client(action_type, name)
    if not host.spin_until(client.server_is_ready, CONNECT_TIMEOUT_S):
        raise MirrorheadError(f"nothing offers {name}: is Mirrorhead running?")
    with stop_requests() as stop:
        sent = client.send_goal_async(goal, lambda news: on_feedback(news.feedback))
        if not (host.spin_until(sent.done, CONNECT_TIMEOUT_S) and sent.result().accepted):
            raise MirrorheadError(f"{name} did not accept the request")
        ended = sent.result().get_result_async()
        host.spin_until(lambda: ended.done() or stop or not client.server_is_ready())
        if stop and not ended.done():
            sent.result().cancel_goal_async()
            host.spin_until(ended.done, CANCEL_TIMEOUT_S)
            raise click.Abort
    if not ended.done():
        raise MirrorheadError(f"{name} went away before it had finished")
    return ended.result().result
