"""How busy the processor is, and with what."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from assistant_service.catalogue.display import percent
from assistant_service.catalogue.sources import kernel, processes
from assistant_service.catalogue.sources.processes import Process
from assistant_service.catalogue.tool import Context
from assistant_service.core.errors import AssistantError

_SHOWN = 8
_SAMPLE_SECONDS = 0.2
_SECOND_LOOK_SECONDS = 0.4
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Busy:
    name: str
    percent: int
    pids: list[int]


@dataclass(frozen=True)
class Sample:
    cores: int
    used: int
    iowait: int
    busiest: list[Busy]


def _times(root: Path) -> tuple[list[int], int]:
    """user, nice, system, idle, iowait, irq, softirq and steal; and the number of cores."""
    rows = kernel.rows(root / "proc/stat", rf"cpu\d*((?: +{kernel.COUNT}){{5,8}})")
    if not rows:
        raise AssistantError("tool.unavailable", "Processor figures are unavailable: /proc/stat cannot be read.")
    return [int(each) for each in rows[0][0].split()], max(len(rows) - 1, 1)


def _use(members: Iterable[Process], before: dict[int, Process], seconds: float) -> int:
    """As a percentage of one core. A process that began meanwhile has spent all its time since."""
    ticks = 0
    for each in members:
        earlier = before.get(each.pid)
        ticks += each.ticks - (earlier.ticks if earlier and earlier.started == each.started else 0)
    return percent(ticks, seconds * _TICKS_A_SECOND)


def sample(context: Context) -> Sample:
    root, start = context.root, time.monotonic()
    (times_before, _), before = _times(root), processes.scan(root)
    first_scan_ended = time.monotonic()
    context.cancel.wait(start + _SAMPLE_SECONDS - first_scan_ended)
    middle = time.monotonic()
    (times_after, cores), after = _times(root), processes.scan(root)
    # A scan takes time, so a process is read, on average, halfway through each.
    seconds = (middle + time.monotonic() - start - first_scan_ended) / 2
    after.pop(os.getpid(), None)  # this measurement is no news
    busiest = [
        Busy(processes.shown(name), min(use, 100 * cores), [each.pid for each in members])
        for name, members in processes.applications(after).items()
        if (use := _use(members, before, seconds))
    ]
    spent = [max(late - early, 0) for early, late in zip(times_before, times_after, strict=True)]
    total, idle, iowait = sum(spent), spent[3], spent[4]
    busiest.sort(key=lambda each: -each.percent)
    return Sample(cores, percent(total - idle - iowait, total), percent(iowait, total), busiest[:_SHOWN])


def second_look(context: Context, suspects: list[Busy]) -> list[Busy]:
    """The same applications a little later, which tells a loop from a burst such as a program's start."""
    if not suspects:
        return []
    pids, start = [pid for each in suspects for pid in each.pids], time.monotonic()
    before = processes.scan(context.root, pids)
    context.cancel.wait(_SECOND_LOOK_SECONDS)
    seconds, after = time.monotonic() - start, processes.scan(context.root, before)
    return [
        replace(each, percent=_use((after[pid] for pid in each.pids if pid in after), before, seconds))
        for each in suspects
    ]


def throttled(root: Path) -> float | None:
    """The share of uptime in which heat slowed the processor. Only Intel's driver counts it."""
    paths = kernel.entries(root / "sys/devices/system/cpu", "cpu[0-9]*/thermal_throttle/*_throttle_total_time_ms")
    times, uptime = [each for each in map(kernel.number, paths) if each is not None], kernel.uptime(root)
    return round(max(times) / 10 / uptime, 1) if times and uptime else None


def megahertz(root: Path, name: str) -> int | None:
    paths = kernel.entries(root / "sys/devices/system/cpu/cpufreq", f"policy*/{name}")
    return max(filter(None, map(kernel.number, paths)), default=0) // 1000 or None
