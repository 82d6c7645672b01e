"""A tool's findings, and the one shape in which every tool hands them back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from assistant_service.core.envelope import Json, Outcome

UNAVAILABLE = "unavailable"


class Level(StrEnum):
    CRITICAL = "critical"
    WARNING = "warning"
    NOTICE = "notice"


@dataclass(frozen=True)
class Finding:
    level: Level
    text: str
    next: str

    def as_json(self) -> Json:
        return {"level": self.level.value, "text": self.text, "next": self.next}


def findings_of(outcome: Outcome) -> list[Finding]:
    return [Finding(Level(each["level"]), each["text"], each["next"]) for each in outcome.result.get("findings", ())]


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda finding: list(Level).index(finding.level))


def report(
    summary: str,
    *sections: Sequence[str],
    result: Json,
    findings: Iterable[Finding] = (),
    data: Mapping[str, object] | None = None,
) -> Outcome:
    """None in `result` becomes "unavailable", which a model does not take for zero. `data` defaults to its scalars."""
    ordered = worst_first(findings)
    told = [f"{each.level.capitalize()}: {each.text}\n  Next: {each.next}" for each in ordered]
    message = "\n\n".join("\n".join(lines) for lines in ([summary], told, *sections) if lines)
    result = _spelt_out(result)
    if data is None:
        data = {key: value for key, value in result.items() if not isinstance(value, dict | list)}
        data["findings"] = len(ordered)
    return Outcome(message, data, {"findings": [each.as_json() for each in ordered], **result})


def unavailable(summary: str, *, result: Json, findings: Iterable[Finding] = ()) -> Outcome:
    """The report of a tool that could see nothing, which a checkup must not take for a pass."""
    return report(summary, findings=findings, result={"available": False, **result})


def present(**values: object) -> Json:
    """Only the values that apply, for details whose absence says nothing."""
    return {key: value for key, value in values.items() if value is not None and value != ""}


def _spelt_out(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spelt_out(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_spelt_out(item) for item in value]
    return UNAVAILABLE if value is None else value
