"""The undo journal: each change, how far it got, and what it replaced."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from assistant_service.core.envelope import Json
from assistant_service.core.errors import AssistantError
from assistant_service.core.files import locked
from assistant_service.store.database import Database

MOST_CHANGES = 200
MOST_BYTES = 32 * 1024 * 1024


class ChangeState(StrEnum):
    APPLYING = "applying"
    APPLIED = "applied"
    UNVERIFIED = "unverified"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    UNDOING = "undoing"
    UNDONE = "undone"


_AT_WORK = (ChangeState.APPLYING, ChangeState.UNDOING)


@dataclass(frozen=True)
class Change:
    id: str
    created: float
    origin: str
    tool: str
    arguments: Json
    state: ChangeState
    record: Json

    @property
    def title(self) -> str:
        return " ".join([self.tool, *map(str, self.arguments.values())])


def _change(row: sqlite3.Row) -> Change:
    parsed = {name: json.loads(row[name]) for name in ("arguments", "record")}
    return Change(**{**row, **parsed, "state": ChangeState(row["state"])})


class Changes:
    def __init__(self, database: Database) -> None:
        self._db = database

    @contextmanager
    def exclusively(self, seconds: float) -> Iterator[None]:
        """One change or undo at a time, across processes. So whatever is still marked as at work has died."""
        # Beside the journal, whatever folders the caller's environment names.
        file = Path(self._db.rows("PRAGMA database_list")[0]["file"])
        with locked(file.with_name("assistant-changes.lock"), seconds):
            self._db.rows("UPDATE changes SET state = ? WHERE state IN (?, ?)", ChangeState.INTERRUPTED, *_AT_WORK)
            yield

    def begin(self, origin: str, tool: str, arguments: Mapping[str, str], record: Json) -> Change:
        values = (time.time(), origin, tool, json.dumps(arguments), ChangeState.APPLYING, json.dumps(record))
        with self._db.transaction():
            row = self._db.rows(
                "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *", os.urandom(4).hex(), *values
            )
            self._db.rows(
                """DELETE FROM changes WHERE rowid IN (
                    SELECT rowid FROM (
                        SELECT rowid, count(*) OVER newer AS place, sum(length(record)) OVER newer AS size
                        FROM changes WINDOW newer AS (ORDER BY rowid DESC)
                    ) WHERE place > ? OR (size > ? AND place > 1)
                )""",
                MOST_CHANGES,
                MOST_BYTES,
            )
        self._flush()
        return _change(row[0])

    def move(self, id: str, state: ChangeState, record: Json | None = None) -> None:
        sql = "UPDATE changes SET state = ?, record = coalesce(?, record) WHERE id = ?"
        self._db.rows(sql, state, record and json.dumps(record), id)
        if state in _AT_WORK:
            self._flush()

    def newest_first(self) -> list[Change]:
        if self._db.row("SELECT 1 FROM changes WHERE state IN (?, ?)", *_AT_WORK):
            with suppress(AssistantError), self.exclusively(0):
                pass  # taking the lock is what tells the dead from the living
        return [_change(row) for row in self._db.rows("SELECT * FROM changes ORDER BY rowid DESC")]

    def _flush(self) -> None:
        """A commit alone is not synced, and a power cut must not keep the edit but lose the way back."""
        self._db.rows("PRAGMA wal_checkpoint(FULL)")
