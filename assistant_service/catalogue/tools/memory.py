"""Where the memory has gone."""

import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import bar, counted, figure, mib, percent, size, table
from assistant_service.catalogue.privacy import anonymous
from assistant_service.catalogue.report import Finding, Level, present, report
from assistant_service.catalogue.sources import cgroup, kernel, processes
from assistant_service.catalogue.sources.journal import read_journal
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.errors import AssistantError

_SHOWN = 10
_PAGE = os.sysconf("SC_PAGE_SIZE")
_EXACT_SECONDS = 0.08


@dataclass(frozen=True)
class Application:
    name: str
    pids: list[int]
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
    swap_total: int | None
    swap_used: int | None
    limited: bool

    @property
    def used(self) -> int:
        return self.total - self.available


def _memory(root: Path) -> Memory:
    info = kernel.counters(root / "proc/meminfo")
    if not info.get("MemTotal") or "MemAvailable" not in info:
        raise AssistantError("tool.unavailable", "Memory figures are unavailable: /proc/meminfo cannot be read.")
    cache = None
    if "Cached" in info:
        cache = info["Cached"] + info.get("Buffers", 0) + info.get("SReclaimable", 0) - info.get("Shmem", 0)
    swap = info.get("SwapTotal")
    swap_used = None if swap is None else swap - info.get("SwapFree", swap)
    if limit := cgroup.memory_limit(root, info["MemTotal"]):
        available = max(min(limit.total - limit.used, info["MemAvailable"]), 0)
        return Memory(limit.total, available, limit.cache, limit.shared, swap, swap_used, limited=True)
    return Memory(info["MemTotal"], info["MemAvailable"], cache, info.get("Shmem"), swap, swap_used, limited=False)


def _biggest(root: Path) -> list[Application]:
    """Libraries and shared memory count once for an application, not once for each of its processes."""
    proc, found = str(root / "proc"), []
    for name, members in processes.applications(processes.scan(root)).items():
        rows = [(kernel.read(f"{proc}/{each.pid}/statm") or "").split() for each in members if not each.kernel]
        if pages := [(int(row[1]), int(row[2])) for row in rows if row and row[1] != "0"]:
            private = sum(resident - shared for resident, shared in pages)
            shared = max(shared for _, shared in pages)
            found.append(Application(name, [each.pid for each in members], private * _PAGE, shared * _PAGE))
    found.sort(key=lambda each: -each.held)
    until = time.monotonic() + _EXACT_SECONDS
    exact = [_without_forked_copies(root, each, until) for each in found[: 2 * _SHOWN]]
    return [replace(each, name=anonymous(each.name)) for each in sorted(exact, key=lambda each: -each.held)[:_SHOWN]]


def _without_forked_copies(root: Path, application: Application, until: float) -> Application:
    """Forked workers each report the pages that they share. The exact figure is slow, so it has a time budget."""
    if len(application.pids) == 1:
        return application
    private = 0
    for pid in application.pids:
        rollup = kernel.counters(root / f"proc/{pid}/smaps_rollup") if time.monotonic() < until else {}
        if "Pss_Anon" not in rollup:
            return application
        private += rollup["Pss_Anon"]
    return replace(application, private=private)


def _zram(root: Path) -> Json | None:
    rows = [(kernel.read(path) or "").split() for path in kernel.entries(root / "sys/block", "zram*/mm_stat")]
    if rows := [row for row in rows if len(row) > 2]:
        return {"storedMiB": mib(sum(int(row[0]) for row in rows)), "usesMiB": mib(sum(int(row[2]) for row in rows))}
    return None


def _recent_kills(context: Context, since_boot: int | None) -> list[str] | None:
    """The names that the kernel ended in the last day. Its counter spares most machines the search."""
    if not since_boot:
        return None if since_boot is None else []
    try:
        excerpt = read_journal(context, "--dmesg", "--since=-24h", "--grep=Killed process", limit=20, seconds=1)
    except AssistantError:
        return None
    names = [re.search(r"Killed process \d+ \((.*?)\) total-vm", entry.text) for entry in excerpt.entries]
    return [anonymous(name[1]) for name in names if name] if excerpt.whole else None


def _findings(memory: Memory, biggest: list[Application], pressure: float | None) -> Iterator[Finding]:
    relieve = f"Close or restart {biggest[0].name}." if biggest else "Close what you do not need."
    left = percent(memory.available, memory.total)
    if level := thresholds.MEMORY_AVAILABLE.level(left):
        culprit = f"; {biggest[0].name} holds {size(biggest[0].held)}" if biggest else ""
        yield Finding(level, f"Only {size(memory.available)} of memory ({left}%) is available{culprit}.", relieve)
    for each in biggest:
        if level := thresholds.MEMORY_APPLICATION.level(share := percent(each.held, memory.total)):
            what = f"{each.name} holds {size(each.held)}, {share}% of memory."
            yield Finding(level, what, f"If that is more than it should need, restart {each.name}.")
    if level := thresholds.MEMORY_PRESSURE.level(pressure):
        yield Finding(level, f"Programs waited for memory {pressure}% of the last 10 s.", relieve)
    if level := thresholds.MEMORY_SHARED.level(percent(memory.shared or 0, memory.total)):
        what = f"Files in tmpfs and shared memory hold {size(memory.shared)}, which no process shows as its own."
        yield Finding(level, what, "See which mount holds them: df -h -t tmpfs")
    if level := thresholds.SWAP_USED.level(share := percent(memory.swap_used or 0, memory.swap_total or 0)):
        yield Finding(level, f"Swap is {share}% full ({size(memory.swap_used)}).", "Close what is idle, or add swap.")


