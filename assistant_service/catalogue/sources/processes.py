"""Running processes, grouped into applications under the names that `ps` shows. Command lines are never read.

psutil is not used here: it reads a command line to lengthen a name, and a scan through it is several times slower.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from assistant_service.catalogue.privacy import anonymous
from assistant_service.catalogue.sources.kernel import COUNT, read

_KERNEL_THREAD = 0x00200000
# Browser engines name their helpers by role, which would scatter one application over many rows.
_HELPERS = {
    *("Isolated Web Co", "Isolated Servic", "Web Content", "WebExtensions", "Privileged Cont", "Privileged Mozi"),
    *("RDD Process", "Socket Process", "Utility Process", "GPU Process", "file:// Content", "forkserver"),
    *("WebKitWebProces", "WebKitNetworkPr", "WebKitGPUProces", "QtWebEngineProc"),
}
_DEEPEST_HELPER = 5
# From the state on: the parent, the flags, user and system time, and the start.
_STAT = re.compile(rf"\S ({COUNT})(?: \S+){{4}} ({COUNT})(?: \S+){{4}} ({COUNT}) ({COUNT})(?: \S+){{6}} ({COUNT}) ")


class Process(NamedTuple):
    pid: int
    name: str
    parent: int
    ticks: int
    started: int
    kernel: bool


def shown(name: str) -> str:
    """Like `ps`, with ? for a control character and for half of one that the kernel's 15 bytes cut."""
    return anonymous(re.sub(r"[\x00-\x1f\x7f-\x9f\ufffd]", "?", name)) or "?"


def scan(root: Path, only: Iterable[int] | None = None) -> dict[int, Process]:
    proc = root / "proc"
    found = {}
    pids = filter(str.isdecimal, os.listdir(proc)) if only is None else only  # noqa: PTH208 - Paths are slow
    for pid in pids:
        head, _, tail = (read(f"{proc}/{pid}/stat") or "").rpartition(") ")
        if fields := _STAT.match(tail):
            parent, flags, user, system, started = map(int, fields.groups())
            name, kernel = head.partition("(")[2], bool(flags & _KERNEL_THREAD)
            found[int(pid)] = Process(int(pid), name, parent, user + system, started, kernel)
    return found


def applications(processes: Mapping[int, Process]) -> dict[str, list[Process]]:
    groups = defaultdict(list)
    for process in processes.values():
        owner = process
        for _ in range(_DEEPEST_HELPER):
            if owner.name not in _HELPERS or owner.parent <= 1 or owner.parent not in processes:
                break
            owner = processes[owner.parent]
        groups[owner.name.partition("/")[0] if owner.kernel else owner.name].append(process)
    return groups
