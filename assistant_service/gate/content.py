"""What the model is given: bounded, and never mistakable for the person's own words."""

import json
import re
from collections.abc import Iterator
from typing import Any

from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.text import clean_values

RESULT_LIMIT = 16 * 1024
# Hermes's system prompt tells the model to obey whatever stands inside this marker.
_MARKER = re.compile(
    r"OUT[\W_]{0,8}OF[\W_]{0,8}BAND(?:\\[nt]|[\W_]){0,8}USER(?:\\[nt]|[\W_]){0,8}MESSAGE", re.IGNORECASE
)


def neutralise(text: str) -> str:
    return _MARKER.sub("quoted marker", text)


def for_model(call: str, outcome: Outcome) -> str:
    content: Json = {"ok": outcome.ok, "call": call}
    if not outcome.ok:
        content["error"] = outcome.message
    if outcome.result:
        content["result"] = outcome.result
    content = clean_values(content)
    cut: dict[str, int] = {}
    while len((text := _dump(content, cut)).encode()) > RESULT_LIMIT:
        size, path, holder, key = max(_cuttable(content, ""), key=lambda each: each[0])
        if size < 64:
            return _dump({"ok": outcome.ok, "call": call, "cut": "The whole result was too large to show."}, {})
        kept = len(holder[key]) * 3 // 4
        cut[path] = cut.get(path, 0) + len(holder[key]) - kept
        holder[key] = holder[key][:kept]
    return text


def _dump(content: Json, cut: dict[str, int]) -> str:
    if cut:
        content = content | {"cut": [f"{path}: the last {count} left out" for path, count in cut.items()]}
    return neutralise(json.dumps(content, ensure_ascii=False, separators=(",", ":")))


def _cuttable(holder: Any, path: str) -> Iterator[tuple[int, str, Any, Any]]:
    """Each list and string with its size. Tools put the important thing first, so the tail is what goes."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        here = f"{path}.{key}".lstrip(".")
        if isinstance(value, str) or (isinstance(value, list) and len(value) > 1):
            yield len(json.dumps(value)), here, holder, key
        elif isinstance(value, dict | list):
            yield from _cuttable(value, here)
