"""What keeps the processor busy."""

import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import bar, counted, figure, percent, table
from assistant_service.catalogue.privacy import anonymous
from assistant_service.catalogue.report import Finding, present, report
from assistant_service.catalogue.sources import cgroup, kernel, processes
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Outcome
from assistant_service.core.errors import AssistantError

_SHOWN = 8
_SAMPLE_SECONDS = 0.2
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Busy:
    name: str
    percent: int
    processes: int


@dataclass(frozen=True)
class Sample:
    cores: int
    used: int
    iowait: int
    busiest: list[Busy]


def _times(root: Path) -> tuple[list[int], int]:
    """user, nice, system, idle, iowait, irq, softirq and steal; and the number of cores."""
    rows = re.findall(r"^cpu\d* +(.*)", kernel.read(root / "proc/stat") or "", re.MULTILINE)
    if not rows:
        raise AssistantError("tool.unavailable", "Processor figures are unavailable: /proc/stat cannot be read.")
    return [int(each) for each in rows[0].split()[:8]], max(len(rows) - 1, 1)


def _sample(context: Context) -> Sample:
    root, start = context.root, time.monotonic()
    (times_before, _), before = _times(root), processes.scan(root)
    first_scan_ended = time.monotonic()
    context.cancel.wait(start + _SAMPLE_SECONDS - first_scan_ended)
    middle = time.monotonic()
    (times_after, cores), after = _times(root), processes.scan(root)
    # A scan takes time, so a process is read, on average, halfway through each.
    seconds = (middle + time.monotonic() - start - first_scan_ended) / 2
    after.pop(os.getpid(), None)  # this measurement is no news
    earlier = {(each.pid, each.started): each.ticks for each in before.values()}
    busiest = []
    for name, members in processes.applications(after).items():
        if ticks := sum(each.ticks - earlier.get((each.pid, each.started), 0) for each in members):
            busiest.append(
                Busy(anonymous(name), min(percent(ticks, seconds * _TICKS_A_SECOND), 100 * cores), len(members))
            )
    spent = [max(late - early, 0) for early, late in zip(times_before, times_after, strict=True)]
    total, idle, iowait = sum(spent), spent[3], spent[4]
    busiest.sort(key=lambda each: -each.percent)
    return Sample(cores, percent(total - idle - iowait, total), percent(iowait, total), busiest[:_SHOWN])


def _throttled(root: Path) -> float | None:
    """The share of uptime in which heat slowed the processor. Only Intel's driver counts it."""
    paths = kernel.entries(root / "sys/devices/system/cpu", "cpu[0-9]*/thermal_throttle/*_throttle_total_time_ms")
    times, uptime = [each for each in map(kernel.number, paths) if each is not None], kernel.uptime(root)
    return round(max(times) / 10 / uptime, 1) if times and uptime else None


def _megahertz(root: Path, name: str) -> int | None:
    paths = kernel.entries(root / "sys/devices/system/cpu/cpufreq", f"policy*/{name}")
    return max(filter(None, map(kernel.number, paths)), default=0) // 1000 or None


def _findings(sample: Sample, load: float | None, waiting: float | None, storage: float | None) -> Iterator[Finding]:
    top = sample.busiest[0] if sample.busiest else None
    culprit = f"; the busiest is {top.name}, at {top.percent}% of a core" if top else ""
    step = f"Let {top.name} finish, or close it." if top else "Look again in a minute: horneroctl system cpu"
    if level := thresholds.CPU_LOAD.level(load and load / sample.cores):
        yield Finding(level, f"The load is {load} on {counted(sample.cores, 'core')}{culprit}.", step)
    elif level := thresholds.CPU_PRESSURE.level(waiting):
        yield Finding(level, f"Programs waited for a core {waiting}% of the last 10 s{culprit}.", step)
    # Terminals that use io_uring raise the pressure figure on an idle disk, and a real stall shows in both.
    if sample.iowait and (level := thresholds.IO_PRESSURE.level(storage)):
        what = f"Work stood still waiting for storage {storage}% of the last 10 s (iowait {sample.iowait}%)."
        yield Finding(level, what, "Let copies and updates finish, and look for swapping: horneroctl system memory")
    for each in sample.busiest:
        if level := thresholds.CPU_APPLICATION.level(each.percent):
            what = f"{each.name} is using {each.percent}% of a core."
            yield Finding(level, what, f"If it should be idle, close or restart {each.name}.")


