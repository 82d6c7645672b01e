"""A processor or a disk that is kept busy, and a processor that is held back."""

import re
from collections.abc import Iterator

from assistant_service.causes import thresholds
from assistant_service.causes.cause import Certainty, Finding, Level, Proof, cause, fix
from assistant_service.causes.process_fixes import SESSION, ending, ending_or_renicing
from assistant_service.core.display import MIB, size, span
from assistant_service.core.i18n import Message, _, ngettext
from assistant_service.sources.cpu import Busy, Cpu, CpuSpeed
from assistant_service.sources.disk_io import DiskIo, IoUser
from assistant_service.sources.power import PowerProfile, Sensors
from assistant_service.sources.processes import Application
from assistant_service.sources.source import IfNeeded

_INDEXER = r"baloo_file|tracker-miner|tracker-extract|localsearch|updatedb|mandb|recollindex"
_WORTH_BLAMING_PERCENT = 25
_SATURATED_PERCENT = 85
_STARVED_PERCENT = 10
_BUSY_DISK_PERCENT = 40
_HALF_BUSY = 50
_CAPPED_SHARE = 0.6
_LOWEST_MHZ = 450
_NEAR_AMD_LIMIT = 94


def _crowded(cpu: Cpu) -> bool:
    return cpu.used >= _SATURATED_PERCENT or bool(thresholds.CPU_PRESSURE.level(cpu.pressure))


def _hogs(cpu: Cpu) -> Iterator[Busy]:
    """On a crowded machine a loop gets less than a core, but it never sleeps."""
    core = min(cpu.limit or 1, 1)  # a container may allow less than a whole one
    for each in cpu.busiest:
        starved = each.always_runnable and each.later and max(each.percent, each.later) >= _STARVED_PERCENT * core
        steady = thresholds.CPU_APPLICATION.level(each.later / core) and each.percent >= _WORTH_BLAMING_PERCENT * core
        if steady or starved:
            yield each


def _is_indexer(application: Application) -> bool:
    return bool(re.match(_INDEXER, application.name))


def _cpu_evidence(cpu: Cpu, hog: Busy) -> list[tuple[str, object]]:
    count, pid = len(hog.application.pids), hog.busiest_pid
    who = ngettext(
        "PID {pid}, started {age} ago",
        "{count} processes; PID {pid} started {age} ago",
        count,
        pid=pid,
        age=span(hog.age),
    )
    return [
        (f"/proc/{pid}/stat", _("{who}, in {unit}", who=who, unit=hog.unit) if hog.unit else who),
        (
            "/proc/stat",
            ngettext("{used}% of {count} core is busy", "{used}% of {count} cores are busy", cpu.cores, used=cpu.used),
        ),
        *(
            [("/proc/pressure/cpu", _("programs waited for a core {share}% of the last 10 s", share=cpu.pressure))]
            if cpu.pressure
            else []
        ),
    ]


def _hog_finding(cpu: Cpu, hog: Busy, text: Message, step: Message) -> Finding:
    """One core of sixteen heats a laptop, and slows nothing."""
    certainty = Certainty.CERTAIN if _crowded(cpu) or 2 * hog.later >= 80 * cpu.cores else Certainty.LIKELY
    if hog.always_runnable and not thresholds.CPU_APPLICATION.level(hog.later):
        text = _("{text} It never rests, and would take more if it could.", text=text)
    fixes = ending_or_renicing(hog.application, hog.working)
    return Finding(Level.NOTICE, text, step, _cpu_evidence(cpu, hog), certainty, hog.application.names, fixes=fixes)


@cause(
    "cpu-hog",
    "performance",
    _("a program that hogs the processor"),
    _("One application uses most of a core, or never stops asking for one, in two samples of /proc/PID/stat."),
    _("Close it, or lower its priority."),
    fits=("slow", "frozen", "heat", "battery", "sound-quality"),
    explains=("cpu-overloaded", "too-hot", "battery-draw-high", "cpu-throttled-hot"),
    proof=Proof.LAB,
)
def cpu_hog(cpu: Cpu) -> Iterator[Finding]:
    for hog in (each for each in _hogs(cpu) if not _is_indexer(each.application)):
        name = hog.application.label
        if hog.application.kernel:
            step = _("It is part of the kernel, and cannot be closed. See what it works on: journalctl -k -e")
        elif re.fullmatch(SESSION, hog.application.name):
            step = _("Your session stands on it, so do not end it. Switch its extensions off, or log in again.")
        else:
            step = _("If it should be idle, close or restart {name}.", name=name)
        yield _hog_finding(cpu, hog, _("{name} is using {share}% of a core.", name=name, share=hog.later), step)


def _io_hog(io: DiskIo) -> IoUser | None:
    """It must account for a good part of what the disk moves, or be writing what the disk has yet to get."""
    busy = io.busy >= _BUSY_DISK_PERCENT or io.rate >= 20 * MIB
    if not (busy and (thresholds.IO_HOG.level(io.full) or thresholds.IO_HOG.level(io.some / 2))):
        return None
    return next((each for each in io.users if each.reads + each.writes >= max(io.rate / 10, 32 * 1024)), None)


