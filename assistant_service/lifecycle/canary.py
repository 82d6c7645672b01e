"""Proving on the running gateway that the gate stands in front of its tools, without asking any provider.

The plugin stands in for the model in a probe's session: it calls one tool, and then repeats what it was told.
"""

import os
from contextlib import closing

from assistant_service.core.errors import AssistantError
from assistant_service.core.fixes import RESTART_GATEWAY, SETUP
from assistant_service.hermes.bridge import PROBE_SESSION
from assistant_service.hermes.failures import failure_of
from assistant_service.lifecycle import service
from assistant_service.lifecycle.installation import Installation
from assistant_service.lifecycle.probe import run_probe
from assistant_service.lifecycle.readiness import Readiness


def denial_of(session: str) -> str:
    """Only the hook's answer holds these words, so finding them shows that the hook was asked and obeyed."""
    return f"The gate denies the canary call of {session}."


def prove_gate(installation: Installation) -> None:
    """Raises unless Hermes put the call to the gate and did not run it."""
    session = PROBE_SESSION + os.urandom(8).hex()
    installation.require_enabled()
    with closing(service.launch(installation.env, replace=False)):  # an open connection keeps the service awake
        ended = run_probe(Readiness().link(installation), session)
    if ended and (failure := failure_of(ended, "")):
        raise failure
    if not ended or denial_of(session) not in ended.output:
        what = "Hermes did not put the canary call to the gate, or did not obey its denial."
        raise AssistantError("gate.unproven", what, f"{SETUP} && {RESTART_GATEWAY}")
