"""Runs in which the plugin stands in for the model, so that no provider is asked and no token is spent."""

import os
import threading
from contextlib import suppress

from assistant_service.core.errors import AssistantError
from assistant_service.hermes.bridge import WARMING_SESSION
from assistant_service.hermes.wire import Ended
from assistant_service.lifecycle.installation import Installation
from assistant_service.lifecycle.readiness import Link, Readiness

_SECONDS = 30  # Hermes keeps retrying where it cannot read the stand-in's answer


def run_probe(link: Link, session: str) -> Ended | None:
    """`session` begins with the plugin's PROBE_SESSION. Hermes keeps no record of it afterwards."""
    gateway = link.gateway
    run = gateway.submit(link.dialect, link.dialect.run_body(session, "This is a probe.", "", []), session)

    def give_up() -> None:
        with suppress(AssistantError):
            gateway.stop(run)

    (timer := threading.Timer(_SECONDS, give_up)).start()
    try:
        return next((each for _, each in gateway.events(run, None) if isinstance(each, Ended)), None)
    finally:
        timer.cancel()
        with suppress(AssistantError):
            gateway.delete_session(session)


def warm_up(installation: Installation) -> None:
    """Hermes loads its agent during its first run, for seconds that a question would otherwise wait.

    Whatever goes wrong here is for that question to report.
    """
    with suppress(AssistantError):
        if installation.model():  # without one, Hermes would try whatever credentials it can find
            run_probe(Readiness().link(installation), WARMING_SESSION + os.urandom(8).hex())