def _io_evidence(io: DiskIo) -> list[tuple[str, object]]:
    return [
        (
            "/proc/diskstats",
            _("{disk} is busy {share}% of the time, moving {rate}/s", disk=io.disk, share=io.busy, rate=size(io.rate)),
        ),
        ("/proc/pressure/io", _("programs waited for storage {share}% of the last 10 s", share=io.some)),
    ]


@cause(
    "indexer-busy",
    "performance",
    _("a file indexer at work"),
    _("The program that hogs the processor or the disk is Baloo, Tracker, LocalSearch or updatedb."),
    _("Let it finish, pause it, or exclude the folder."),
    fits=("slow", "frozen", "heat", "battery"),
    explains=("cpu-overloaded", "io-pressure", "too-hot", "battery-draw-high"),
    proof=Proof.LAB,
)
def indexer_busy(cpu: Cpu, io: DiskIo | None) -> Iterator[Finding]:
    step = _("That is normal for a while after a login or a big copy. If it lasts, exclude large folders from search.")
    for hog in (each for each in _hogs(cpu) if _is_indexer(each.application)):
        text = _("The file indexer {name} is using {share}% of a core.", name=hog.application.label, share=hog.later)
        yield _hog_finding(cpu, hog, text, step)
    if io and (user := _io_hog(io)) and _is_indexer(user.application):
        text = _("The file indexer {name} keeps the disk busy.", name=user.application.label)
        yield Finding(
            Level.WARNING, text, step, _io_evidence(io), about=user.application.names, fixes=ending(user.application)
        )


@cause(
    "io-hog",
    "performance",
    _("a program that keeps the disk busy"),
    _("/proc/pressure/io is high, /proc/diskstats shows a busy disk, and one program's /proc/PID/io grows fastest."),
    _("Let it finish, close it, or give it the idle I/O class."),
    fits=("slow", "frozen"),
    explains=("io-pressure", "cpu-overloaded"),
    proof=Proof.LAB,
)
def io_hog(io: DiskIo) -> Iterator[Finding]:
    def step(culprit: Application) -> Message:
        return _(
            "Let {name} finish, close it, or make it yield: ionice -c 3 -p {pid}",
            name=culprit.label,
            pid=culprit.pids[0],
        )

    if user := _io_hog(io):
        if not _is_indexer(each := user.application):
            text = _(
                "{name} keeps the disk busy: it writes {writes}/s and reads {reads}/s.",
                name=each.label,
                writes=size(user.writes),
                reads=size(user.reads),
            )
            yield Finding(Level.WARNING, text, step(each), _io_evidence(io), about=each.names, fixes=ending(each))
    elif thresholds.IO_HOG.level(io.full) and io.busy >= _BUSY_DISK_PERCENT and len(io.waiting) == 1:
        text = _("The disk is busy, and {name} is the one program that keeps waiting for it.", name=io.waiting[0].label)
        each = io.waiting[0]
        yield Finding(
            Level.WARNING, text, step(each), _io_evidence(io), Certainty.LIKELY, each.names, fixes=ending(each)
        )


@cause(
    "cpu-throttled-hot",
    "performance",
    _("a processor slowed by heat"),
    _("Intel's thermal_throttle time grows now, or is a share of the uptime; or AMD's k10temp is at its limit."),
    _("Clear the vents, and stop the load."),
    fits=("slow", "heat"),
    explains=("too-hot",),
)
def throttled_by_heat(speed: CpuSpeed, sensors: Sensors | None) -> Iterator[Finding]:
    step = _("Clear the vents, and see the temperatures: horneroctl system power")
    heat = sensors.temperatures[:1] if sensors else []
    evidence = [("hwmon", _("{sensor} is at {degrees} °C", sensor=each.name, degrees=each.celsius)) for each in heat]
    level = thresholds.CPU_THROTTLED.level(speed.throttled)
    if speed.throttled_now:
        evidence.append(("thermal_throttle", _("{share}% of the time since boot, and growing", share=speed.throttled)))
        yield Finding(Level.WARNING, _("Heat is slowing the processor right now."), step, evidence)
    elif level:
        text = _("Heat has slowed the processor for {share}% of the time since boot.", share=speed.throttled)
        yield Finding(
            level, text, step, [("thermal_throttle", _("it is not growing now")), *evidence], Certainty.POSSIBLE
        )
    elif heat and heat[0].name.startswith("k10temp") and heat[0].celsius >= _NEAR_AMD_LIMIT:
        text = _("The processor is at the temperature at which it slows itself down.")
        yield Finding(Level.NOTICE, text, step, evidence, Certainty.POSSIBLE, only_when_asked=True)


