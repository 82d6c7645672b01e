"""What a command or a tool hands back, and its one-line JSON form."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from assistant_service.core.errors import AssistantError
from assistant_service.core.text import clean_values

Json = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """`message` is for a person, `data` holds HorneroOS's flat keys, `result` is typed. A `code` means failure."""

    message: str
    data: Mapping[str, object] = field(default_factory=dict)
    result: Json = field(default_factory=dict)
    code: str | None = None

    @property
    def ok(self) -> bool:
        return self.code is None

    @classmethod
    def failure(cls, error: AssistantError, data: Mapping[str, object] | None = None) -> "Outcome":
        return cls(str(error), {**(data or {}), **error.data}, {"fix": error.fix} if error.fix else {}, error.code)


def as_string(value: object) -> str:
    """HorneroOS reads every `data` value as a string."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple):
        return ",".join(map(as_string, value))
    return "" if value is None else str(value)


def envelope_line(command: str, outcome: Outcome) -> str:
    envelope = {
        "command": command,
        "ok": outcome.ok,
        "message": outcome.message,
        "data": {key: as_string(value) for key, value in outcome.data.items()},
        "result": outcome.result,
    }
    if outcome.code:
        envelope["code"] = outcome.code
    return json.dumps(clean_values(envelope))
