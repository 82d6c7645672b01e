"""How much memory there is, what holds it, and what was killed for lack of it."""

import re
from typing import NamedTuple

from assistant_service.core.display import MIB
from assistant_service.core.i18n import _
from assistant_service.machine.machine import Machine, matches
from assistant_service.sources import cgroup, journal, kernel
from assistant_service.sources.journal import DAY, JournalAccess
from assistant_service.sources.processes import Application, Processes, printable, unit_in
from assistant_service.sources.source import Unavailable, source

_KEPT = 10
_EXACT_SECONDS = 0.08
_RESIDENT_AND_SHARED = rf"\d+ (?!0)({kernel.COUNT}) ({kernel.COUNT})"
_KILLS_DAYS = 3
KILLED = r"(Memory cgroup out|Out) of memory[^:]*: Killed process \d+ \((.*?)\) total-\w+:\d+kB, anon-rss:(\d+)kB"
_VICTIMS_GROUP = r"task_memcg=([^,]*),task=([^,]*),"
UNIT_KILLED = "fe6faa94e7774663a0da52717891d8ef"
KILLED_BY_OOMD = "d989611b15e44c9dbf31e3c81256e4ed"


class Zram(NamedTuple):
    stored: int
    uses: int


class Memory(NamedTuple):
    total: int
    available: int
    cache: int | None
    shared: int | None
    anonymous: int
    swap_total: int | None
    swap_used: int | None
    pressure: float | None
    kills_since_boot: int | None
    zram: Zram | None
    limited: bool = False

    @property
    def used(self) -> int:
        return self.total - self.available


class MemoryUser(NamedTuple):
    application: Application
    held: int
    swapped: int = 0


class OomKill(NamedTuple):
    """`name` is the process's, or the unit's where only systemd's record can be read."""

    name: str
    unit: str
    age: float
    this_boot: bool
    held: int | None = None
    by_own_limit: bool = False
    by_oomd: bool = False


class OomKills(NamedTuple):
    """Newest first. `gap` says what could not be seen."""

    kills: list[OomKill]
    kernel_readable: bool
    gap: Unavailable | None


def _zram(machine: Machine) -> Zram | None:
    """None while it holds nothing to speak of: an idle swap device still stores its header."""
    shape = rf" *({kernel.COUNT}) +\d+ +({kernel.COUNT})"
    rows = [row for path in machine.glob("/sys/block", "zram*/mm_stat") for row in kernel.rows(machine, path, shape)]
    stored, uses = (sum(int(row[column]) for row in rows) for column in (0, 1))
    return Zram(stored, uses) if stored >= MIB else None


@source(_("memory"), tool="system_memory")
def memory(machine: Machine) -> Memory:
    info = kernel.counters(machine, "/proc/meminfo")
    cache = None
    if "Cached" in info:
        cache = info["Cached"] + info.get("Buffers", 0) + info.get("SReclaimable", 0) - info.get("Shmem", 0)
        if "MemFree" in info:  # MemAvailable came with Linux 3.14
            info.setdefault("MemAvailable", info["MemFree"] + cache)
    if not info.get("MemTotal") or "MemAvailable" not in info:
        raise Unavailable(_("Memory figures are unavailable: /proc/meminfo cannot be read."))
    total, swap = info["MemTotal"], info.get("SwapTotal")
    kills = kernel.rows(machine, "/proc/vmstat", f"oom_kill ({kernel.COUNT})")
    whole = Memory(
        *(total, info["MemAvailable"], cache, info.get("Shmem"), info.get("AnonPages", total)),
        swap_total=swap,
        swap_used=None if swap is None else swap - info.get("SwapFree", swap),
        pressure=kernel.pressure(machine, "memory"),
        kills_since_boot=int(kills[0][0]) if kills else None,
        zram=_zram(machine),
    )
    if limit := cgroup.memory_limit(machine, total):
        available = max(min(limit.total - limit.used, whole.available), 0)
        return whole._replace(
            total=limit.total, available=available, cache=limit.cache, shared=limit.shared, limited=True
        )
    return whole


