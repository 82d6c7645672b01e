"""systemd's journal, through journalctl's JSON."""

import json
from dataclasses import dataclass

from assistant_service.catalogue.tool import Context
from assistant_service.core.errors import AssistantError

_FIELDS = "MESSAGE,PRIORITY,SYSLOG_IDENTIFIER,_COMM"


@dataclass(frozen=True)
class Entry:
    time: float
    priority: int
    source: str
    text: str


@dataclass(frozen=True)
class Excerpt:
    """`whole` is false when the person may read only their own part of the journal."""

    entries: list[Entry]
    whole: bool


def read_journal(context: Context, *selection: str, limit: int, seconds: float) -> Excerpt:
    """The newest entries, newest first."""
    options = ("--no-pager", "--output=json", f"--output-fields={_FIELDS}", "--reverse", f"--lines={limit}")
    done = context.run("journalctl", *options, *selection, seconds=seconds)
    # With --grep, status 1 and no complaint means that nothing matched.
    complaint = done.stderr.strip() and "not seeing messages" not in done.stderr
    if "No journal files" in done.stderr or (done.status and complaint):
        if "permissions" in done.stderr:
            what = "The journal is unavailable: you may not read it."
            raise AssistantError("logs.unavailable", what, 'sudo usermod -aG systemd-journal "$USER"')
        why = "it holds no earlier boot" if "--boot=-1" in selection else "journalctl found none to read"
        raise AssistantError("logs.unavailable", f"The journal is unavailable: {why}.")
    entries = [_entry(json.loads(line)) for line in done.stdout.split("\n") if line.startswith("{")]
    return Excerpt(entries, "not seeing messages" not in done.stderr)


def _entry(fields: dict[str, object]) -> Entry:
    priority = _text(fields.get("PRIORITY"))
    return Entry(
        int(_text(fields.get("__REALTIME_TIMESTAMP")) or 0) / 1e6,
        int(priority) if priority in tuple("01234567") else 6,
        _text(fields.get("SYSLOG_IDENTIFIER") or fields.get("_COMM")),
        _text(fields.get("MESSAGE")) or "(empty, or too long to show)",
    )


def _text(value: object) -> str:
    """journalctl gives unprintable text as a list of bytes, and a repeated field as a list of values."""
    if isinstance(value, list) and value:
        return bytes(value).decode(errors="replace") if isinstance(value[0], int) else _text(value[0])
    return value if isinstance(value, str) else ""
