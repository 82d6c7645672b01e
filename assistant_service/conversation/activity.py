"""Whether the service has anything to do."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Activity:
    """Counts clients and runs. Waiting for idleness wakes on a change or at the deadline, and never polls."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._count = 0
        self._since = time.monotonic()
        self._closed = False

    def enter(self) -> bool:
        """False once the service has decided to leave."""
        with self._changed:
            self._count += not self._closed
            return not self._closed

    def leave(self) -> None:
        with self._changed:
            self._count -= 1
            self._since = time.monotonic()
            self._changed.notify_all()

    @contextmanager
    def held(self) -> Iterator[bool]:
        entered = self.enter()
        try:
            yield entered
        finally:
            if entered:
                self.leave()

    def close_when_idle(self, idle_seconds: Callable[[], float], on_idle: Callable[[], None]) -> None:
        with self._changed:
            while True:
                self._changed.wait_for(lambda: self._count == 0)
                on_idle()
                if (left := self._since + idle_seconds() - time.monotonic()) <= 0:
                    self._closed = True
                    return
                self._changed.wait(left)