def resident(machine: Machine, pids: list[int] | None = None) -> dict[int, tuple[int, int]]:
    """Each process's private and shared bytes. Pages that it shares with a fork count as private."""
    page, shape = machine.identity.page_size, re.compile(_RESIDENT_AND_SHARED)
    return {
        pid: ((int(found[1]) - int(found[2])) * page, int(found[2]) * page)
        for pid, text in machine.of_processes("statm", pids).items()
        if (found := shape.match(text))
    }


@source(_("what holds the memory"), tool="system_memory")
def memory_users(machine: Machine, whole: Memory, processes: Processes) -> list[MemoryUser]:
    """The biggest first. Libraries and shared memory count once for an application, not once for each process."""
    sizes, swapped, rough = resident(machine), {}, []
    if (whole.swap_used or 0) > whole.total / 10:
        texts = machine.of_processes("status", sizes, matches(r"^VmSwap:.*"))
        swapped = {pid: kernel.parse_counters(text).get("VmSwap", 0) for pid, text in texts.items()}
    for each in processes.applications(sizes):
        # Another user's forks cannot be told apart, but they hold no more than all processes together.
        private = min(sum(sizes[pid][0] for pid in each.pids), whole.anonymous)
        away = min(sum(swapped.get(pid, 0) for pid in each.pids), whole.swap_used or 0)
        rough.append((each, private, max(sizes[pid][1] for pid in each.pids), away))
    rough = sorted(rough, key=lambda each: -sum(each[1:]))[: 2 * _KEPT]
    users, until = [], machine.monotonic("exact memory") + _EXACT_SECONDS
    for place, (each, private, shared, away) in enumerate(rough):
        held = private + shared
        if len(each.pids) > 1:
            one = machine.sample(f"application {place}")
            held = _without_forked_copies(one, {pid: sizes[pid][0] for pid in each.pids}, private, shared, until)
        users.append(MemoryUser(each, held, away))
    return sorted(users, key=lambda each: -each.held - each.swapped)


def _without_forked_copies(machine: Machine, pids: dict[int, int], private: int, shared: int, until: float) -> int:
    """Forked workers each report the pages that they share.

    The exact figure is slow, so the largest processes are read, at least one, and the rest are taken to be like them.
    """
    largest, left = sorted(pids, key=lambda pid: -pids[pid]), max(until - machine.monotonic("began"), 0)
    texts = machine.of_processes("smaps_rollup", largest, matches(r"^Pss_(?:Anon|Shmem):.*"), left)
    rollups = {pid: found for pid, text in texts.items() if "Pss_Anon" in (found := kernel.parse_counters(text))}
    if not (reported := sum(pids[pid] for pid in rollups)):
        return private + shared
    estimate = sum(each["Pss_Anon"] for each in rollups.values()) * sum(pids.values()) // reported
    return min(estimate, private) + max(shared, sum(each.get("Pss_Shmem", 0) for each in rollups.values()))


@source(_("the journal's record of programs killed for memory"), tool="system_logs")
def oom_kills(machine: Machine, access: JournalAccess, processes: Processes | None) -> OomKills:
    """The kernel's lines are those of mm/oom_kill.c.

    A person's own manager notes a kill where they cannot read these.
    """
    kills, seconds = [], _KILLS_DAYS * DAY
    if access.kernel:
        lines = journal.kernel_lines(
            machine, access, "out of memory", f"{KILLED}|{_VICTIMS_GROUP}", seconds, telling=": Killed process "
        )
        groups = {found[2]: found[1] for each in lines if (found := re.search(_VICTIMS_GROUP, each.text))}
        for each in lines:
            if found := re.search(KILLED, each.text):
                name, unit = printable(found[2]), unit_in(groups.get(found[2], ""))
                kills.append(OomKill(name, unit, each.age, each.this_boot, int(found[3]) * 1024, found[1] != "Out"))
    no_oomd = processes and 1 in processes.table and not processes.named("systemd-oomd")  # hidepid hides init too
    ids = [KILLED_BY_OOMD] * (not no_oomd) + [UNIT_KILLED] * (not access.kernel)
    for each in journal.events(machine, access, "units killed for memory", ids, seconds) if ids else ():
        if not each.unit.startswith("user@") and not each.unit.endswith(".slice"):
            kills.append(OomKill(each.unit, each.unit, each.age, each.this_boot, by_oomd=each.id == KILLED_BY_OOMD))
    return OomKills(sorted(kills, key=lambda each: each.age), access.kernel, access.gap(kernel=True))
