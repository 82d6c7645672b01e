"""The stored history, for commands that work with nothing running."""

import click

from assistant_service.core.paths import Paths
from assistant_service.store.database import Database


def open_history(*, create: bool = False) -> Database:
    """It is closed when the command ends."""
    database = Database(Paths().database, create=create)
    click.get_current_context().call_on_close(database.close)
    return database
