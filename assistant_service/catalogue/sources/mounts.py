"""Mounted file systems and how full they are. One that does not answer is reported, not waited for."""

import os
import re
import stat
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from assistant_service.catalogue.sources.kernel import read
from assistant_service.catalogue.together import together
from assistant_service.core.text import one_line

_NOT_STORAGE = {
    *("proc", "sysfs", "devtmpfs", "devpts", "cgroup", "cgroup2", "mqueue", "hugetlbfs", "nsfs", "ramfs", "autofs"),
    *("squashfs", "erofs", "iso9660", "udf", "rpc_pipefs", "fuse.portal", "fuse.gvfsd-fuse", "fuse.snapfuse"),
}
_NOT_OURS = re.compile(
    r"/(?:proc|sys|dev(?!/shm$)|run/credentials|tmp/\.mount_\w+)(?:/|$)|/var/lib/(?:docker|containers)/"
)
_MOUNT = re.compile(
    r"^\d+ \d+ ([0-9]{1,9}):([0-9]{1,9}) [^ \n]* ([^ \n]+) ([^ \n]+)(?: [^ \n]+)*? - ([^ \n]+) [^ \n]* (.*)",
    re.MULTILINE,
)
_LOCAL_SECONDS = 2
_REMOTE_SECONDS = 0.25
_REMOTE = re.compile(r"nfs|cifs|smb|ceph|9p|afs|davfs|fuse(?:\.|$)")

# When each unanswered question was put. Asking again would leave one more stuck thread in a service that lives on.
_asked: dict[str, float] = {}


@dataclass(frozen=True)
class Mount:
    path: str
    kind: str
    device: int
    read_only: bool
    forced_read_only: bool


@dataclass(frozen=True)
class Space:
    used: int
    free: int
    inodes: int
    free_inodes: int


def _unescaped(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), field)


def _meant_to_be_writable(root: Path) -> set[str]:
    rows = (line.partition("#")[0].split() for line in (read(root / "etc/fstab") or "").split("\n"))
    return {_unescaped(row[1]) for row in rows if len(row) > 3 and "ro" not in row[3].split(",")}


def mounts(root: Path) -> list[Mount] | None:
    """One for each file system, under its shortest writable path."""
    table = read(root / "proc/self/mountinfo")
    if table is None:
        return None
    writable, by_path = _meant_to_be_writable(root), {}
    for major, minor, escaped, options, kind, all_options in _MOUNT.findall(table):
        path, here = _unescaped(escaped), "ro" in options.split(",")
        everywhere = not {"ro", "emergency_ro"}.isdisjoint(all_options.split(","))
        # After an error the kernel turns the file system read-only and leaves the mount's own flag as it was.
        forced = everywhere and (not here or path in writable) and kind not in ("tmpfs", "overlay")
        by_path[path] = Mount(path, one_line(kind), os.makedev(int(major), int(minor)), here or everywhere, forced)
    by_device: dict[int, Mount] = {}
    for mount in sorted(by_path.values(), key=lambda each: (each.read_only, len(each.path))):
        if mount.kind not in _NOT_STORAGE and not _NOT_OURS.match(mount.path):
            by_device.setdefault(mount.device, mount)
    return sorted(by_device.values(), key=lambda each: each.path)


def _space(path: str) -> Space | None:
    _asked[path] = time.monotonic()
    try:
        if not stat.S_ISDIR(Path(path).stat().st_mode):
            return None
        found = os.statvfs(path)
    except (OSError, ValueError):
        return None
    finally:
        _asked.pop(path, None)
    used, free = (found.f_blocks - found.f_bfree) * found.f_frsize, found.f_bavail * found.f_frsize
    return Space(used, free, found.f_files, found.f_ffree) if found.f_blocks else None


def spaces(root: Path, wanted: list[Mount]) -> dict[Mount, Space | None]:
    """A mount that does not answer is left out. One that has no size, or is not ours to ask, has None."""
    answers: dict[Mount, Space | None] = {}
    for remote, seconds in ((False, _LOCAL_SECONDS), (True, _REMOTE_SECONDS)):
        paths = {each: str(root / each.path.lstrip("/")) for each in wanted if bool(_REMOTE.match(each.kind)) == remote}
        now = time.monotonic()
        jobs = {each: partial(_space, path) for each, path in paths.items() if now - _asked.get(path, now) < seconds}
        answers |= together(jobs, seconds)
    return answers