@cause(
    "cpu-frequency-capped",
    "performance",
    _("a cap on the processor's speed"),
    _("The power profile is power-saver, scaling_max_freq is far under cpuinfo_max_freq, or boost is off."),
    _("Choose the balanced profile, or lift the cap."),
    fits=("slow",),
)
def frequency_capped(
    speed: CpuSpeed, read_profile: IfNeeded[PowerProfile | None], cpu: Cpu | None
) -> Iterator[Finding]:
    figures = _("now {now} MHz; allowed {allowed} of {top} MHz", now=speed.now, allowed=speed.allowed, top=speed.top)
    evidence: list[tuple[str, object]] = [("cpufreq", figures)] if speed.top else []
    lift = _("Look for the setting in TLP, cpupower, auto-cpufreq or the firmware's setup.")
    stuck = speed.now and speed.now <= _LOWEST_MHZ and cpu and cpu.used >= _SATURATED_PERCENT
    if speed.allowed and speed.top and speed.allowed < _CAPPED_SHARE * speed.top:
        text = _("The processor is capped at {allowed} of its {top} MHz.", allowed=speed.allowed, top=speed.top)
        yield Finding(Level.NOTICE, text, lift, evidence, Certainty.LIKELY, only_when_asked=True)
    elif (profile := read_profile(only_when_asked=not stuck)) and profile.chosen in ("power-saver", "low-power"):
        text, step = (
            _("The power profile saves energy by slowing the processor."),
            _("Change it: powerprofilesctl set balanced"),
        )
        yield Finding(
            Level.NOTICE,
            text,
            step,
            [("power profile", profile.chosen), *evidence],
            Certainty.LIKELY,
            only_when_asked=True,
            fixes=[fix("power_profile_set", profile="balanced")],
        )
    elif stuck:
        text = _("The processor stays at {now} MHz under load, which is the firmware's doing.", now=speed.now)
        yield Finding(
            Level.WARNING, text, _("Try the original charger, then switch off fully."), evidence, Certainty.LIKELY
        )
    elif speed.boost_off:
        yield Finding(
            Level.NOTICE,
            _("The processor's boost is switched off."),
            lift,
            evidence,
            Certainty.POSSIBLE,
            only_when_asked=True,
        )


def _has_passed(cpu: Cpu) -> bool:
    """The averages take minutes to fall after the work has ended. `used` would count our own reading."""
    return sum(each.percent for each in cpu.busiest) < _HALF_BUSY * cpu.cores and cpu.iowait < _STARVED_PERCENT


@cause(
    "cpu-overloaded",
    "performance",
    _("more work than there are cores"),
    _("The load average or /proc/pressure/cpu is high."),
    _("Let the work finish."),
    fits=("slow", "frozen", "heat"),
    symptom=True,
)
def overloaded(cpu: Cpu) -> Iterator[Finding]:
    top = next(
        (each for each in cpu.busiest if each.percent >= _WORTH_BLAMING_PERCENT and not each.application.kernel), None
    )
    culprit = (
        _("; the busiest is {name}, at {share}% of a core", name=top.application.label, share=top.percent)
        if top
        else ""
    )
    step = (
        _("Let {name} finish, or close it.", name=top.application.label)
        if top and not re.fullmatch(SESSION, top.application.name)
        else _("Look again in a minute: horneroctl system cpu")
    )
    evidence, load = [("/proc/loadavg", " ".join(map(str, cpu.loads)))], next(iter(cpu.loads), 0)
    if level := thresholds.CPU_LOAD.level(load / cpu.cores):
        text = ngettext(
            "The load is {load} on {count} core{culprit}.",
            "The load is {load} on {count} cores{culprit}.",
            cpu.cores,
            load=load,
            culprit=culprit,
        )
        yield Finding(level, text, step, evidence, Certainty.POSSIBLE, only_when_asked=_has_passed(cpu))
    elif level := thresholds.CPU_PRESSURE.level(cpu.pressure):
        text = _("Programs waited for a core {share}% of the last 10 s{culprit}.", share=cpu.pressure, culprit=culprit)
        finding = Finding(level, text, step, evidence, Certainty.POSSIBLE)
        # Over ten seconds, our own start is enough to raise it.
        yield finding._replace(only_when_asked=True, fits=()) if _has_passed(cpu) else finding


@cause(
    "io-pressure",
    "performance",
    _("work waiting for storage"),
    _("/proc/pressure/io is high, and iowait agrees."),
    _("Let copies and updates finish."),
    fits=("slow", "frozen"),
    symptom=True,
)
def io_pressure(cpu: Cpu) -> Iterator[Finding]:
    # Terminals that use io_uring raise the pressure figure on an idle disk, and a real stall shows in both.
    if cpu.iowait and (level := thresholds.IO_PRESSURE.level(cpu.io_pressure)):
        text = _(
            "Work stood still waiting for storage {share}% of the last 10 s (iowait {iowait}%).",
            share=cpu.io_pressure,
            iowait=cpu.iowait,
        )
        step = _("Let copies and updates finish, and look for swapping: horneroctl system memory")
        yield Finding(level, text, step, [("/proc/pressure/io", f"full avg10={cpu.io_pressure}")], Certainty.POSSIBLE)
