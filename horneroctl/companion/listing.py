"""What a `list` command answers, kept in step with the database."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Slot

from assistant_service.core.envelope import Json, Outcome
from horneroctl.companion.changes import FolderWatch, Stamp, stamp
from horneroctl.companion.command_line import CommandLine
from horneroctl.companion.problems import failure_in
from horneroctl.companion.published import Published


class Listing(Published):
    """`waiting` counts the items that need the person. The command needs no service, and starts none."""

    def __init__(self, database: Path, words: Sequence[str], **initial: object) -> None:
        super().__init__(items=[], waiting=0, loaded=False, problem=None, **initial)
        self._words = words
        self._command_line = CommandLine()
        self._files = (database, Path(f"{database}-wal"))
        self._read_at: Stamp | None = None
        self._reading = self._again = False
        self._watch = FolderWatch(database.parent, self._files)
        self._watch.changed.connect(self.catchUp)

    @Slot(bool)
    def setInView(self, in_view: bool) -> None:
        if in_view:
            self._watch.start()
            self.refresh()
        else:
            self._watch.stop()

    @Slot()
    def catchUp(self) -> None:
        if stamp(self._files) != self._read_at:
            self.refresh()

    def refresh(self) -> None:
        self._again = self._reading
        if not self._reading:
            self._reading, self._read_at = True, stamp(self._files)
            self._command_line.run(self._words, self._answered)

    def _take(self, result: Json) -> None:
        raise NotImplementedError

    def _answered(self, outcome: Outcome) -> None:
        self._reading = False
        if outcome.ok:
            self._take(outcome.result)
        self.publish(loaded=True, problem=failure_in(outcome))
        if self._again:
            self.refresh()
