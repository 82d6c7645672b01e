"""Opening, migrating and sharing the database."""

import hmac
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from assistant_service.core.errors import AssistantError
from assistant_service.core.files import locked, open_private
from assistant_service.store.schema import MIGRATIONS

_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


class Database:
    """One connection that any thread may use."""

    def __init__(self, path: Path, *, create: bool = True, migrations: Sequence[str] = MIGRATIONS) -> None:
        """Without `create`, a missing file reads as an empty history and stays missing."""
        self._path = path
        self._lock = threading.RLock()
        if create and not path.exists():
            os.close(open_private(path, os.O_RDONLY))  # SQLite gives its side files the mode of this one
        stored = path.exists()
        with locked(path.parent, 30) if stored else nullcontext():
            try:
                self._db = sqlite3.connect(
                    path if stored else ":memory:", timeout=10, isolation_level=None, check_same_thread=False
                )
                self._db.row_factory = sqlite3.Row
                self._prepare(migrations)
            except sqlite3.Error as error:
                if error.sqlite_errorcode in _DAMAGED:
                    raise self._set_aside() from error
                raise self._unusable(error) from error

    def rows(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            try:
                return self._db.execute(sql, values).fetchall()
            except sqlite3.Error as error:
                raise self._unusable(error) from error

    def row(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One that is opened inside another joins it."""
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            try:
                yield
                self.rows("COMMIT")
            finally:
                self._db.rollback()

    def scrub(self, index: str) -> None:
        """After a deletion, whose words would otherwise linger in the full-text index and the write-ahead log."""
        self.rows(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def keyed_digest(self, text: str) -> str:
        """An HMAC under a random key that this database made for itself."""
        return hmac.new(self.rows("SELECT value FROM salt")[0][0], text.encode(), "sha256").hexdigest()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _prepare(self, migrations: Sequence[str]) -> None:
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(migrations):
            self._db.close()
            raise AssistantError(
                "store.too-new",
                f"{self._path} was written by a newer hornero-assistant (format {version}), and was left as it is. "
                "Upgrade hornero-assistant to open it.",
            )
        for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
            self._db.execute(f"PRAGMA {pragma}")
        for number, script in enumerate(migrations[version:], version + 1):
            try:
                self._db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")
            finally:
                self._db.rollback()

    def _set_aside(self) -> AssistantError:
        aside = f"{self._path}.damaged-{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}"
        for suffix in ("", "-wal", "-shm"):
            if (part := Path(f"{self._path}{suffix}")).exists():
                part.rename(aside + suffix)
        self._db.close()
        what = f"The history was damaged and has been set aside as {aside}. Repeat the command to start a new one."
        return AssistantError("store.damaged", what)

    def _unusable(self, error: sqlite3.Error) -> AssistantError:
        what = f"The history in {self._path} cannot be used: {error}."
        return AssistantError("store.unusable", what, "horneroctl system disk")
