"""A program, the desktop or the whole machine that went down."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from assistant_service.causes.cause import Certainty, Finding, Level, Proof, ago, cause, log_line
from assistant_service.causes.command_line import how_to_get
from assistant_service.core.i18n import Message, _, ngettext
from assistant_service.core.timestamps import to_the_minute
from assistant_service.machine.machine import Machine
from assistant_service.questions import naming
from assistant_service.questions.complaint import Complaint
from assistant_service.questions.shell_errors import LoaderError, missing_library
from assistant_service.sources.boot import LastBoot
from assistant_service.sources.commands import Commands
from assistant_service.sources.crashes import Crash, Crashes, KernelFaults, KernelTaint, MissingLibrary
from assistant_service.sources.journal import DAY, HOUR, Entry
from assistant_service.sources.libraries import Unloadable, uncached, unloadable
from assistant_service.sources.packages.providers import Provider, provider_of_library
from assistant_service.sources.past.boots import ABRUPT, PastBoots
from assistant_service.sources.source import IfNeeded, Unavailable, source
from assistant_service.sources.units import app_name

_COMPOSITOR = r"(?i)hyprland|sway|niri|gnome-shell|kwin_(?:wayland|x11)|xorg|cosmic-comp|cinnamon|wayfire|labwc|river"
_WITH_THE_COMPOSITOR_SECONDS = 10
_MEANINGS = {
    "SIGSEGV": _("it used memory that was not its own"),
    "SIGABRT": _("it gave up after a check of its own failed"),
    "SIGILL": _("it used an instruction that this processor lacks, or stopped itself"),
    "SIGBUS": _("a file that it had mapped vanished or could not be read"),
}


def _by_program(crashes: list[Crash]) -> list[list[Crash]]:
    groups = defaultdict(list)
    for each in crashes:
        groups[each.application.names[0]].append(each)
    return list(groups.values())


def _is_compositor(crash: Crash) -> bool:
    return bool(re.fullmatch(_COMPOSITOR, crash.application.name))


def _crash_finding(group: list[Crash], text: Message, step: Message) -> Finding:
    """The older a crash is, the less it is likely to be the one that is asked about."""
    last = group[0]
    times = ngettext(
        "once in the last week", "{count} times in the last week, first {first}", len(group), first=ago(group[-1].age)
    )
    evidence: list[tuple[str, object]] = [("coredumpctl" if last.dumped else "journalctl -k", times)]
    evidence += [(last.signal, _MEANINGS[last.signal])] if last.signal in _MEANINGS else []
    certainty = Certainty.CERTAIN if last.age <= HOUR else Certainty.LIKELY if last.age <= DAY else Certainty.POSSIBLE
    level = Level.WARNING if sum(each.age <= DAY for each in group) >= 3 else Level.NOTICE
    return Finding(
        level,
        text,
        step,
        evidence,
        certainty,
        (last.application.names[0], app_name(last.unit)),
        only_when_asked=last.age > DAY,
        since=group[-1].time,
        last=last.time,
    )


@cause(
    "app-crashed",
    "crashes",
    _("a program that crashed"),
    _("systemd-coredump, or the kernel, has logged a crash in the last week."),
    _("Update it, and report the crash if it comes back."),
    fits=("crashes", "apps"),
    explains=("unit-failed",),
    victim=True,
    proof=Proof.LAB,
)
def app_crashed(record: Crashes) -> Iterator[Finding]:
    falls = [each.age for each in record.crashes if _is_compositor(each)]
    own = [
        each for each in record.crashes if not any(abs(each.age - age) <= _WITH_THE_COMPOSITOR_SECONDS for age in falls)
    ]
    for group in _by_program(own):
        last, name = group[0], group[0].application.label
        text = _(
            "{name} crashed {when}, with {signal}.", name=name, when=ago(last.age), signal=last.signal or _("a signal")
        )
        step = _(
            "That is a fault in the program, a plugin or a library. "
            "Update it; if it comes back, report it with: {command}",
            command="coredumpctl info" if last.dumped else "journalctl -k -g segfault",
        )
        yield _crash_finding(group, text, step)
    if record.gap:
        raise record.gap


@source(_("the libraries that programs need"), tool="system_info")
def named_unloadable(machine: Machine, commands: Commands, complaint: Complaint) -> Unloadable:
    """It is here because sources/ may not know of complaints."""
    return unloadable(machine, commands, (*complaint.names, *complaint.unknown))


class SoughtLibraries(NamedTuple):
    """`quoted` is the loader's error in the complaint, if that library is missing still."""

    quoted: LoaderError | None
    providers: dict[str, Provider]


