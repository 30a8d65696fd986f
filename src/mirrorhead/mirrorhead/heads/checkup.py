"""Tests a head from its file to the direction of each axis, and explains what is wrong."""

import math
from collections.abc import Callable
from contextlib import closing
from typing import Protocol

from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.backend import (
    BackendContext,
    HeadBackend,
    LinkError,
    PortError,
    connect_patiently,
    load_backend,
)
from mirrorhead.heads.controller import HeadController, State
from mirrorhead.heads.motion import JointReading
from mirrorhead.heads.tasks import Task

NUDGE_DEG = 8.0
PERIOD_S = 0.02
PATIENCE_S = 8.0
# What a joint does when its angle grows, and when it shrinks.
DIRECTIONS = (
    ("turn to ITS left", "turn to ITS right"),
    ("look down", "look up"),
    ("converge", "diverge"),
)


class User(Protocol):
    def tell(self, text: str) -> None: ...

    def allows(self, question: str, *, homing: bool = False) -> bool: ...

    def saw(self, question: str) -> bool | None:
        """None if nobody is there to answer."""


def check_head(context: BackendContext, user: User) -> None:
    """Raise MirrorheadError at the first thing that is wrong."""
    backend = load_backend(context)
    user.tell(f"file: ok, {backend.head.name} is a {backend.head.backend.type} head")
    for warning in backend.warnings:
        user.tell(f"warning: {warning}")
    _check_link(backend, user)
    with closing(HeadController(backend)) as controller:
        _MotionCheck(controller, user).run()


def _check_link(backend: HeadBackend, user: User) -> None:
    try:
        connect_patiently(backend)
    except PortError as error:
        raise MirrorheadError(f"port: {error}") from error
    except LinkError as error:
        user.tell("port: ok, but the head does not answer; looking further")
        raise MirrorheadError(f"link: {error}. {backend.survey()}".strip()) from error
    finally:
        backend.close()
    user.tell("port: ok")
    user.tell(f"link: ok, {backend.identity}")


class _MotionCheck:
    def __init__(self, controller: HeadController, user: User) -> None:
        self._controller, self._user = controller, user
        self._clock = controller.backend.context.clock
        self._reading: JointReading | None = None

    def run(self) -> None:
        user = self._user
        if self._settle() == State.NEEDS_HOMING:
            question = "Home the head now? It sweeps its whole travel and presses on its end stops"
            if not user.allows(question, homing=True):
                user.tell("directions: not tested, as the head is not homed (--home homes it)")
                return
            self._carry_out(self._controller.home)
            user.tell("homing: ok")
        if not user.allows(f"Move each joint by {NUDGE_DEG:g} degrees and back?"):
            user.tell("directions: not tested (--yes allows the moves)")
            return
        joints = self._controller.head.joints
        wrong = [joint for index, joint in enumerate(joints) if self._nudge(index) is False]
        if wrong:
            advice = ", and ".join(f"sign: {-joint.sign} for {joint.name}" for joint in wrong)
            raise MirrorheadError(
                f"directions: write {advice}. If the other joint moved instead, swap the two"
            )

    def _nudge(self, index: int) -> bool | None:
        self._settle()
        assert self._reading
        joints, angles = self._controller.head.joints, self._reading.positions_rad
        start = [joint.clamp(angle) for joint, angle in zip(joints, angles, strict=True)]
        if max(abs(a - b) for a, b in zip(start, angles, strict=True)) > math.radians(NUDGE_DEG):
            place = ", ".join(f"{math.degrees(angle):.0f}" for angle in angles)
            raise MirrorheadError(
                f"the joints read {place} degrees, well outside their limits: correct offset_deg, "
                "or switch the power off and turn the head to face forward"
            )
        joint, step = joints[index], math.radians(NUDGE_DEG)
        shrinks = math.degrees(start[index] + step) > joint.max_deg
        nudged = list(start)
        nudged[index] = joint.clamp(start[index] + (-step if shrinks else step))
        direction = DIRECTIONS[index][shrinks]
        self._user.tell(f"{joint.name}: the head should now {direction}")
        self._carry_out(lambda: self._controller.move_to(nudged, hold_s=0.5))
        answer = self._user.saw(f"Did it {direction}?")
        self._carry_out(lambda: self._controller.move_to(start))
        verdicts = {True: "ok", False: "WRONG WAY", None: "moves; only you can confirm which way"}
        self._user.tell(f"{joint.name}: {verdicts[answer]}")
        return answer

    def _settle(self) -> State:
        """Catch up with the head, which has heard nothing while the user was thinking."""
        deadline_s = self._clock.monotonic() + PATIENCE_S
        self._step()
        while self._controller.status.state == State.DISCONNECTED:
            if self._clock.monotonic() > deadline_s:
                break
            self._step()
        status = self._controller.status
        if status.state not in (State.READY, State.NEEDS_HOMING):
            raise MirrorheadError(f"the head cannot move: {status.detail}")
        return status.state

    def _carry_out(self, request: Callable[[], Task]) -> None:
        self._settle()
        task = request()
        while not task.done:
            self._step()
        if task.failure:
            raise MirrorheadError(task.failure)

    def _step(self) -> None:
        self._reading = self._controller.step() or self._reading
        self._clock.sleep(PERIOD_S)
