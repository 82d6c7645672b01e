"""What each reply from `/v1/authorize` means. Only a well-formed allow, with HTTP 200, is not a denial."""

import re

from assistant_service.core.envelope import Json
from assistant_service.core.text import one_line
from assistant_service.gate.policy.decision import Action, Decision
from assistant_service.gate.policy.sigil.transport import Reply

_ALIASES = {"error_code": "errorCode", "hold_id": "holdId", "policy_hash": "policyHash"}
_TEXTS = ("status", "message", "task_id", "next_steps", *_ALIASES, *_ALIASES.values())
_RESPONSE_POLICY = {"compiled_response_policy", "compiled_policy_digest", "compiled_policy_envelope_digest"}


def interpret(reply: Reply) -> Decision:
    body = reply.body if all(isinstance(reply.body.get(key), str | None) for key in _TEXTS) else {}
    status = body.get("status")
    if status == "DENIED" and reply.status in (200, 403):
        code = _text(body, "error_code")
        code = code if re.fullmatch(r"(?a)[\w.-]{1,80}", code) else "SIGIL_POLICY_VIOLATION"
        return Decision(Action.DENY, f"Sigil denied it{_said(body)}", code)
    if reply.status in (401, 403):
        fix = "horneroctl assistant policy sigil enable --key-stdin --yes"
        reason = f"Sigil refused the API key (HTTP {reply.status}).\nRun: {fix}"
        return Decision(Action.DENY, reason, "SIGIL_AUTH_FAILURE")
    if reply.status == 429:
        return Decision(Action.DENY, "Sigil has had too many requests (HTTP 429). Try later.", "SIGIL_RATE_LIMITED")
    if reply.status == 200 and status == "PENDING" and (hold := _text(body, "hold_id")):
        reason = f"Sigil holds it as {hold}, which only Sigil's own console can release{_said(body)}"
        return Decision(Action.DENY, reason, "SIGIL_CONSENSUS_HOLD_REQUIRED")
    whole = body.keys() >= _RESPONSE_POLICY or _RESPONSE_POLICY.isdisjoint(body)
    if reply.status == 200 and status in ("ALLOWED", "APPROVED") and whole:
        return Decision(Action.ALLOW, "Sigil allowed it.", "policy.allowed")
    return Decision(Action.DENY, f"Sigil's reply (HTTP {reply.status}) holds no decision.", "SIGIL_RESPONSE_INVALID")


def _text(body: Json, key: str) -> str:
    return one_line(body.get(key) or body.get(_ALIASES.get(key, key)) or "", 300)


def _said(body: Json) -> str:
    words = " ".join(filter(None, (_text(body, "message"), _text(body, "next_steps"))))
    return f": {words}" if words else "."
