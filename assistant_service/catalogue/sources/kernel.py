"""The small text files of /proc and /sys."""

import os
import re
from pathlib import Path

from assistant_service.core.text import one_line


def read(path: Path | str) -> str | None:
    """Drivers fail a read with any errno, and a process can end at any moment: all of that is a missing source."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each process would double a scan's time
            return file.readall().decode(errors="replace")
    except OSError:
        return None


def label(path: Path) -> str | None:
    return one_line(read(path) or "", 100) or None


def number(path: Path) -> int | None:
    try:
        return int(read(path) or "")
    except ValueError:
        return None


def counters(path: Path) -> dict[str, int]:
    """Lines of `name value` or `Name: value kB`, sizes in bytes."""
    rows = re.findall(r"^(\S+?):?[ \t]+(\d+)( kB)?$", read(path) or "", re.MULTILINE)
    return {name: int(value) * (1024 if unit else 1) for name, value, unit in rows}


def entries(folder: Path, pattern: str = "*") -> list[Path]:
    try:
        return sorted(folder.glob(pattern))
    except OSError:
        return []


def link_name(path: Path) -> str | None:
    try:
        return path.readlink().name
    except OSError:
        return None


def pressure(root: Path, resource: str, kind: str = "some") -> float | None:
    """The share of the last ten seconds in which some or all (`full`) tasks waited for the resource."""
    found = re.search(rf"^{kind} avg10=([\d.]+)", read(root / "proc/pressure" / resource) or "", re.MULTILINE)
    return float(found[1]) if found else None


def uptime(root: Path) -> float | None:
    words = (read(root / "proc/uptime") or "").split()
    return float(words[0]) if words else None


def release(root: Path) -> str:
    return label(root / "proc/sys/kernel/osrelease") or os.uname().release
