"""Writes a recording on a thread of its own, so that a slow disk delays no callback."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import closing

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.study.bag import BagWriter, Topic

FLUSH_PERIOD_S = 0.5
MAX_WAITING = 2000

Content = bytes | Callable[[], bytes]


class Tape:
    """Content that takes time to make, such as a JPEG, is given as a function."""

    def __init__(self, bag: BagWriter) -> None:
        self.messages = self.unreadable = 0
        self._bag = bag
        self._failure: Exception | None = None
        self._waiting: queue.SimpleQueue[tuple[Topic, int, Content] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        return 0 if self._failure else self._waiting.qsize()

    def put(self, topic: Topic, time_ns: int, content: Content) -> None:
        self._waiting.put((topic, time_ns, content))

    def check(self) -> None:
        """Raise MirrorheadError if the recording cannot go on."""
        if self._failure:
            raise self._failure
        if self.backlog > MAX_WAITING:
            raise FileError(self._bag.path, "the disk does not keep up")

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()

    def _write(self) -> None:
        try:
            with closing(self._bag):
                while self._write_until(time.monotonic() + FLUSH_PERIOD_S):
                    self._bag.flush()
        except Exception as error:
            self._failure = error

    def _write_until(self, deadline_s: float) -> bool:
        while (left_s := deadline_s - time.monotonic()) > 0:
            try:
                entry = self._waiting.get(timeout=left_s)
            except queue.Empty:
                break
            if entry is None:
                return False
            topic, time_ns, content = entry
            try:
                data = content() if callable(content) else content
            except MirrorheadError:  # One broken image must not end a participant's run.
                self.unreadable += 1
                continue
            self._bag.write(topic, time_ns, data)
            self.messages += 1
        return True