def explain_cpu(context: Context) -> Outcome:
    root, sample = context.root, _sample(context)
    loads = [float(each) for each in (kernel.read(root / "proc/loadavg") or "").split()[:3]]
    waiting, storage = kernel.pressure(root, "cpu"), kernel.pressure(root, "io", "full")
    limit, throttled = cgroup.core_limit(root), _throttled(root)
    speed, top_speed = _megahertz(root, "scaling_cur_freq"), _megahertz(root, "cpuinfo_max_freq")
    findings = list(_findings(sample, loads[0] if loads else None, waiting, storage))
    if level := thresholds.CPU_THROTTLED.level(throttled):
        what = f"Heat has slowed the processor for {throttled}% of the time since boot."
        findings.append(Finding(level, what, "Clear the vents, and see the temperatures: horneroctl system power"))
    rows = [
        ("Busy", bar(sample.used)),
        ("Load (1, 5, 15 min)", "  ".join(map(str, loads)) or None),
        ("Waiting for a core", figure(waiting, "%")),
        ("Waiting for storage", f"{figure(storage, '%')} (iowait {sample.iowait}%)"),
        ("Speed", speed and f"{speed} MHz of {figure(top_speed, ' MHz')}"),
        ("Throttled by heat", figure(throttled, "% of uptime")),
    ]
    return report(
        f"CPU: {sample.used}% busy on {counted(sample.cores, 'core')}"
        + (f", of which this container may use {limit:g}" if limit else "")
        + (f", load {loads[0]}." if loads else "."),
        table(rows),
        table(
            (
                (each.name, f"{each.percent:4}%", counted(each.processes, "process", "processes"))
                for each in sample.busiest
            ),
            "Busiest applications (100% is one core)",
        ),
        findings=findings,
        result={
            "cores": sample.cores,
            **present(containerLimitCores=limit),
            "usedPercent": sample.used,
            "load": loads or None,
            "pressurePercent": waiting,
            "iowaitPercent": sample.iowait,
            "ioPressurePercent": storage,
            "speedMHz": speed,
            "maxSpeedMHz": top_speed,
            "throttledPercentOfUptime": throttled,
            "applications": [
                {"name": each.name, "percentOfOneCore": each.percent, "processes": each.processes}
                for each in sample.busiest
            ],
        },
    )


SYSTEM_CPU = Tool(
    "system_cpu",
    ("system", "cpu"),
    "Processor load, pressure, iowait, throttling and the busiest applications. Use when the machine is slow.",
    "diagnostics",
    explain_cpu,
    fast=True,
    vocabulary=Vocabulary(
        sure="""cpu, loadavg, load average|avg, iowait, io wait, htop, btop, kworker, soft lockup, system load,
        carga del sistema|procesador, carga media|promedio, thermal throttling, task manager,
        administrador de tareas, runaway|rogue|stuck|busy|zombie|background|top process, cpu|processor|procesador|
        core|nucleo + busy|usage|use|load|100|max|peg|spike|hog|eat|high|idle|pin|burn|chew|hammer|uso|consume|tope|
        alto|saturado|come, which|what|que process|proceso, load avg, cpu bound, all cores""",
        likely="""@slow, @frozen, @greedy, processor, procesador, throttle, load, cores, pegged, maxed out, al 100,
        a tope, process, proceso, busy, overloaded, sobrecargado, saturado, fps, frame drops|rate, dropping frames,
        cycles, performance, rendimiento, running + background, corriendo|ejecutando + fondo|plano, working so hard,
        what is running, whats running, que esta corriendo, que se esta ejecutando, mining, miner, minando, minero,
        berserk, haywire, pinned, spinning + core|process|loop, infinite|busy loop,
        @machine + doing|working|haciendo|trabajando + now|background|hard|ahora|tanto, faster, speed + @machine,
        @eating + everything|todo, full tilt""",
        related="@hot, @noisy, battery|bateria + drain|dies|gasta|dura, 100",
    ),
)
