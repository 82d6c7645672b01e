"""apt and dpkg."""

import re

from assistant_service.catalogue.packages.database import (
    Change,
    Pending,
    Update,
    age_days,
    fields,
    log_tail,
    never_synced,
    sized,
    unknown,
)
from assistant_service.catalogue.sources.kernel import entries
from assistant_service.catalogue.tool import Context
from assistant_service.core.text import clean

_UPDATE = re.compile(r"^([^\s/]+)/\S* (\S+) \S+ \[upgradable from: (\S+)\]", re.MULTILINE)
_CHANGE = re.compile(r"^([\d-]{10} [\d:]{5}):\d\d (install|upgrade|remove) ([^\s:]++)\S* (\S+) (\S+)$", re.MULTILINE)
_FIELDS = {
    "Package": "name",
    "Version": "version",
    "Description": "description",
    "Description-en": "description",
    "Installed-Size": "size",
    "Depends": "dependsOn",
    "Status": "status",
}


def _change(time: str, action: str, name: str, old: str, new: str) -> Change:
    if action == "upgrade":
        return (
            Change(time, "reinstalled", name, new) if old == new else Change(time, "upgraded", name, f"{old} -> {new}")
        )
    return Change(time, "installed", name, new) if action == "install" else Change(time, "removed", name, old)


class Apt:
    name = "apt"
    upgrade = "sudo apt update && sudo apt upgrade"

    def __init__(self, context: Context) -> None:
        self._context = context

    def in_use(self) -> bool:
        return bool(self._context.program("apt")) and (self._context.root / "var/lib/dpkg/status").exists()

    def pending(self) -> Pending:
        state = self._context.root / "var/lib/apt"
        lists = entries(state, "lists/*Packages*")
        if not lists:
            raise never_synced(self.name, "sudo apt update")
        text = self._context.output("apt", "list", "--upgradable", seconds=30)
        if text is None:
            raise unknown("apt cannot read its lists.", "sudo apt update")
        age = age_days([*lists, *entries(state, "lists/*Release"), state / "periodic/update-success-stamp"])
        updates = [Update(name, old, new) for name, new, old in _UPDATE.findall(clean(text))]
        return Pending(updates, "apt list --upgradable", age)

    def details(self, package: str) -> tuple[bool, dict[str, str]] | None:
        found = fields(self._context.output("dpkg-query", "--status", "--", package) or "", _FIELDS)
        installed = found.pop("status", "").endswith(" installed")
        if not installed:
            # Without Pattern-Only, apt takes a name that it does not know for a regular expression.
            argv = ("apt-cache", "-o", "APT::Cmd::Pattern-Only=true", "show", "--no-all-versions", "--", package)
            found = fields(self._context.output(*argv, seconds=8) or "", _FIELDS)
            found.pop("status", None)
        return (installed, sized(found, 1024)) if found else None

    def history(self) -> list[Change] | None:
        logs = [log_tail(self._context.root / "var/log" / name) for name in ("dpkg.log.1", "dpkg.log")]
        if logs == [None, None]:
            return None
        return [_change(*found) for found in _CHANGE.findall("\n".join(filter(None, logs)))]
