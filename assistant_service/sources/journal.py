"""systemd's journal. Silence in it proves nothing until it is known that it can be read."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from assistant_service.core.errors import AssistantError
from assistant_service.core.i18n import _
from assistant_service.machine.machine import Hide, Keep, Machine, Skim
from assistant_service.sources import kernel
from assistant_service.sources.source import Unavailable, source

HOUR, DAY = 3600, 86400
Rows = list[dict[str, str]]
_JOIN = 'sudo usermod -aG systemd-journal "$USER"'
_MOST = 200
_KERNEL = "_TRANSPORT=kernel"


class Entry(NamedTuple):
    """`age` is in seconds before the reading began."""

    time: float
    age: float
    this_boot: bool
    fields: Mapping[str, str]

    @property
    def text(self) -> str:
        return self.fields.get("MESSAGE", "")

    @property
    def id(self) -> str:
        return self.fields.get("MESSAGE_ID", "")

    @property
    def unit(self) -> str:
        """The one that a manager's message is about."""
        return self.fields.get("UNIT") or self.fields.get("USER_UNIT", "")

    @property
    def writer(self) -> str:
        """The unit that logged it."""
        return self.fields.get("_SYSTEMD_USER_UNIT") or self.fields.get("_SYSTEMD_UNIT", "")


class JournalAccess(NamedTuple):
    """Whoever is not in systemd-journal, adm or wheel sees only their own entries."""

    system: bool
    kernel: bool
    persistent: bool
    boot: str
    uptime: float

    def gap(self, *, kernel: bool = False, past: bool = True) -> Unavailable | None:
        """Why finding nothing in the system's or the kernel's entries, today or before this boot, is no all-clear."""
        if not self.system:
            why = _(
                "You may not read the system's journal. Members of the group systemd-journal may: {join}", join=_JOIN
            )
            return Unavailable(why, "logs.unavailable", _JOIN)
        if kernel and not self.kernel:
            return Unavailable(_("The journal holds none of the kernel's messages."), "logs.unavailable")
        if past and not self.persistent:
            why = _(
                "The journal is lost at each shutdown, so earlier boots are unknown. To keep it, "
                "set Storage=persistent in /etc/systemd/journald.conf, and reboot."
            )
            return Unavailable(why, "logs.unavailable")
        return None

    def require(self, *, kernel: bool = False, past: bool = False) -> None:
        if gap := self.gap(kernel=kernel, past=past):
            raise gap


def _denied() -> Unavailable:
    return Unavailable(_("The journal is unavailable: you may not read it."), "logs.unavailable", _JOIN)


def _missing() -> Unavailable:
    return Unavailable(_("The journal is unavailable: journalctl found none to read."), "logs.unavailable")


def rows(
    machine: Machine,
    name: str,
    selection: Sequence[str],
    fields: Sequence[str],
    limit: int,
    keep: Keep[Rows],
    skim: Skim | None = None,
) -> Rows:
    try:
        return machine.journal(name, selection, fields, limit, keep, skim)
    except AssistantError as error:
        if error.code == "journal.no-boot":
            raise Unavailable(_("The journal holds no earlier boot."), "logs.unavailable") from error
        if error.code in ("journal.denied", "journal.missing"):
            raise (_denied() if error.code == "journal.denied" else _missing()) from error
        raise


def _has_any(machine: Machine, name: str, *selection: str) -> bool | None:
    """None where there are no such files to open."""
    try:
        return bool(rows(machine, name, selection, ["PRIORITY"], 1, lambda found, hide: [{} for _row in found]))
    except Unavailable:
        return None


@source(_("the journal"), tool="system_logs")
def journal_access(machine: Machine) -> JournalAccess:
    """systemd 257 prints no hint, and exits 0, when it may not open the system's files: so ask for an entry."""
    from_kernel = _has_any(machine, "any of the kernel's", "--system", _KERNEL)
    system = from_kernel or (from_kernel is not None and bool(_has_any(machine, "any of the system's", "--system")))
    if not system and not _has_any(machine, "any at all"):
        exists = any(machine.has_any(f"{base}/log/journal", "*") for base in ("/var", "/run"))
        raise _denied() if exists and machine.identity.uid else _missing()
    # journald empties /run once it has moved to /var.
    volatile = machine.glob("/run/log/journal", "*/system.journal") or not machine.exists("/var/log/journal")
    boot = machine.read("/proc/sys/kernel/random/boot_id", lambda text, hide: text.replace("-", "")) or ""
    return JournalAccess(
        system, bool(from_kernel), not volatile, boot.strip().replace("-", ""), kernel.uptime(machine) or 0
    )


def read(
    machine: Machine,
    access: JournalAccess,
    name: str,
    selection: Sequence[str],
    fields: Sequence[str],
    *,
    known: str = "(?!)",
    limit: int = _MOST,
    skim: Skim | None = None,
) -> list[Entry]:
    """Newest first. Of each message a recording keeps only the part that matches `known`."""

    def keep(found: Rows, hide: Hide) -> Rows:
        parts = (re.search(known, row.get("MESSAGE", "")) for row in found)
        return [
            row | ({"MESSAGE": part[0] if part else ""} if "MESSAGE" in row else {})
            for row, part in zip(found, parts, strict=True)
        ]

    entries = []
    for row in rows(machine, name, selection, fields, limit, keep, skim):
        time = int(row.get("__REALTIME_TIMESTAMP") or 0) / 1e6
        entries.append(Entry(time, max(machine.now - time, 0), row.get("_BOOT_ID") == access.boot, row))
    return entries


def since(machine: Machine, seconds: float) -> str:
    return f"--since=@{machine.now - seconds:.0f}"


def matching(
    machine: Machine, access: JournalAccess, name: str, pattern: str, *selection: str, skim: Skim | None = None
) -> list[Entry]:
    """`pattern` must mean the same to PCRE2 and to Python. Narrow `selection` by an indexed field: a grep reads all."""
    fields = ("MESSAGE", "UNIT", "USER_UNIT", "_SYSTEMD_UNIT", "_SYSTEMD_USER_UNIT")
    found = read(machine, access, name, [*selection, f"--grep={pattern}"], fields, known=pattern, skim=skim)
    return [each for each in found if re.search(pattern, each.text)]


def kernel_lines(
    machine: Machine, access: JournalAccess, name: str, pattern: str, seconds: float = 0, *, telling: str = ""
) -> list[Entry]:
    """Of the last `seconds`, or of this boot. `--dmesg` would never look at an earlier one.

    Where no line matches `telling`, the rest may be left out.
    """
    access.require(kernel=True)
    period, wider = (since(machine, each) if seconds else "--boot=0" for each in (seconds, max(seconds, 7 * DAY)))
    return matching(machine, access, name, pattern, period, _KERNEL, skim=Skim((wider, _KERNEL), telling or pattern))


def events(
    machine: Machine, access: JournalAccess, name: str, ids: Sequence[str], seconds: float, *fields: str
) -> list[Entry]:
    """By their MESSAGE_ID, which `journalctl --list-catalog` explains. It is indexed, and the same in every version."""
    selection = [since(machine, seconds), *(f"MESSAGE_ID={each}" for each in ids)]
    return read(machine, access, name, selection, ("MESSAGE_ID", "UNIT", "USER_UNIT", *fields))
