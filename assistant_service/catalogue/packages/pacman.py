"""pacman, with checkupdates and an AUR helper where they are installed."""

import re
from pathlib import Path

from assistant_service.catalogue.packages.database import (
    Change,
    Pending,
    Update,
    age_days,
    fields,
    log_tail,
    never_synced,
    unknown,
)
from assistant_service.catalogue.sources.kernel import entries
from assistant_service.catalogue.tool import Context
from assistant_service.core.errors import AssistantError
from assistant_service.core.exec import Completed
from assistant_service.core.text import clean, one_line

_AUR_SECONDS = 30
_CHECK_SECONDS = 40
_CHECKUPDATES_FOUND_NONE = 2
_USUAL_DATABASE = "var/lib/pacman"
# What pacman, yay and paru say in passing. Any other line, in place of a list, means that the answer is not known.
_REMARK = re.compile(
    r"^\W*(?:warning:|searching|looking for|missing|orphan|flagged|marked out of date|packages not in)"
    r"|is newer than|ignoring package|nothing to do|no updates|up to date|^\s*$",
    re.IGNORECASE,
)
_UPDATE = re.compile(r"^(\S+) +(\S+) +-> +(\S+)(.*)", re.MULTILINE)
_CHANGE = re.compile(
    r"^\[([\d-]{10})[T ]([\d:]{5})[^\]]*\] \[ALPM\] ((?:re)?installed|(?:up|down)graded|removed) (\S+) \((.*)\)$",
    re.MULTILINE,
)
_FIELDS = {
    "Version": "version",
    "Description": "description",
    "Repository": "repository",
    "Installed Size": "size",
    "Install Date": "installedOn",
    "Install Reason": "reason",
    "Depends On": "dependsOn",
    "Required By": "requiredBy",
}


def _updates(text: str) -> list[Update]:
    return [Update(name, old, new, "[ignored]" in rest) for name, old, new, rest in _UPDATE.findall(clean(text))]


def _listed(done: Completed, found_none: int) -> list[Update] | None:
    """None unless the program gave a list, or ended as it does when there is nothing to list."""
    if done.status == 0 and (updates := _updates(done.stdout)):
        return updates
    calm = all(map(_REMARK.search, clean(f"{done.stdout}\n{done.stderr}").splitlines()))
    return [] if calm and done.status in (0, found_none) else None


def _why_checkupdates_failed(done: Completed) -> AssistantError:
    """Its own words are not passed on: they can hold a mirror's address or a path."""
    if "fakeroot" in done.stderr:
        return unknown("checkupdates needs fakeroot.", "sudo pacman -S fakeroot")
    if done.status == 1:
        return unknown("checkupdates could not fetch the package lists. Is this machine offline?", "checkupdates")
    return unknown(f"checkupdates gave no list, and exited with status {done.status}.", "checkupdates")


class Pacman:
    name = "pacman"
    upgrade = "sudo pacman -Syu"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._checkupdates = context.program("checkupdates", override="HORNERO_CHECKUPDATES_BIN")
        # -T with no targets does nothing, and -v prints the paths that pacman really uses.
        paths = fields(context.output("pacman", "-Tv") or "", {"DB Path": "database", "Log File": "log"})
        self._database = Path(paths.get("database") or context.root / _USUAL_DATABASE)
        self._log = Path(paths.get("log") or context.root / "var/log/pacman.log")

    def in_use(self) -> bool:
        """Other distributions ship pacman as a build tool, with an empty database in the usual place."""
        return (
            bool(self._checkupdates)
            or not self._database.match(_USUAL_DATABASE)
            or any(self._database.glob("local/*/desc"))
            or any(self._database.glob("sync/*.db"))
        )

    def pending(self) -> Pending:
        if self._checkupdates:
            done = self._context.run(self._checkupdates, seconds=_CHECK_SECONDS)
            if (updates := _listed(done, _CHECKUPDATES_FOUND_NONE)) is None:
                raise _why_checkupdates_failed(done)
            return Pending(updates, "checkupdates", 0)
        done = self._context.run("pacman", "-Qu", "--color=never", seconds=_CHECK_SECONDS)
        # pacman exits 1 for "no updates" and for failures alike: only stderr tells them apart.
        if "does not exist" in done.stderr or "no usable package repositories" in done.stderr:
            raise never_synced(self.name, self.upgrade)
        if "error:" in done.stderr or done.status > 1:
            raise unknown("pacman cannot read its database.", "pacman -Qu")
        return Pending(_updates(done.stdout), "pacman -Qu", age_days(entries(self._database, "sync/*.db")))

    def details(self, package: str) -> tuple[bool, dict[str, str]] | None:
        for installed, operation in ((True, "-Qi"), (False, "-Si")):
            if text := self._context.output("pacman", operation, "--color=never", "--", package):
                return installed, fields(text, {"Name": "name", **_FIELDS})
        return None

    def history(self) -> list[Change] | None:
        text = log_tail(self._log)
        return None if text is None else [Change(f"{day} {time}", *rest) for day, time, *rest in _CHANGE.findall(text)]


def aur_updates(context: Context, helper: str) -> list[Update] | None:
    try:
        done = context.run(helper, "-Qua", seconds=_AUR_SECONDS)
    except AssistantError:
        return None
    # Like pacman, the helpers exit 1 when there is nothing to update.
    return _updates(done.stdout) or _listed(done, 1)


def ignored(context: Context, directive: str) -> list[str] | None:
    program = context.program("pacman-conf", override="HORNERO_PACMAN_CONF_BIN")
    text = program and context.output(program, directive, seconds=5)
    return None if text is None else [one_line(each) for each in text.split()]
