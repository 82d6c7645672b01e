"""What the policy's limits count: calls and tokens, by task and by time."""

import time
from contextlib import AbstractContextManager
from enum import StrEnum

from assistant_service.store.database import Database

_KEPT_SECONDS = 30 * 86400


class Spent(StrEnum):
    CALL = "call"
    INPUT = "input"
    OUTPUT = "output"
    HALT = "halt"  # the row's name says why the task may not use the model again


class Spending:
    def __init__(self, database: Database) -> None:
        self._db = database

    def atomically(self) -> AbstractContextManager[None]:
        """No other thread or process adds anything between a look and an `add` made inside this."""
        return self._db.transaction()

    def add(self, task: str, kind: Spent, name: str, amount: int = 1) -> None:
        now = time.time()
        with self._db.transaction():
            self._db.rows("DELETE FROM spending WHERE created < ?", now - _KEPT_SECONDS)
            self._db.rows("INSERT INTO spending VALUES (?, ?, ?, ?, ?)", now, task, kind, name, amount)

    def of_task(self, task: str, *kinds: Spent) -> int:
        return self._total("task = ?", task, kinds)

    def since(self, moment: float, *kinds: Spent) -> int:
        return self._total("created >= ?", moment, kinds)

    def halt_of(self, task: str) -> str | None:
        row = self._db.row("SELECT name FROM spending WHERE task = ? AND kind = ?", task, Spent.HALT)
        return row["name"] if row else None

    def _total(self, condition: str, value: str | float, kinds: tuple[Spent, ...]) -> int:
        rows = self._db.rows(f"SELECT kind, total(amount) FROM spending WHERE {condition} GROUP BY kind", value)
        return sum(int(amount) for kind, amount in rows if kind in kinds)
