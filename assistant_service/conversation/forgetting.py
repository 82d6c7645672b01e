"""Deleting a conversation, in Hermes too."""

from assistant_service.core import exec
from assistant_service.core.errors import AssistantError
from assistant_service.core.events import Status
from assistant_service.core.fixes import DOCTOR
from assistant_service.core.settings import ENABLED
from assistant_service.core.text import one_line
from assistant_service.hermes.access import require_key
from assistant_service.hermes.gateway import Gateway
from assistant_service.hermes.program import find_hermes
from assistant_service.lifecycle import gateway
from assistant_service.lifecycle.installation import Installation
from assistant_service.store.conversations import Conversations
from assistant_service.store.database import Database
from assistant_service.store.runs import Runs


def forget(installation: Installation, database: Database, conversation: str) -> None:
    """Hermes's copy goes first: if that fails, ours is still there to name it by."""
    last = next(Runs(database).newest_first(conversation), None)
    if last and last.status is Status.RUNNING and installation.settings[ENABLED]:
        what = "This conversation is still answering a question."
        raise AssistantError("session.busy", what, f"horneroctl assistant stop {last.id}")
    if last and not _delete_through_gateway(installation, conversation):
        _delete_through_program(installation, conversation)
    # Hermes 0.19 writes a request that its provider refused to a file, and leaves that when the session goes.
    for dump in installation.profile.home.glob(f"sessions/request_dump_{conversation}_*"):
        dump.unlink(missing_ok=True)
    Conversations(database).delete(conversation)


def _delete_through_gateway(installation: Installation, session: str) -> bool:
    try:
        gateway.agree(installation, ours=False)
        Gateway(installation.endpoint, require_key(installation.paths)).delete_session(session)
    except AssistantError:
        return False
    return True


def _delete_through_program(installation: Installation, session: str) -> None:
    profile = installation.profile
    if not (profile.home / "state.db").exists():
        return
    argv = [find_hermes(installation.settings, installation.env), "sessions", "delete", "--yes", session]
    done = exec.run(argv, profile.environment(installation.env), seconds=60)
    if done.status != 0:
        what = f"Hermes could not delete its copy, so nothing was deleted: {one_line(done.stderr or done.stdout)}"
        raise AssistantError("session.not-deleted", what, DOCTOR)
