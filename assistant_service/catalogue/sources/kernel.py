"""The small text files of /proc and /sys."""

import os
import re
from pathlib import Path

from assistant_service.core.text import one_line

# For `rows`. No counter of the kernel's is longer, and Python refuses to convert a very long one.
COUNT = r"[0-9]{1,20}"
DECIMAL = rf"{COUNT}(?:\.[0-9]+)?"


def read(path: Path | str) -> str | None:
    """Drivers fail a read with any errno, and a process can end at any moment: all of that is a missing source."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each process would double a scan's time
            return file.readall().decode(errors="replace")
    except (OSError, ValueError):  # the second for a path with a NUL
        return None


def label(path: Path) -> str | None:
    return one_line(read(path) or "", 100) or None


def rows(path: Path | str, shape: str) -> list[tuple[str, ...]]:
    """The groups of each line that begins with this shape. Containers imitate these files, and not always well."""
    return [found.groups() for found in re.finditer(rf"(?m)^{shape}(?!\S)", read(path) or "")]


def number(path: Path) -> int | None:
    return next((int(value) for (value,) in rows(path, rf" *(-?{COUNT})")), None)


def counters(path: Path) -> dict[str, int]:
    """Lines of `name value` or `Name: value kB`, sizes in bytes."""
    found = rows(path, rf"(\S+?):?[ \t]+({COUNT})( kB)?$")
    return {name: int(value) * (1024 if unit else 1) for name, value, unit in found}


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
    found = rows(root / "proc/pressure" / resource, rf"{kind} avg10=({DECIMAL})")
    return float(found[0][0]) if found else None


def uptime(root: Path) -> float | None:
    found = rows(root / "proc/uptime", f"({DECIMAL})")
    return float(found[0][0]) if found else None


def release(root: Path) -> str:
    return label(root / "proc/sys/kernel/osrelease") or os.uname().release
