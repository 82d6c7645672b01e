"""The service's process: wiring, start and idle exit."""

import logging
import os
import signal
import sys
from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import partial

from assistant_service.catalogue.registry import catalogue
from assistant_service.conversation.activity import Activity
from assistant_service.conversation.assistant import Assistant
from assistant_service.core.errors import AssistantError, explain
from assistant_service.core.files import locked, make_private_folder
from assistant_service.core.paths import Paths
from assistant_service.core.processes import remember
from assistant_service.core.settings import ENABLED, GATEWAY_IDLE, ON_DEMAND, SERVICE_IDLE, Settings, load_settings
from assistant_service.fronts.clients import serve_client
from assistant_service.fronts.listener import Listener
from assistant_service.fronts.plugin import serve_plugin
from assistant_service.gate.gate import Gate
from assistant_service.lifecycle import gateway
from assistant_service.lifecycle.installation import LOCK_SECONDS
from assistant_service.store.database import Database


def serve(env: Mapping[str, str]) -> None:
    paths, activity = Paths(env), Activity()
    remember(paths.service_record, os.getpid(), str(paths.socket))
    if not _settings(paths)[ENABLED]:  # after the record, so that `disable` either sees us or is seen
        return
    database = Database(paths.database)
    assistant = Assistant(env, database, Gate(paths, database, catalogue()), activity)
    make_private_folder(paths.runtime)
    assistant.adopt_unfinished()
    with (
        closing(Listener(paths.tool_socket, activity, partial(serve_plugin, assistant))),
        closing(Listener(paths.socket, activity, partial(serve_client, assistant))),
    ):
        activity.close_when_idle(partial(_idle_seconds, paths))
    database.close()
    if _settings(paths)[ON_DEMAND]:
        with locked(paths.lifecycle_lock, LOCK_SECONDS):
            if gateway.owner(env) is not gateway.Owner.FOREGROUND:
                gateway.stop(env)


def _settings(paths: Paths) -> Settings:
    try:
        return load_settings(paths)
    except AssistantError:
        return Settings({})


def _idle_seconds(paths: Paths) -> float:
    settings = _settings(paths)
    return settings[GATEWAY_IDLE] if settings[ON_DEMAND] else settings[SERVICE_IDLE]


def main() -> int:
    logging.basicConfig(format="%(levelname)s: %(message)s")
    # Runs are left as they are, for a successor to complete.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(Paths().service_lock, 0))
        except AssistantError:
            return 0  # another client started one first
        try:
            serve(os.environ)
        except (AssistantError, OSError) as error:
            logging.error("%s", explain(error))
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
