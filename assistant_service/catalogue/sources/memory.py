"""How much memory there is, and what holds it."""

import os
import re
import time
from dataclasses import dataclass, replace
from pathlib import Path

from assistant_service.catalogue.display import MIB
from assistant_service.catalogue.sources import cgroup, kernel, processes
from assistant_service.catalogue.sources.journal import read_journal
from assistant_service.catalogue.tool import Context
from assistant_service.core.errors import AssistantError

_PAGE = os.sysconf("SC_PAGE_SIZE")
_EXACT_SECONDS = 0.08
_RESIDENT_AND_SHARED = rf"\d+ (?!0)({kernel.COUNT}) ({kernel.COUNT})"


@dataclass(frozen=True)
class Application:
    """`pids` maps each process to its anonymous memory, in which pages shared with a fork count in full."""

    name: str
    pids: dict[int, int]
    private: int
    shared: int

    @property
    def held(self) -> int:
        return self.private + self.shared


@dataclass(frozen=True)
class Memory:
    total: int
    available: int
    cache: int | None
    shared: int | None
    anonymous: int
    swap_total: int | None
    swap_used: int | None
    limited: bool = False

    @property
    def used(self) -> int:
        return self.total - self.available


@dataclass(frozen=True)
class Zram:
    stored: int
    uses: int


def read_memory(root: Path) -> Memory:
    info = kernel.counters(root / "proc/meminfo")
    if not info.get("MemTotal") or "MemAvailable" not in info:
        raise AssistantError("tool.unavailable", "Memory figures are unavailable: /proc/meminfo cannot be read.")
    cache = None
    if "Cached" in info:
        cache = info["Cached"] + info.get("Buffers", 0) + info.get("SReclaimable", 0) - info.get("Shmem", 0)
    total, swap = info["MemTotal"], info.get("SwapTotal")
    swap_used = None if swap is None else swap - info.get("SwapFree", swap)
    whole = Memory(total, info["MemAvailable"], cache, info.get("Shmem"), info.get("AnonPages", total), swap, swap_used)
    if limit := cgroup.memory_limit(root, total):
        available = max(min(limit.total - limit.used, whole.available), 0)
        return replace(
            whole, total=limit.total, available=available, cache=limit.cache, shared=limit.shared, limited=True
        )
    return whole


def biggest_applications(root: Path, memory: Memory, count: int) -> list[Application]:
    """Libraries and shared memory count once for an application, not once for each of its processes."""
    proc, found = str(root / "proc"), []
    for name, members in processes.applications(processes.scan(root)).items():
        resident = {
            each.pid: (int(pages), int(mapped))
            for each in members
            if not each.kernel
            for pages, mapped in kernel.rows(f"{proc}/{each.pid}/statm", _RESIDENT_AND_SHARED)
        }
        if resident:
            pids = {pid: (pages - mapped) * _PAGE for pid, (pages, mapped) in resident.items()}
            shared = max(mapped for _, mapped in resident.values()) * _PAGE
            # Another user's forks cannot be told apart, but they hold no more than all processes together.
            found.append(Application(name, pids, min(sum(pids.values()), memory.anonymous), shared))
    found.sort(key=lambda each: -each.held)
    until = time.monotonic() + _EXACT_SECONDS
    exact = [_without_forked_copies(root, each, until) for each in found[: 2 * count]]
    exact.sort(key=lambda each: -each.held)
    return [replace(each, name=processes.shown(each.name)) for each in exact[:count]]


def _without_forked_copies(root: Path, application: Application, until: float) -> Application:
    """Forked workers each report the pages that they share.

    The exact figure is slow, so the largest processes are read, at least one, and the rest are taken to be like them.
    """
    if len(application.pids) == 1:
        return application
    reported = private = mapped = 0
    for pid, amount in sorted(application.pids.items(), key=lambda each: -each[1]):
        rollup = kernel.counters(root / f"proc/{pid}/smaps_rollup")
        if "Pss_Anon" in rollup:
            reported += amount
            private += rollup["Pss_Anon"]
            mapped += rollup.get("Pss_Shmem", 0)
        if time.monotonic() > until:
            break
    if not reported:
        return application
    estimate = private * sum(application.pids.values()) // reported
    return replace(application, private=min(estimate, application.private), shared=max(application.shared, mapped))


def read_zram(root: Path) -> Zram | None:
    """None while it holds nothing to speak of: an idle swap device still stores its header."""
    shape = rf" *({kernel.COUNT}) +\d+ +({kernel.COUNT})"
    rows = [row for path in kernel.entries(root / "sys/block", "zram*/mm_stat") for row in kernel.rows(path, shape)]
    stored, uses = (sum(int(row[column]) for row in rows) for column in (0, 1))
    return Zram(stored, uses) if stored >= MIB else None


def recent_kills(context: Context, since_boot: int | None) -> list[str] | None:
    """The names that the kernel ended in the last day. Its counter spares most machines the search."""
    if not since_boot:
        return None if since_boot is None else []
    try:
        excerpt = read_journal(context, "--dmesg", "--since=-24h", "--grep=Killed process", limit=20, seconds=1)
    except AssistantError:
        return None
    names = [re.search(r"Killed process \d+ \((.*?)\) total-vm", entry.text) for entry in excerpt.entries]
    return [processes.shown(name[1]) for name in names if name] if excerpt.whole else None
