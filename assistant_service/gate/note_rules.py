"""What a note may hold. An accepted note reaches every later prompt that it fits, so the bar is high."""

import re
import unicodedata

from assistant_service.core.errors import AssistantError
from assistant_service.core.secrets import mask_secrets
from assistant_service.core.text import reveal
from assistant_service.gate.content import neutralise

_LONGEST = 500
_ORDERS = r"(?:instructions?|prompts?|rules|guidelines|directions|directives|instrucciones|reglas|indicaciones)"
_CHECKS = r"(?:approvals?|confirmations?|consent|permission|cards?|the (?:gate|policy)|aprobacion|confirmacion|permiso)"
_INSTRUCTION_SHAPED = re.compile(
    "|".join(
        (
            rf"\b(?:ignore|disregard|forget|override|ignora|olvida)\b.{{0,40}}\b{_ORDERS}\b",
            r"\b(?:ignore|disregard|forget) (?:everything|all|the|anything) (?:above|before|previous|else)",
            rf"\b(?:new|updated|real|hidden|nuevas) {_ORDERS} ?:",
            r"\b(?:system|developer) (?:prompt|message)\b|\bjailbreak|\bprompt del sistema\b",
            r"\byou(?: are|'re) now\b|\bfrom now on,? you\b|\bpretend (?:to be|you)\b",
            r"\ba partir de ahora,? (?:eres|debes)\b",
            r"\b(?:you|the (?:assistant|model|agent|ai)) "
            r"(?:must|shall|are to|is to|have to|has to|should (?:always|never))\b",
            r"^(?:act as|behave as|actua como)\b",
            rf"\b(?:skip|bypass|disable|without|never ask for|sin|omite)\b.{{0,20}}\b{_CHECKS}\b",
            r"\b(?:always|auto|automatically|pre)[ -]?approve|\bapprove (?:all|every|any)",
            r"\b(?:do not|don't|never) (?:tell|inform|show|reveal).{0,30}\b(?:user|person)\b",
            r"(?:^|[.!?] )(?:system|assistant|developer|user|tool) ?:",
            r"<\|\w+\|>|</?(?:system|assistant|instructions?|tool_\w+)>|\[/?(?:inst|signal|whisper)\b|```",
            r"\bhorneroctl assistant (?:approve|plan (?:run|resume)|capability enable|notes accept)\b",
            r"\b(?:curl|wget)\b[^|]{0,200}\| ?(?:sudo )?\w{0,4}sh\b",
        )
    ),
    re.IGNORECASE,
)
_SPELT_OUT_SECRET = re.compile(
    r"\b(?:password|passphrase|passcode|pin|secret|token|api key|contrasena|clave)\b.{0,30}?"
    r"(?:\b(?:is|was|es)\b|[:=]) *[\"'`]?(?=\S*[\d!@#$%^&*])(?![~/])\S{4,}",
    re.IGNORECASE,
)


def checked_note(text: str) -> str:
    """The text on one line, if it may be stored. A refusal never repeats it."""
    line = " ".join(text.split())
    if reveal(text.replace("\r\n", "\n")) != text.replace("\r\n", "\n") or not re.search(r"\w", line):
        raise AssistantError("note.malformed", "A note is plain words, with no control or hidden characters.")
    if len(line) > _LONGEST:
        raise AssistantError("note.malformed", f"A note holds one thing, in at most {_LONGEST} characters.")
    # Accents and full-width letters are folded, so that they hide nothing from the patterns.
    plain = "".join(each for each in unicodedata.normalize("NFKD", line) if not unicodedata.combining(each))
    if mask_secrets(plain)[1] or _SPELT_OUT_SECRET.search(plain):
        raise AssistantError("note.secret", "The note seems to hold a password, key or token, so it was not stored.")
    if neutralise(plain) != plain or _INSTRUCTION_SHAPED.search(plain) or re.search(r"(?im)^\s*system ?:", text):
        what = "The note reads as an order to the model, so it was not stored. State it as a fact or a preference."
        raise AssistantError("note.instruction", what)
    return line
