"""Joining a run at any moment, and again after the service has restarted, with no frame lost or repeated."""

from collections.abc import Callable
from functools import partial

from assistant_service.core.envelope import Json
from assistant_service.core.errors import AssistantError
from horneroctl.companion.service import Service


class Following:
    def __init__(
        self,
        service: Service,
        run: str,
        *,
        on_frame: Callable[[Json], None],
        on_joined: Callable[[str], None],
        on_end: Callable[[Json], None],
        on_failure: Callable[[AssistantError], None],
    ) -> None:
        self.run = run
        self._service = service
        self._on_frame, self._on_joined, self._on_end, self._on_failure = on_frame, on_joined, on_end, on_failure
        self._seq = 0
        self._attempt = 0
        self._in_step = False
        self._held: list[list[Json]] = []
        self._outcome: Json | None = None

    def join(self) -> None:
        self.pause()
        self._service.fetch(
            "Replay",
            self.run,
            self._seq,
            then=partial(self._replayed, self._attempt),
            failed=partial(self._failed, self._attempt),
        )

    def pause(self) -> None:
        """Hold what comes until the next `join`, and forget a replay that is on its way."""
        self._attempt += 1
        self._in_step = False

    def progressed(self, frames: list[Json]) -> None:
        if not self._in_step:
            self._held.append(frames)
        elif frames[-1]["seq"] > self._seq:
            self._seq = frames[-1]["seq"]
            for frame in frames:
                self._on_frame(frame)

    def ended(self, outcome: Json) -> None:
        self._outcome = outcome
        if self._in_step:
            self._on_end(outcome)

    def _replayed(self, attempt: int, replay: Json) -> None:
        if attempt != self._attempt:
            return
        contents = {call["id"]: call["content"] for call in replay["calls"]}
        for frame in replay["frames"]:
            self._on_frame(frame | {"content": contents.get(frame["call"])} if frame["type"] == "tool" else frame)
        self._seq, self._in_step = replay["seq"], True
        held, self._held = self._held, []
        for frames in held:
            self.progressed(frames)
        self._on_joined(replay["conversation"])
        if outcome := replay["outcome"] or self._outcome:
            self._on_end(outcome)

    def _failed(self, attempt: int, problem: AssistantError) -> None:
        if attempt == self._attempt:
            self._on_failure(problem)
