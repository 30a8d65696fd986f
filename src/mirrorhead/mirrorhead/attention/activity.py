"""A job with an end, which takes the head away from the present mode until it is done."""

from collections.abc import Generator, Iterator

from mirrorhead.attention.body import Aim, Body
from mirrorhead.attention.reading import Belief
from mirrorhead.errors import MirrorheadError

Script = Generator[Aim, None, None]


class Activity:
    """A subclass writes ``script``, which yields one aim for each step and may raise to fail.

    Attributes:
        time_s: The time of the present step.
        failure: Why it ended early, or empty.
    """

    def __init__(self, body: Body) -> None:
        self.body = body
        self.time_s = 0.0
        self.done = False
        self.failure = ""
        self._aims: Iterator[Aim] = self.script()

    def script(self) -> Script:
        raise NotImplementedError

    def see(self, belief: Belief) -> None:
        """Take in a frame with the instructor in it."""

    def step(self, time_s: float) -> Aim | None:
        self.time_s = time_s
        try:
            aim = None if self.done else next(self._aims, None)
        except MirrorheadError as error:
            aim, self.failure = None, str(error)
        self.done = aim is None
        return aim

    def abort(self, cause: str) -> None:
        if not self.done:
            self.done, self.failure = True, cause

    def hold(self, aim: Aim, duration_s: float) -> Script:
        end_s = self.time_s + duration_s
        while self.time_s < end_s:
            yield aim

    def go_to(self, aim: Aim) -> Script:
        sent_s = self.time_s
        while not self.body.has_arrived(aim.angles, sent_s, self.time_s):
            yield aim