def _kill_findings(since_boot: int | None, recent: list[str] | None) -> Iterator[Finding]:
    step = "Run fewer large programs at once, or add swap."
    if recent and (level := thresholds.OOM_KILLS.level(len(recent))):
        yield Finding(
            level, f"Memory ran out in the last day, and the kernel ended {', '.join(dict.fromkeys(recent))}.", step
        )
    elif recent is None and since_boot:
        what = f"Since boot the kernel has ended {counted(since_boot, 'process', 'processes')} for lack of memory."
        yield Finding(Level.NOTICE, what, step)


def explain_memory(context: Context) -> Outcome:
    root = context.root
    memory, biggest, zram = _memory(root), _biggest(root), _zram(root)
    pressure = kernel.pressure(root, "memory")
    kills = kernel.counters(root / "proc/vmstat").get("oom_kill")
    recent = _recent_kills(context, kills)
    swap = f"{size(memory.swap_used)} of {size(memory.swap_total)}" if memory.swap_total else "none"
    rows = [
        ("Used", f"{bar(percent(memory.used, memory.total))}  {size(memory.used)}"),
        ("Available", size(memory.available)),
        ("Cache, freed on demand", size(memory.cache)),
        ("tmpfs and shared", size(memory.shared)),
        ("Swap", None if memory.swap_total is None else swap),
        *([("zram", f"{zram['storedMiB']} MiB stored in {zram['usesMiB']} MiB")] if zram else []),
        ("Pressure", figure(pressure, "%")),
    ]
    return report(
        f"Memory: {size(memory.used)} of {size(memory.total)} used{' (a container limit)' if memory.limited else ''}, "
        f"{size(memory.available)} available.",
        table(rows),
        table(
            (
                (each.name, size(each.held).rjust(8), counted(len(each.pids), "process", "processes"))
                for each in biggest
            ),
            "Biggest applications",
        ),
        findings=[*_findings(memory, biggest, pressure), *_kill_findings(kills, recent)],
        result={
            "totalMiB": mib(memory.total),
            "usedMiB": mib(memory.used),
            "availableMiB": mib(memory.available),
            "usedPercent": percent(memory.used, memory.total),
            "reclaimableCacheMiB": mib(memory.cache),
            "tmpfsAndSharedMiB": mib(memory.shared),
            "swapTotalMiB": mib(memory.swap_total),
            "swapUsedMiB": mib(memory.swap_used),
            **present(zram=zram),
            "pressurePercent": pressure,
            "containerLimit": memory.limited,
            "oomKillsSinceBoot": kills,
            "oomKilledLastDay": recent,
            "applications": [
                {"name": each.name, "memoryMiB": mib(each.held), "processes": len(each.pids)} for each in biggest
            ],
        },
    )


SYSTEM_MEMORY = Tool(
    "system_memory",
    ("system", "memory"),
    "Memory used and available, cache, swap, pressure, out-of-memory kills and the biggest applications.",
    "diagnostics",
    explain_memory,
    fast=True,
    vocabulary=Vocabulary(
        sure="""oom, oomd, oomkilled, earlyoom, zram, zswap, swapfile, swappiness, kswapd, kswapd0, meminfo,
        memoryerror, outofmemoryerror, enomem, bad alloc, out of memory|ram|mem, allocate memory, allocation failed,
        killed process, exit|code|status 137, sigkill, buff cache, free h|m, page cache,
        memoria ram|insuficiente|virtual|swap, sin memoria|ram, asignar|reservar memoria, fuga de memoria,
        memoria|area de intercambio, swap space|usage|partition,
        memory|ram|mem usage|use|leak|hog|pressure|consumption|footprint, uso|consumo de memoria|ram, ram|mem + eat|
        ate|hog|use|free|left|full|much|low|gigs|gb|available|take|come|consume|usa|libre|llena|queda|cuanta,
        memory|memoria + eat|hog|gb|gigs|process|tabs|chrome|firefox|browser|app|consume|proceso|navegador,
        signal 9, heap limit|space, oom killer,
        memory|memoria|ram + full|free|left|available|low|llena|libre|disponible|agota|saturada,
        my|mi|the|la|much|more|enough|of|de|mas ram, ram hungry|heavy, @bytes + ram|memory|memoria,
        swap + full|use|lleno|usa, not enough memory, insufficient memory, low memory, how much memory|ram,
        cuanta memoria|ram""",
        likely="""memory, memoria, ram, mem, swap, thrashing, rss, tmpfs,
        app|program|process|browser|firefox|chrome|tab|game|build|compiler|it + killed|kills, app|program|browser|
        firefox|chrome|tab|window + randomly|keep|itself|themselves + close|die|crash|disappear|quit,
        se cierra|cierran + solo|sola|solos|solas, mata|mato|matando + proceso|programa, @eating + @bytes,
        @bytes + free|used|available|libres, headroom, room|enough + vm|virtual,
        @software + vanish|disappear|killed|dies|desaparece, se me|le cierra|cierran, se cierra + nada|repente,
        close + by|on + itself|themselves|own, aw snap, paging, @software + @bytes + on|at|using|needs""",
        related="@slow, @frozen, killed, leak, too many tabs, muchas pestanas, @greedy, @bytes",
    ),
)
