"""Keeping who and where the person is out of what a tool reports."""

import os
import pwd
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from assistant_service.catalogue.tool import Context
from assistant_service.core.envelope import Outcome
from assistant_service.core.text import one_line

_HEX = "[0-9a-f]"
_DASH = r"(?:-|\\x2d)"
_IDENTIFIER = re.compile(
    rf"{_HEX}{{8}}(?:{_DASH}{_HEX}{{4}}){{3}}{_DASH}{_HEX}{{12}}|{_HEX}{{32}}"
    rf"|(?<!{_HEX})(?:{_HEX}{{2}}[:_-]){{5}}{_HEX}{{2}}"
    r"|(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\d)"
    rf"|(?:{_HEX}{{1,4}}:){{7}}{_HEX}{{1,4}}|(?<![^\W_])(?:{_HEX}{{1,4}}:){{1,6}}:(?:{_HEX}{{1,4}}:?){{1,6}}(?![^\W_])"
    r"|(?<=/media/)[^/]+(?=/)|(?<=^/home/)[^/]+|(?<=^/var/home/)[^/]+",
    re.IGNORECASE,
)
# An installer's default names identify nobody, and masking them would spoil hornero-hermes.service.
_NOBODY_IN_PARTICULAR = {
    *("", "root", "user", "localhost"),
    *("hornero", "horneroos", "arch", "archlinux", "debian", "ubuntu", "fedora"),
}


@cache
def _own_names() -> re.Pattern[str] | None:
    host = os.uname().nodename
    names = {host, host.partition(".")[0]}
    with suppress(KeyError):
        account = pwd.getpwuid(os.getuid())
        names |= {account.pw_name, *(word for word in account.pw_gecos.partition(",")[0].split() if len(word) > 2)}
    # The kernel cuts a process's name at 15 characters, and systemd escapes a dash.
    names |= {name[:15] for name in names} | {name.replace("-", r"\x2d") for name in names}
    wanted = sorted((name for name in names if name.lower() not in _NOBODY_IN_PARTICULAR), key=len, reverse=True)
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, wanted))})(?![^\W_])", re.I) if wanted else None


def anonymous(name: str, limit: int = 100) -> str:
    """A name that someone chose (a process's, a unit's, a mount's, a device's), with * for what identifies them.

    This is not applied to whole results: a host called archlinux would spoil the package archlinux-keyring.
    """
    name = _IDENTIFIER.sub("*", one_line(name, 1000))
    names = _own_names()
    return one_line(names.sub("*", name) if names else name, limit)


def from_home(text: str, home: Path) -> str:
    """With ~ for the home folder."""
    return text if home == home.parent else re.sub(rf"(?<![\w.-]){re.escape(str(home))}(?![\w-])", "~", text)


def without_home(outcome: Outcome, context: Context) -> Outcome:
    """`data` is left alone: it is for the person's own scripts, and the model never gets it."""
    shorten = partial(from_home, home=context.paths.home)
    return replace(outcome, message=shorten(outcome.message), result=_each_string(outcome.result, shorten))


def _each_string(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_string(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_each_string(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
