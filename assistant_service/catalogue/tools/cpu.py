"""What keeps the processor busy."""

from collections.abc import Iterator

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import bar, counted, figure, table
from assistant_service.catalogue.report import Finding, present, report
from assistant_service.catalogue.sources import cgroup, kernel, processor
from assistant_service.catalogue.sources.processor import Sample
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Outcome

_WORTH_BLAMING_PERCENT = 25
_LOADS = " ".join([f"({kernel.DECIMAL})"] * 3)


def _findings(sample: Sample, load: float | None, waiting: float | None, storage: float | None) -> Iterator[Finding]:
    top = next((each for each in sample.busiest if each.percent >= _WORTH_BLAMING_PERCENT), None)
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


def _application_findings(context: Context, sample: Sample, limit: float | None) -> Iterator[Finding]:
    core = min(limit or 1, 1)  # a container may allow less than a whole one
    suspects = [each for each in sample.busiest if thresholds.CPU_APPLICATION.level(each.percent / core)]
    for first, later in zip(suspects, processor.second_look(context, suspects), strict=True):
        if level := thresholds.CPU_APPLICATION.level(later.percent / core):
            what = f"{first.name} is using {first.percent}% of a core."
            yield Finding(level, what, f"If it should be idle, close or restart {first.name}.")


def explain_cpu(context: Context) -> Outcome:
    root, sample = context.root, processor.sample(context)
    loads = [float(each) for row in kernel.rows(root / "proc/loadavg", _LOADS)[:1] for each in row]
    waiting, storage = kernel.pressure(root, "cpu"), kernel.pressure(root, "io", "full")
    limit, throttled = cgroup.core_limit(root), processor.throttled(root)
    speed, top_speed = (processor.megahertz(root, each) for each in ("scaling_cur_freq", "cpuinfo_max_freq"))
    findings = list(_findings(sample, loads[0] if loads else None, waiting, storage))
    findings += _application_findings(context, sample, limit)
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
                (each.name, f"{each.percent:4}%", counted(len(each.pids), "process", "processes"))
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
                {"name": each.name, "percentOfOneCore": each.percent, "processes": len(each.pids)}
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
        alto|saturado|come, which|what|que process|proceso, cpu bound, all cores""",
        likely="""@slow, @frozen, @greedy, processor, procesador, throttle, load, cores, pegged, maxed out, al 100,
        a tope, process, proceso, busy, overloaded, sobrecargado, saturado, fps, frame drops|rate, dropping frames,
        cycles, performance, rendimiento, running + background, corriendo|ejecutando + fondo|plano, working so hard,
        what is running, whats running, que esta corriendo, que se esta ejecutando, mining, miner, minando, minero,
        berserk, haywire, going|go nuts|crazy|wild|mad,
        idle + percent, @eating + percent + @software, crypto miner|mining,
        al palo|mango, nucleos, proc, pinned, spinning + core|process|loop, infinite|busy loop,
        @machine + doing|working|haciendo|trabajando + now|background|hard|ahora|tanto, faster, speed + @machine,
        @eating + everything|todo, full tilt""",
        related="@hot, @noisy, battery|bateria + drain|dies|gasta|dura, 100",
    ),
)
