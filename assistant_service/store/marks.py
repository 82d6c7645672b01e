"""The audit of signals. It holds a salted hash of each phrase, and no text."""

from collections.abc import Iterable
from dataclasses import dataclass

from assistant_service.signals.spans import Mark
from assistant_service.store.database import Database


@dataclass(frozen=True)
class AuditedMark:
    run: str
    created: float
    level: str
    reason: str
    shown: bool
    why_not: str
    hash: str


class Marks:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, run: str, marks: Iterable[Mark]) -> None:
        with self._db.transaction():
            for mark in marks:
                digest = self._db.keyed_digest(mark.phrase)[:16]
                row = (run, mark.level, mark.reason, mark.shown, mark.why_not, digest)
                self._db.rows("INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?)", *row)

    def latest(self, limit: int) -> list[AuditedMark]:
        """Oldest first."""
        rows = self._db.rows(
            "SELECT marks.*, created FROM marks JOIN runs ON runs.id = run ORDER BY marks.rowid DESC LIMIT ?", limit
        )
        return [AuditedMark(**{**row, "shown": bool(row["shown"])}) for row in reversed(rows)]
