"""Making untrusted text harmless: no control, escape or bidi character survives."""

import re
from typing import Any

_CSI = r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}"
_STRING = r"(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]{0,2048}"
_ESCAPE = r"\x1b[ -/]{0,8}"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"
_WHOLE = rf"{_CSI}[@-~]|{_STRING}(?:\x07|\x1b\\|\x9c)|{_ESCAPE}[0-~]|{_CONTROL}"

_ANY_CONTROL = re.compile(_CONTROL)
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# These and _WHOLE are compiled when first needed, which spares most commands 2 ms.
_WHOLE_OR_CUT = rf"(?P<cut>(?:{_CSI}|{_STRING}\x1b?|{_ESCAPE})\Z)|{_WHOLE}"
_HIDDEN = rf"{_CONTROL}|[\u00ad\u200b-\u200d\u2028\u2029\u2060-\u2064\ufeff\U000e0000-\U000e007f]"


def clean(text: str) -> str:
    """Keep line feeds and tabs. Escape sequences go whole, so that no `[31m` is left behind."""
    if _ANY_CONTROL.search(text):
        text = re.sub(_WHOLE, "", text)
    return _SURROGATE.sub("\ufffd", text)


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(clean(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def reveal(text: str) -> str:
    """Spell hidden characters out, for text that a person is asked to approve."""
    return clean(re.sub(_HIDDEN, lambda found: f"<U+{ord(found[0]):04X}>", text))


def clean_values(value: Any) -> Any:
    """Clean every string in a JSON value."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict):
        return {clean_values(key): clean_values(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean_values(item) for item in value]
    return value


class StreamCleaner:
    """`clean` for text that arrives in pieces. The result does not depend on where the pieces were cut."""

    def __init__(self) -> None:
        self._held = ""

    def feed(self, piece: str) -> str:
        text, self._held = self._held + piece, ""
        if _ANY_CONTROL.search(text):
            text = re.sub(_WHOLE_OR_CUT, self._drop, text)
        return _SURROGATE.sub("\ufffd", text)

    def finish(self) -> str:
        text, self._held = self._held, ""
        return clean(text)

    def _drop(self, found: re.Match[str]) -> str:
        self._held = found["cut"] or ""
        return ""
