"""The safety layer in front of every back end: stop > home > a move > the command stream."""

import math
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.heads.backend import HeadBackend, HeadFault, LinkError
from mirrorhead.heads.motion import JointReading, MotionWatch
from mirrorhead.heads.safety import CommandRefused, StopLatch, check_reachable, checked_targets
from mirrorhead.heads.tasks import Homing, Move, Task

TaskT = TypeVar("TaskT", bound=Task)

RECONNECT_PERIOD_S = 0.2
MAX_HOLD_S = 3600.0


class State(IntEnum):
    DISCONNECTED = 0
    NEEDS_HOMING = 1
    HOMING = 2
    READY = 3
    STOPPED = 4
    FAULT = 5


@dataclass(frozen=True)
class Condition:
    state: State
    detail: str
    moving: bool = False
    overridden: bool = False


@dataclass(frozen=True)
class _Command:
    targets_rad: tuple[float, ...]
    steady_s: float
    head_s: float


class HeadController:
    """One thread calls `step` over and over, and `close`; only they touch the back end.

    The other methods may be called from any thread. They return at once, or raise CommandRefused.
    """

    def __init__(self, backend: HeadBackend, *, command_timeout_s: float = 0.5) -> None:
        self.backend = backend
        self.head = backend.head
        self.links_lost = 0
        self._clock = backend.context.clock
        self._timeout_s = command_timeout_s
        self._lock = threading.RLock()
        self._latch = StopLatch(self.head.name, stored=not backend.simulated)
        self._motion = MotionWatch()
        self._connected = self._relaxed = False
        self._link_problem, self._fault = "connecting", ""
        self._retry_s = -math.inf
        self._command: _Command | None = None
        self._task: Task | None = None
        self._homing: tuple[Task, Generator[None, None, None]] | None = None
        self._sent: tuple[float, ...] | None = None

    @property
    def status(self) -> Condition:
        with self._lock:
            state, detail = self._state()
            return Condition(state, detail, self._motion.moving, self._task is not None)

    def command(
        self, names: Sequence[str], positions_rad: Sequence[float], age_s: float = 0.0
    ) -> None:
        """Take one target of the stream. Joints that it does not name keep theirs."""
        targets = checked_targets(self.head, names, positions_rad)
        if not abs(age_s) <= self._timeout_s:
            raise CommandRefused(f"its stamp is over {self._timeout_s:g} s from now")
        with self._lock:
            reading = self._require_ready()
            if self._task is None:
                now_s = self._clock.monotonic()
                self._command = _Command(self._completed(targets), now_s, reading.time_s)

    def move_to(self, targets_rad: Sequence[float], hold_s: float = 0.0) -> Move:
        """Take the first joints to these angles, pre-empting an earlier move."""
        check_reachable(self.head, targets_rad)
        if not 0 <= hold_s <= MAX_HOLD_S:
            raise CommandRefused(f"the hold must be from 0 to {MAX_HOLD_S:g} s")
        with self._lock:
            self._require_ready()
            targets = self._completed(dict(enumerate(targets_rad)))
            return self._begin(Move(targets_rad=targets, hold_s=hold_s))

    def park(self) -> Move:
        """Go to the park angles, latch the stop and switch the motors off."""
        targets = tuple(joint.clamp(math.radians(joint.park_deg)) for joint in self.head.joints)
        with self._lock:
            self._require_ready()
            return self._begin(Move(targets_rad=targets, then_relax=True))

    def home(self) -> Homing:
        with self._lock:
            state, detail = self._state()
            if state not in (State.NEEDS_HOMING, State.READY):
                raise CommandRefused(detail)
            return self._begin(Homing())

    def cancel(self, task: Task) -> None:
        with self._lock:
            if task is self._task:
                self._drop_requests("cancelled")

    def stop(self) -> None:
        """Latch the stop. It holds even if storing it raises MirrorheadError."""
        with self._lock:
            self._latch.is_set = True
            self._drop_requests("the head was stopped")
        self._store_latch()

    def resume(self) -> None:
        """Clear a stop or a fault. Nothing moves until the next command."""
        with self._lock:
            self._latch.clear()
            self._fault = ""

    def step(self, *, read: bool = True) -> JointReading | None:
        """Pass the newest request on to the head; then return its new angles, if it has any."""
        try:
            if self._relaxed and not self._latch.is_set:
                self._disconnect("switching the motors on")
            if not self._connected:
                if self._fault or self._clock.monotonic() < self._retry_s:
                    return None
                self._retry_s = self._clock.monotonic() + RECONNECT_PERIOD_S
                self.backend.connect()
                self._connected = True
            self._steer()
            return self._measure() if read and not self._homing else None
        except LinkError as error:
            self.links_lost += self._connected
            self._disconnect(str(error))
        except HeadFault as error:
            self._fault = str(error)
            self._halt(self._fault)
        return None

    def close(self) -> None:
        self._halt("the driver has shut down")

    def _state(self) -> tuple[State, str]:
        if self._fault:
            return State.FAULT, f"{self._fault}; then run `mirrorhead head resume`"
        if self._latch.is_set:
            link = "" if self._connected else f" ({self._link_problem})"
            return State.STOPPED, f"stopped until `mirrorhead head resume`{link}"
        if not self._connected or self._relaxed:
            return State.DISCONNECTED, self._link_problem
        if isinstance(self._task, Homing) or self._homing:
            return State.HOMING, "homing"
        if not self.backend.homed:
            return (
                State.NEEDS_HOMING,
                "not homed: clear the head's path, run `mirrorhead head home`",
            )
        if self._motion.latest is None:
            return State.DISCONNECTED, "waiting for the joints' angles"
        return State.READY, "ready"

    def _require_ready(self) -> JointReading:
        state, detail = self._state()
        if state != State.READY or self._motion.latest is None:
            raise CommandRefused(detail)
        return self._motion.latest

    def _completed(self, targets: dict[int, float]) -> tuple[float, ...]:
        rest = self._command.targets_rad if self._command else self._require_ready().positions_rad
        return tuple(j.clamp(targets.get(i, rest[i])) for i, j in enumerate(self.head.joints))

    def _begin(self, task: TaskT) -> TaskT:
        self._drop_requests("pre-empted by a newer request")
        self._task = task
        return task

    def _drop_requests(self, reason: str) -> None:
        if self._task:
            self._task.finish(reason)
        self._task = self._command = None

    def _end(self, task: Task) -> None:
        with self._lock:
            if task is self._task:
                self._task = None
            task.finish(task.failure)

    def _steer(self) -> None:
        with self._lock:
            task = self._task
            if self._command and self._has_expired(self._command):
                self._command = None
            wish = task if isinstance(task, Move) else self._command
        if self._homing and self._homing[0] is not task:
            self._halt_homing()
            self.backend.stop()
        if isinstance(task, Homing):
            self._continue_homing(task)
        elif wish is None and self._sent is not None:
            self.backend.stop()
            self._sent = None
        elif wish is not None and wish.targets_rad != self._sent:
            self.backend.move(wish.targets_rad)
            self._sent = wish.targets_rad

    def _has_expired(self, command: _Command) -> bool:
        if self._clock.monotonic() - command.steady_s <= self._timeout_s:
            return False
        # A slow simulation slows the sender down as much as the head.
        latest = self._motion.latest
        if self.backend.stamps_in_ros_time and latest:
            return abs(latest.time_s - command.head_s) > self._timeout_s
        return True

    def _continue_homing(self, task: Homing) -> None:
        if self._homing is None:
            if self._sent is not None:
                self.backend.stop()
            self._homing, self._sent = (task, self.backend.home()), None
        try:
            next(self._homing[1])
        except StopIteration:
            self._homing, self._motion = None, MotionWatch()
            self._measure()
            self._end(task)

    def _halt_homing(self) -> None:
        if self._homing:
            self._homing[1].close()
        self._homing, self._motion = None, MotionWatch()

    def _measure(self) -> JointReading | None:
        sample = self.backend.read()
        if sample is None:
            return None
        with self._lock:
            reading = self._motion.add(sample)
            task = self._task
            if not (isinstance(task, Move) and task.has_ended(reading, self._motion)):
                return reading
            parked = task.then_relax and not task.failure
            self._latch.is_set |= parked
        if parked:
            self._relax(task)
        self._end(task)
        return reading

    def _relax(self, task: Move) -> None:
        self._sent, self._relaxed = None, True
        self.backend.relax()
        try:
            self._store_latch()
        except MirrorheadError as error:
            task.failure = str(error)

    def _store_latch(self) -> None:
        try:
            self._latch.store()
        except FileError as error:
            raise MirrorheadError(f"stopped, but a restart will resume: {error}") from error

    def _halt(self, reason: str) -> None:
        if self._connected and not self._relaxed:
            with suppress(LinkError, HeadFault):
                self.backend.stop()
        self._disconnect(reason)

    def _disconnect(self, reason: str) -> None:
        with self._lock:
            self._connected = self._relaxed = False
            self._link_problem, self._sent = reason, None
            self._drop_requests(reason)
            self._halt_homing()
        self.backend.close()
