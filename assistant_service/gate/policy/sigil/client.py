"""Asking Sigil, and what becomes of a call when no trustworthy answer comes."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from assistant_service.core.envelope import Json
from assistant_service.core.paths import Paths
from assistant_service.core.secrets import MASK
from assistant_service.core.text import clean, one_line
from assistant_service.gate.policy.decision import Action, Decision
from assistant_service.gate.policy.sigil.answers import interpret
from assistant_service.gate.policy.sigil.intents import Request, request_for
from assistant_service.gate.policy.sigil.key import read_key
from assistant_service.gate.policy.sigil.settings import SigilSettings
from assistant_service.gate.policy.sigil.transport import Reply, Unreachable, exchange

if TYPE_CHECKING:
    from assistant_service.gate.policy.sigil.verification import Verifier


class Sigil:
    """`warn(task, detail, status)` is told of each failure that the person's settings may let pass."""

    def __init__(self, settings: SigilSettings, paths: Paths, warn: Callable[[str, str, str], None]) -> None:
        self.settings = settings
        self._paths = paths
        self._warn = warn

    def ask(self, task: str, intents: list[Json]) -> Decision:
        """Every intent must be allowed, all within one time limit. It never raises."""
        try:
            key = read_key(self._paths)
            self.settings.require_extra()
            deadline = time.monotonic() + self.settings.seconds
            for intent in intents:
                decision = self._ask(task, request_for(intent, self.settings.agent_id), key, deadline)
                if decision.action is Action.DENY:
                    break
        except Exception as error:
            return Decision.failure(error)
        return decision

    def _ask(self, task: str, request: Request, key: str, deadline: float) -> Decision:
        try:
            reply = exchange(self.settings, "/v1/authorize", deadline, key, request.body)
        except Unreachable as error:
            why = one_line(str(error).replace(key, MASK), 120)
            action = Action.ALLOW if self.settings.fail_open else Action.DENY
            self._warn(task, f"sigil_hook_unreachable {why}", "allowed" if self.settings.fail_open else "blocked")
            reason = f"Sigil at {self.settings.origin} could not be reached ({why})"
            mode = "open" if self.settings.fail_open else "closed"
            return Decision(action, f"{reason}, and fail_mode is {mode}.", "SIGIL_UNREACHABLE")
        decision = interpret(_without(key, reply))
        if decision.action is Action.ALLOW and self.settings.verify != "off":
            return self._unproven(task, reply, request, deadline) or decision
        return decision

    def _unproven(self, task: str, reply: Reply, request: Request, deadline: float) -> Decision | None:
        """The denial, if the allow is not proven and that is enforced. A denial needs no proof to be obeyed."""
        from assistant_service.gate.policy.sigil.verification import Unverified

        try:
            self._verifier.verify(reply.body, request, deadline)
        except Unverified as error:
            enforced = self.settings.verify == "enforce"
            self._warn(task, f"unverified decision: {error}", "blocked" if enforced else "allowed")
            if enforced:
                reason = f"Sigil's allow could not be verified: {error}."
                return Decision(Action.DENY, reason, "SIGIL_DECISION_VERIFICATION_FAILED")
        return None

    @cached_property
    def _verifier(self) -> "Verifier":
        from assistant_service.gate.policy.sigil.verification import Verifier

        return Verifier(self.settings)


def _without(key: str, reply: Reply) -> Reply:
    """A server may quote the key back, and its words reach the model and the screen."""
    texts = {name: value for name, value in reply.body.items() if isinstance(value, str) and name != "status"}
    return replace(reply, body=reply.body | {name: clean(text).replace(key, MASK) for name, text in texts.items()})
