"""Stored cards: what the person is asked, and what became of it."""

import os
import sqlite3
from dataclasses import dataclass
from enum import StrEnum

from assistant_service.store.database import Database


class CardState(StrEnum):
    STAGED = "staged"
    PENDING = "pending"
    APPROVED = "approved"
    SPENT = "spent"
    DENIED = "denied"
    ANSWERED = "answered"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"


# For each state, the states that may lead to it.
_SOURCES = {
    CardState.PENDING: (CardState.STAGED,),
    CardState.APPROVED: (CardState.PENDING,),
    CardState.SPENT: (CardState.APPROVED,),
    CardState.DENIED: (CardState.PENDING,),
    CardState.ANSWERED: (CardState.PENDING,),
    CardState.EXPIRED: (CardState.PENDING,),
    CardState.WITHDRAWN: (CardState.STAGED, CardState.PENDING, CardState.APPROVED),
}


@dataclass(frozen=True)
class Card:
    """`tool` is None where Hermes asked without our gate. `deadline` is on the monotonic clock, as Hermes's is."""

    id: str
    run: str
    kind: str
    text: str
    tool: str | None
    arguments: str | None
    state: CardState
    prompt_id: str | None
    generation: int | None
    deadline: float

    @property
    def reference(self) -> str:
        """ID@GEN, as `approve --request` takes it: Hermes's own where it has one."""
        return f"{self.prompt_id or self.id}@{1 if self.generation is None else self.generation}"


def _card(row: sqlite3.Row) -> Card:
    return Card(**{**row, "state": CardState(row["state"])})


class Cards:
    def __init__(self, database: Database) -> None:
        self._db = database

    def stage(self, run: str, kind: str, text: str, tool: str | None = None, arguments: str | None = None) -> Card:
        sql = "INSERT INTO cards (id, run, kind, text, tool, arguments, state) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *"
        return _card(self._db.rows(sql, os.urandom(5).hex(), run, kind, text, tool, arguments, CardState.STAGED)[0])

    def of_run(self, run: str, *states: CardState) -> list[Card]:
        """Oldest first."""
        cards = map(_card, self._db.rows("SELECT * FROM cards WHERE run = ? ORDER BY rowid", run))
        return [card for card in cards if not states or card.state in states]

    def show(self, card: Card, prompt_id: str | None, generation: int | None, deadline: float) -> Card:
        with self._db.transaction():
            self.move(card, CardState.PENDING)
            sql = "UPDATE cards SET prompt_id = ?, generation = ?, deadline = ? WHERE id = ? RETURNING *"
            return _card(self._db.rows(sql, prompt_id, generation, deadline, card.id)[0])

    def move(self, card: Card, state: CardState) -> bool:
        """Of several callers that race to move a card, one gets True."""
        sources = _SOURCES[state]
        sql = f"UPDATE cards SET state = ? WHERE id = ? AND state IN ({', '.join('?' * len(sources))}) RETURNING id"
        return bool(self._db.rows(sql, state, card.id, *sources))