@source(_("the package lists"), tool="system_info")
def sought_libraries(machine: Machine, files: Unloadable | None, complaint: Complaint) -> SoughtLibraries:
    quoted = missing_library(complaint.text)
    quoted = quoted if quoted and uncached(machine, "the complaint", [quoted.library]) else None
    named = [name for program, name in files.lacking.items() if naming.names(complaint, program)] if files else []
    wanted = [quoted.library] if quoted else named[:1]
    return SoughtLibraries(quoted, {name: provider_of_library(machine, name) for name in wanted})


def _lacks(program: str, library: str, evidence: tuple[str, Message], sought: SoughtLibraries | None) -> Finding:
    text = _("{program} cannot start, because the library {library} is missing.", program=program, library=library)
    step = _(
        "Upgrade the whole system, then reinstall or rebuild {program}. Do not link that name to another version.",
        program=program,
    )
    provider = sought.providers.get(library) if sought else None
    if provider and (provider.package or not program):
        step = how_to_get(library, provider)
    if not program:
        text = _("The library {library} is not installed.", library=library)
    unlisted = ("ldconfig -p", _("{library} is not listed", library=library))
    return Finding(Level.WARNING, text, step, [evidence, unlisted], about=(program,))


@cause(
    "library-missing",
    "crashes",
    _("a program whose library is missing"),
    _("ldconfig lacks a library that the named program needs, or that the loader missed today or in the complaint."),
    _("Upgrade fully, or rebuild that program. Never link the old name to a new file."),
    fits=("crashes", "apps", "after-update", "services"),
    explains=("unit-failed", "unit-crash-loop"),
    victim=True,
    when_named=True,
    proof=Proof.LAB,
)
def library_missing(
    logged: list[MissingLibrary] | None,
    read_files: IfNeeded[Unloadable | None],
    seek: IfNeeded[SoughtLibraries | None],
    complaint: Complaint,
) -> Iterator[Finding]:
    sought, files = (seek(), read_files()) if complaint.text else (None, None)
    for each in logged or ():
        said = ("journal", _("the loader said so {when}", when=ago(each.age)))
        yield _lacks(each.program, each.library, said, sought)._replace(about=(each.program, each.unit))
    told = {each.program for each in logged or ()}
    if sought and (quoted := sought.quoted) and quoted.program not in told:
        told.add(quoted.program)
        found = _lacks(*quoted, ("ld.so", _("your message names {library}", library=quoted.library)), sought)
        yield found._replace(only_when_asked=True, affects_all=True, fits=("crashes", "apps", "command", "packages"))
    for program, library in files.lacking.items() if files else ():
        if program not in told and naming.names(complaint, program):
            # Its launcher may set LD_LIBRARY_PATH, which we cannot see.
            found = _lacks(program, library, ("ELF", _("its file needs {library}", library=library)), sought)
            yield found._replace(certainty=Certainty.LIKELY, only_when_asked=True)
    if logged is None:
        raise Unavailable(_("The journal cannot be read, so a missing library shows only in a program that you name."))
    if files and (unread := [name for name in files.unread if name not in told]):
        raise Unavailable(_("The libraries of {program} can be checked only on the machine itself.", program=unread[0]))


@cause(
    "compositor-crashed",
    "crashes",
    _("a crash of the desktop itself"),
    _("There is a core dump of the compositor. It explains the programs that died in the same seconds."),
    _("Try without its plugins or extensions."),
    fits=("system-crash", "crashes", "display", "desktop-shell"),
)
def compositor_crashed(record: Crashes) -> Iterator[Finding]:
    for group in _by_program(list(filter(_is_compositor, record.crashes))):
        name = group[0].application.name
        text = _("The desktop ({name}) crashed {when}, which closes every window.", name=name, when=ago(group[0].age))
        step = _(
            "Try without its plugins or extensions, and see where it failed: coredumpctl info {name:sh}", name=name
        )
        yield _crash_finding(group, text, step)._replace(level=Level.WARNING)
    if record.gap:
        raise record.gap


def _logged(lines: list[Entry]) -> list[tuple[str, object]]:
    return [("journalctl -k", _("{when}: {line}", when=ago(each.age), line=log_line(each.text))) for each in lines[:1]]


