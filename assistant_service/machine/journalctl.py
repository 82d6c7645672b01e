"""Reading the journal with journalctl."""

import json
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from assistant_service.core.errors import AssistantError
from assistant_service.core.exec import Completed
from assistant_service.core.translation import tr

_MOST_SKIMMED = 10_000


class Journalctl:
    """For one reading of a machine. `run` takes an argv and its seconds."""

    def __init__(self, run: Callable[[Sequence[str], float], Completed]) -> None:
        self._run = run
        self._locks: dict[Sequence[str], threading.Lock] = {}
        self._skimmed: dict[Sequence[str], str | None] = {}

    def _newest(self, limit: int, arguments: Sequence[str], seconds: float) -> str:
        done = self._run(("journalctl", "--no-pager", "--reverse", f"--lines={limit}", *arguments), seconds)
        complaint = re.sub(r"(?s)Hint: You are currently not seeing.*?notice\.", "", done.stderr).strip()
        # With --grep, status 1 and no complaint means that nothing matched.
        if "No journal files" in complaint or (done.status and complaint):
            if "permissions" in complaint:
                raise AssistantError("journal.denied", tr("You may not read the journal."))
            code = "journal.no-boot" if "boot" in complaint else "journal.missing"
            raise AssistantError(code, "journalctl found no journal to read.")
        return done.stdout

    def entries(self, selection: Sequence[str], fields: Sequence[str], limit: int, seconds: float) -> list[Any]:
        """Newest first. No entry means only that none could be seen: journalctl does not always say why."""
        lines = self._newest(limit, ("--output=json", f"--output-fields={','.join(fields)}", *selection), seconds)
        wanted = (*fields, "__REALTIME_TIMESTAMP", "_BOOT_ID")
        entries = (json.loads(line) for line in lines.split("\n") if line.startswith("{"))
        return [{name: _field(entry[name]) for name in wanted if name in entry} for entry in entries]

    def lacks(self, selection: tuple[str, ...], pattern: str, seconds: float) -> bool:
        """Whether it is sure that no message matches. Their text is read once, however many patterns are tried.

        That spares a journalctl for each pattern. Joining them in one --grep takes longer than running them all.
        """
        with self._locks.setdefault(selection, threading.Lock()):
            if selection not in self._skimmed:
                self._skimmed[selection] = None
                with suppress(AssistantError):
                    text = self._newest(_MOST_SKIMMED, ("--output=cat", *selection), seconds)
                    self._skimmed[selection] = text if text.count("\n") < _MOST_SKIMMED else None
        whole = self._skimmed[selection]
        return whole is not None and not re.search(pattern, whole, re.MULTILINE)


def _field(value: object) -> str:
    """journalctl gives unprintable text as a list of bytes, and a repeated field as a list of values."""
    if isinstance(value, list) and value:
        return bytes(value).decode(errors="replace") if isinstance(value[0], int) else _field(value[0])
    return value if isinstance(value, str) else ""
