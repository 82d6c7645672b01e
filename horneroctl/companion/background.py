"""Keeping slow work out of the way of the interface."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

T = TypeVar("T")
_SLICE_SECONDS = 0.008


class Background(QObject):
    """Work that waits runs in a thread. Its result is handed over in the interface's own."""

    _finished = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(self, work: Callable[[], T], then: Callable[[T], None]) -> None:
        threading.Thread(target=lambda: self._finished.emit(partial(then, work())), daemon=True).start()

    def _deliver(self, delivery: Callable[[], None]) -> None:
        delivery()


class Backlog:
    """Work that computes is done in order, a few steps between one event and the next."""

    def __init__(self) -> None:
        self._jobs: deque[Iterator[None]] = deque()
        self._timer = QTimer()
        self._timer.timeout.connect(self._work)

    def add(self, steps: Iterator[None]) -> None:
        self._jobs.append(steps)
        self._timer.start(0)

    def then(self, action: Callable[[], None]) -> None:
        def step() -> Iterator[None]:
            action()
            yield

        self.add(step())

    def clear(self) -> None:
        self._jobs.clear()

    def _work(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        while self._jobs and time.monotonic() < deadline:
            job = self._jobs[0]
            if next(job, True) and self._jobs and self._jobs[0] is job:
                self._jobs.popleft()
        if not self._jobs:
            self._timer.stop()
