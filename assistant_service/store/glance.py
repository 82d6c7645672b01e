"""The newest ids of each kind, read without creating, locking, migrating or setting aside anything."""

import sqlite3
from contextlib import closing
from pathlib import Path

_LABELS = {"conversations": "title", "runs": "question", "changes": "tool", "plans": "objective", "notes": "text"}
_MOST = 30


def newest(database: Path, table: str, prefix: str) -> list[tuple[str, str]]:
    """Each id that begins with `prefix`, and a few words to know it by."""
    # Even a read-only connection makes the log and its index. With no log, the file itself is whole.
    mode = "mode=ro" if Path(f"{database}-shm").exists() else "immutable=1"
    query = f"SELECT id, substr({_LABELS[table]}, 1, 200) FROM {table} WHERE instr(id, ?) = 1 ORDER BY rowid DESC"
    if not database.exists():
        return []
    with closing(sqlite3.connect(f"{database.as_uri()}?{mode}", uri=True, timeout=0.2)) as connection:
        return connection.execute(query, [prefix]).fetchmany(_MOST)
