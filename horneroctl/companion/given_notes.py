"""Finding which notes a run was given. Of all that is on the bus, only a replay's frames say so."""

from collections import deque
from collections.abc import Callable

from assistant_service.core.envelope import Json
from horneroctl.companion.service import Service


class GivenNotes:
    """One replay at a time, the latest first, since opening a conversation asks about every run in it."""

    def __init__(self, service: Service, possible: Callable[[], bool]) -> None:
        self._service = service
        self._possible = possible
        self._wanted: deque[tuple[str, Callable[[list[str]], None]]] = deque()
        self._asking = False

    def look_up(self, run: str, then: Callable[[list[str]], None]) -> None:
        """`then` is called only if there were any."""
        if self._possible():
            self._wanted.append((run, then))
            if not self._asking:
                self._ask_next()

    def clear(self) -> None:
        self._wanted.clear()

    def _ask_next(self) -> None:
        def replayed(replay: Json) -> None:
            if ids := [id for frame in replay["frames"] if frame["type"] == "notes" for id in frame["ids"]]:
                then(ids)
            self._ask_next()

        self._asking = bool(self._wanted)
        if self._wanted:
            run, then = self._wanted.pop()
            self._service.fetch("Replay", run, 0, then=replayed, failed=lambda _: self._ask_next())
