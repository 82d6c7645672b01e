"""What the journal says, with repeats grouped and secrets masked."""

import re
from collections import defaultdict

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import counted, table
from assistant_service.catalogue.report import Finding, Level, report
from assistant_service.catalogue.sources.journal import Entry, read_journal
from assistant_service.catalogue.tool import Context, Parameter, Tool, Vocabulary
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.moments import iso
from assistant_service.core.secrets import mask_secrets
from assistant_service.core.text import clean, one_line

_PRIORITIES = ("emerg", "alert", "crit", "err", "warning", "notice", "info", "debug")
_CRIT, _ERR = _PRIORITIES.index("crit"), _PRIORITIES.index("err")
_BOOTS = {"boot": "--boot=0", "previous-boot": "--boot=-1"}
_READ = 700  # journalctl's JSON for an entry is at most about 5 KiB, and a program's output is limited to 4 MiB
_SHOWN = 30
_MOST_FINDINGS = 5
_VARYING = re.compile(r"\b(?:0x)?[0-9a-f]*\d[0-9a-f]*\b|\d+")


def _safe(text: str, limit: int) -> str:
    """Masked before it is cut, since half a secret is no longer recognised."""
    return one_line(mask_secrets(clean(text))[0], limit)


def _grouped(entries: list[Entry]) -> list[list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.source, entry.priority, _VARYING.sub("#", entry.text)].append(entry)
    return sorted(groups.values(), key=lambda group: min(group[0].priority, _ERR + 1))


def _described(group: list[Entry]) -> Json:
    latest = group[0]
    return {
        "last": iso(latest.time),
        "source": _safe(latest.source, 40),
        "priority": _PRIORITIES[latest.priority],
        "count": len(group),
        "text": _safe(latest.text, 240),
    }


def _finding(message: Json) -> Finding | None:
    priority = _PRIORITIES.index(message["priority"])
    level = Level.WARNING if priority <= _CRIT else thresholds.LOG_REPEATS.level(message["count"])
    if level is None or priority > _ERR:
        return None
    what = f"{message['source']} logged {counted(message['count'], 'time')}: {one_line(message['text'], 120)}"
    return Finding(level, what, "Read it in context: journalctl -e -p warning")


def explain_logs(context: Context, unit: str = "", priority: str = "", since: str = "boot") -> Outcome:
    priority = priority or ("info" if unit else "err")
    selection = [f"--priority={priority}", _BOOTS.get(since, f"--since=-{since}")]
    if unit:
        selection += ["--dmesg"] if unit == "kernel" else [f"--unit={unit}", f"--user-unit={unit}"]
    excerpt = read_journal(context, *selection, limit=_READ, seconds=8)
    groups = _grouped(excerpt.entries)
    messages = [_described(group) for group in groups[:_SHOWN]]
    count, cut = len(excerpt.entries), len(excerpt.entries) == _READ
    period = {"boot": "this boot", "previous-boot": "the previous boot"}.get(since, f"the last {since}")
    amount = ("the newest " if cut else "") + counted(count, "entry", "entries")
    return report(
        f"Logs: {amount} of priority {priority} or worse in {period}.",
        table(
            (each["last"][5:16].replace("T", " "), f"{each['count']}x", each["source"], each["text"])
            for each in messages
        ),
        []
        if excerpt.whole
        else ["You may read only your own entries; the group systemd-journal may read the system's."],
        findings=list(filter(None, map(_finding, messages)))[:_MOST_FINDINGS],
        result={
            "entries": count,
            "olderEntriesUnread": cut,
            "systemJournalReadable": excerpt.whole,
            "distinctMessages": len(groups),
            "messages": messages,
        },
    )


SYSTEM_LOGS = Tool(
    "system_logs",
    ("system", "logs"),
    "Journal messages, with repeats grouped and secrets masked. By default, this boot's errors.",
    "logs",
    explain_logs,
    (
        Parameter("unit", "A system or user unit, or kernel.", "pipewire.service", False, r"\w[\w@.:*\\-]{0,199}"),
        Parameter("priority", "The mildest priority to include.", "warning", False, choices=_PRIORITIES),
        Parameter(
            "since",
            "boot, previous-boot, or a span such as 30m, 2h or 7d.",
            "2h",
            False,
            r"(?:previous-)?boot|[1-9][0-9]{0,3}[mhd]",
        ),
    ),
    fast=True,
    vocabulary=Vocabulary(
        sure="""journalctl, journald, dmesg, syslog, segfault, segmentation fault, core dumped,
        kernel panic|oops|log|messages|error, system|error|crash log|journal,
        registro|registros|bitacora del sistema, violacion de segmento, io error, i o error, input output error,
        call trace, protection|page|bus fault, error|wrong|happened|crash + last|previous boot""",
        likely="""logs, log, logged, journal, registro, bitacora, crash, crasheo, errors, errores, warnings,
        advertencias, error messages, mensajes de error, what happened, que paso,
        reboot|restart|reinicia|reinicio + itself|own|randomly|unexpectedly|spontaneously|solo|sola""",
        related="@frozen, reboots, se reinicia, black screen, pantalla negra",
    ),
)