@cause(
    "hardware-error",
    "crashes",
    _("a hardware error"),
    _("The kernel has logged a machine check, a critical temperature, or a reset for either."),
    _("Undo any overclocking, and test the memory and the cooling."),
    fits=("system-crash", "crashes"),
    explains=("unclean-shutdown", "kernel-oops"),
)
def hardware_error(faults: KernelFaults) -> Iterator[Finding]:
    if lines := faults.hardware:
        text, step = (
            _("The processor reported a hardware error {when}.", when=ago(lines[0].age)),
            _("Undo any overclocking or undervolting, update the firmware, and test the memory with memtest86+."),
        )
        if re.search("temperature|thermal", lines[0].text):
            text, step = (
                _("The machine switched off because it overheated."),
                _("Clear the vents, and have the fan checked."),
            )
        yield Finding(
            Level.WARNING,
            text,
            step,
            _logged(lines),
            Certainty.LIKELY,
            fits=None if len(lines) > 2 else ("system-crash",),
        )


@cause(
    "kernel-oops",
    "crashes",
    _("a fault in the kernel"),
    _("/proc/sys/kernel/tainted marks an oops or a soft lockup, or the kernel has logged one in the last week."),
    _("Reboot, and try another kernel."),
    fits=("system-crash", "frozen", "shutdown"),
    explains=("unclean-shutdown", "process-stuck-io"),
)
def kernel_oops(taint: KernelTaint, faults: KernelFaults | None) -> Iterator[Finding]:
    lines, now = faults.oopses if faults else [], taint.oops or taint.soft_lockup
    if lines or now:
        where = _(", in the module {module}", module=faults.module) if faults and faults.module else ""
        text = _("The kernel has hit a fault of its own{where}.", where=where)
        evidence = [*_logged(lines), *[("/proc/sys/kernel/tainted", _("it happened in this boot"))] * now]
        step = _("Reboot. If it comes back, try another kernel, or go without that module.")
        fits = None if taint.oops else ("system-crash",)
        # A virtual machine that was paused reports a soft lockup too.
        certainty = (
            Certainty.LIKELY if taint.oops or any("lockup" not in each.text for each in lines) else Certainty.POSSIBLE
        )
        yield Finding(Level.WARNING, text, step, evidence, certainty, only_when_asked=not taint.oops, fits=fits)
    elif faults is None:
        raise Unavailable(_("The kernel's messages cannot be read."))


@cause(
    "unclean-shutdown",
    "crashes",
    _("a boot that ended without a shutdown"),
    _("A boot's journal has no shutdown at its end. That tells that it happened, and not why."),
    _("Read the last lines before it."),
    fits=("system-crash",),
    proof=Proof.LAB,
)
def unclean_shutdown(last: LastBoot, past: PastBoots | None, complaint: Complaint) -> Iterator[Finding]:
    """A checkup looks at the last boot alone. `past` is there when the complaint is about a crash or a reboot."""
    if past and past.boots:
        endings = past.endings()
        for boot, between in [each for each in endings if each[0].ending == ABRUPT][:1]:
            when, age = past.calendar.said(boot.last), past.calendar.now - boot.last
            # A later boot that ended well may be the one that is meant.
            recent = boot is endings[0][0] or (age <= 2 * DAY and "rebooted" not in complaint.topics)
            sure = past.is_asked_about(between) if past.asked else recent
            command = f"journalctl -e --until='{to_the_minute(boot.last + 60, past.calendar.zone)}'"
            found = _abrupt_end(when, boot.last_line, age, command)._replace(since=boot.last, last=between.end)
            yield found if sure else found._replace(certainty=Certainty.POSSIBLE)
    elif last.ending == ABRUPT:
        end = last.last
        yield _abrupt_end(ago(end.age), end.text, end.age, "journalctl -b -1 -e")._replace(
            since=end.time, last=end.time
        )


def _abrupt_end(when: Message, line: str, age: float, command: str) -> Finding:
    text = _(
        "A boot ended abruptly {when}: it lost power, froze or was reset. The journal does not say which.", when=when
    )
    evidence: list[tuple[str, object]] = [("journalctl", _("it ends with no shutdown"))]
    evidence += [("journalctl", _("its last line: {line}", line=log_line(line)))] if line else []
    step = _(
        "Read what came just before: {command}. "
        "To lose less of the end next time, set SyncIntervalSec=10s in /etc/systemd/journald.conf.",
        command=command,
    )
    return Finding(Level.NOTICE, text, step, evidence, Certainty.LIKELY, only_when_asked=age > DAY)
