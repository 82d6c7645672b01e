"""A time limit on work that cannot be interrupted: a name look-up, a locked database, a pipe that stays open."""

import queue
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def within(seconds: float, work: Callable[[], T]) -> T:
    """What `work` returns or raises, or else TimeoutError. Late work is left behind, and holds up no exit."""
    endings: queue.SimpleQueue[tuple[T] | Exception] = queue.SimpleQueue()

    def run() -> None:
        try:
            endings.put((work(),))
        except Exception as error:
            endings.put(error)

    threading.Thread(target=run, name="policy", daemon=True).start()
    try:
        ending = endings.get(timeout=max(0, seconds))
    except queue.Empty:
        raise TimeoutError from None
    if isinstance(ending, Exception):
        raise ending
    return ending[0]
