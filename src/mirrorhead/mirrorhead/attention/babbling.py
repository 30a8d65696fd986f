"""Babbling on the head: try commands, learn what they do, and test what was learned."""

import math
from collections.abc import Generator

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.attention.activity import Activity, Script
from mirrorhead.attention.body import Aim, Body
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.remembered import Remembered
from mirrorhead.imitation.babbling import Babbler
from mirrorhead.imitation.motor import Aimer, MotorModel

BABBLE = "babble"
FILE_NAME = "motor_model.json"

# Where gaze following happens. Swinging further round would only pull at the cables.
REACH_RAD = np.radians([75, 45])
TEST_SHARES = np.array([(0.3, 0.7), (0.6, 0.4), (0.8, 0.25), (0.55, 0.6), (0.2, 0.75), (0.5, 0.5)])

SETTLE_S = 0.25
START_S = 1.0
MOVE_TIMEOUT_S = 20.0
SILENCE_S = 2.0
TOLERANCE_RAD = math.radians(0.2)


class Babbling(Activity):
    """The errors are root mean squares over the test moves, without and with the new model."""

    def __init__(self, body: Body, memory: Remembered[MotorModel], seed: int = 0) -> None:
        memory.require_thawed()
        if body.joints is None:
            raise MirrorheadError("babbling needs joint_states, and none have come")
        super().__init__(body)
        self._memory = memory
        lower, upper = body.clamp(-REACH_RAD), body.clamp(REACH_RAD)
        self._babbler = Babbler(lower, upper, seed=seed)
        self._tests = lower + TEST_SHARES * (upper - lower)
        self.moves = len(self._babbler.commands) + 2 * len(self._tests)
        self.moves_done = 0
        self.error_before_rad = self.error_after_rad = math.nan

    def script(self) -> Script:
        while (command := self._babbler.command) is not None:
            self._babbler.record((yield from self._try(command)))
        model = self._babbler.fit()
        self.error_before_rad = yield from self._test(MotorModel())
        self.error_after_rad = yield from self._test(model)
        if self.error_after_rad > self.error_before_rad + TOLERANCE_RAD:
            raise MirrorheadError("the head aims worse with what it learned, so that was dropped")
        self._memory.keep(model)

    def _test(self, model: MotorModel) -> Generator[Aim, None, float]:
        aimer, misses = Aimer(model), []
        for wanted in self._tests:
            reached = yield from self._try(aimer.command_for(wanted, self._joints))
            misses.append(np.sum((reached - wanted) ** 2))
        return math.sqrt(np.mean(misses))

    def _try(self, command: Floats) -> Generator[Aim, None, Floats]:
        body, sent_s = self.body, self.time_s
        aim = Aim(BABBLE, body.clamp(command), corrected=False)
        while body.read_s - max(body.moved_s, sent_s) < (
            SETTLE_S if body.moved_s > sent_s else START_S
        ):
            if self.time_s - body.read_s > SILENCE_S:
                raise MirrorheadError("joint_states stopped coming while babbling")
            if self.time_s - sent_s > MOVE_TIMEOUT_S:
                raise MirrorheadError(f"the head did not come to rest in {MOVE_TIMEOUT_S:g} s")
            yield aim
        self.moves_done += 1
        return self._joints

    @property
    def _joints(self) -> Floats:
        return np.asarray(self.body.joints)
