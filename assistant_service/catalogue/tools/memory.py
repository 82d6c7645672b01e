"""Where the memory has gone."""

from collections.abc import Iterator

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import bar, counted, figure, mib, percent, size, table
from assistant_service.catalogue.report import Finding, Level, present, report
from assistant_service.catalogue.sources import kernel
from assistant_service.catalogue.sources.memory import (
    Application,
    Memory,
    biggest_applications,
    read_memory,
    read_zram,
    recent_kills,
)
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Outcome

_SHOWN = 10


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
    memory, zram = read_memory(root), read_zram(root)
    biggest = biggest_applications(root, memory, _SHOWN)
    pressure = kernel.pressure(root, "memory")
    kills = kernel.counters(root / "proc/vmstat").get("oom_kill")
    recent = recent_kills(context, kills)
    swap = f"{size(memory.swap_used)} of {size(memory.swap_total)}" if memory.swap_total else "none"
    rows = [
        ("Used", f"{bar(percent(memory.used, memory.total))}  {size(memory.used)}"),
        ("Available", size(memory.available)),
        ("Cache, freed on demand", size(memory.cache)),
        ("tmpfs and shared", size(memory.shared)),
        ("Swap", None if memory.swap_total is None else swap),
        *([("zram", f"{size(zram.stored)} stored in {size(zram.uses)}")] if zram else []),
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
            **present(zram=zram and {"storedMiB": mib(zram.stored), "usesMiB": mib(zram.uses)}),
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
        @bytes + free|used|available|libres,
        @bytes + nothing|nada + open|running|abierto, headroom, room|enough + vm|virtual,
        @software + vanish|disappear|killed|dies|desaparece, se me|le cierra|cierran, se cierra + nada|repente,
        close + by|on + itself|themselves|own, aw snap, paging, free says|shows,
        kill|nuke|terminate|zap + by the kernel|system, @software + @bytes + on|at|using|needs""",
        related="@slow, @frozen, killed, leak, too many tabs, muchas pestanas, @greedy, @bytes",
    ),
)
