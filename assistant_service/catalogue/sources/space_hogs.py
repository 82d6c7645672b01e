"""The folders that usually fill a disk, measured in bounded time."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from assistant_service.catalogue.together import together
from assistant_service.catalogue.tool import Context

_GRACE_SECONDS = 0.1


@dataclass(frozen=True)
class Hog:
    """`size` is a lower bound unless `complete`."""

    name: str
    remedy: str
    device: int
    size: int
    complete: bool


def _suspects(context: Context) -> list[tuple[str, Path, str]]:
    var, paths = context.root / "var", context.paths
    return [
        ("pacman cache", var / "cache/pacman/pkg", "sudo pacman -Sc"),
        ("apt cache", var / "cache/apt/archives", "sudo apt clean"),
        ("dnf cache", var / "cache/dnf", "sudo dnf clean packages"),
        ("dnf5 cache", var / "cache/libdnf5", "sudo dnf clean packages"),
        ("journal", var / "log/journal", "sudo journalctl --vacuum-size=200M"),
        ("core dump folder", var / "lib/systemd/coredump", "sudo find /var/lib/systemd/coredump -type f -delete"),
        ("trash", paths.data_home / "Trash", "gio trash --empty"),
        ("user cache", paths.cache_home, 'du -h -d1 "${XDG_CACHE_HOME:-$HOME/.cache}" | sort -h'),
    ]


def _measure(name: str, folder: Path, remedy: str, until: float) -> Hog | None:
    try:
        device = folder.stat().st_dev
    except OSError:
        return None
    waiting, total, linked, listed = [str(folder)], 0, set(), 0
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            listed += 1
            for entry in entries:
                if time.monotonic() > until:
                    return Hog(name, remedy, device, total, complete=False)
                with suppress(OSError):
                    found = entry.stat(follow_symlinks=False)
                    if found.st_dev != device or found.st_ino in linked:
                        continue
                    total += found.st_blocks * 512
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    elif found.st_nlink > 1:
                        linked.add(found.st_ino)
    return Hog(name, remedy, device, total, complete=True) if listed else None


def space_hogs(context: Context, seconds: float) -> list[Hog]:
    until = time.monotonic() + seconds
    jobs = {name: partial(_measure, name, folder, remedy, until) for name, folder, remedy in _suspects(context)}
    return sorted(filter(None, together(jobs, seconds + _GRACE_SECONDS).values()), key=lambda hog: -hog.size)
