"""How this boot went, and how the one before it ended."""

import re
from collections.abc import Mapping
from posixpath import basename
from typing import NamedTuple

from assistant_service.core import unit_names
from assistant_service.core.i18n import _
from assistant_service.machine.machine import Machine
from assistant_service.sources import journal
from assistant_service.sources.journal import Entry, JournalAccess
from assistant_service.sources.mounts import FstabLine, MountTable
from assistant_service.sources.source import Unavailable, source
from assistant_service.sources.units import show

_KEPT = 8
_STAGES = ("Firmware", "Loader", "InitRD", "Userspace", "Finish")
_CHANGES = ("InactiveExit", "ActiveEnter", "InactiveEnter")
JOURNAL_STARTED, JOURNAL_STOPPED = "f77379a8490b408bbe5f6940505a777b", "d93fb3c9c24d451a97cea615ce59c00b"
SHUTDOWN = "98268866d1d54a499c4e98921d93bc40"
SLEEP_BEGAN, SLEEP_ENDED = "6bbd95ee977941e497c48be27c254128", "8811e6df2a8e40f58a94cea26f8ebf14"
_SHUTDOWN_SECONDS = 900
_STOP_TIMEOUT = (
    r"State '(?:stop|final)-\w+' timed out|Stopping timed out|Killing process \d+ \((.*)\) with signal SIGKILL"
)


class SlowUnit(NamedTuple):
    """`before_login` says whether logging in became possible only once it had finished."""

    name: str
    seconds: float
    before_login: bool


class Boot(NamedTuple):
    """`stages` is empty while the boot is still in progress. `finish` is on the monotonic clock."""

    stages: Mapping[str, float]
    finish: float = 0

    @property
    def total(self) -> float:
        return round(sum(self.stages.values()), 1)

    @property
    def after_loader(self) -> float:
        return self.total - self.stages.get("firmware", 0) - self.stages.get("loader", 0)


class MissingDevices(NamedTuple):
    """The lines of fstab that a boot waits for, and whose device does not exist."""

    lines: list[FstabLine]


class DeviceTimeouts(NamedTuple):
    devices: list[str]


class LastBoot(NamedTuple):
    """`ending` is clean, asleep or abrupt."""

    ending: str
    last: Entry


class StopTimeouts(NamedTuple):
    """The units that were killed at the last shutdown, with a process each."""

    units: Mapping[str, str]


def _moments(
    machine: Machine, *arguments: str, names: tuple[str, ...], more: str = "Id"
) -> list[tuple[str, list[float]]]:
    keys = [f"{name}TimestampMonotonic" for name in names]
    blocks = show(machine, *arguments, properties=",".join([more, *keys])) or []
    return [(block.get(more, ""), [int(block.get(key) or 0) / 1e6 for key in keys]) for block in blocks]


@source(_("the boot's times"), tool="system_boot")
def slowest_units(machine: Machine, boot: Boot) -> list[SlowUnit]:
    """Unlike `systemd-analyze blame`, this leaves out what a timer started hours after the boot."""
    if not (finish := boot.finish):
        return []
    units = dict(_moments(machine, "--all", "*.service", "*.mount", names=_CHANGES))
    gates = r"systemd-user-sessions|[gkx]dm3?|sddm|lightdm|greetd|lxdm|ly|plasmalogin|cosmic-greeter"
    logins = [times[1] for name, times in units.items() if re.fullmatch(rf"(?:{gates})\.service", name)]
    login = max((each for each in logins if 0 < each <= finish), default=finish)
    ended = {name: (start, active if active >= start else end) for name, (start, active, end) in units.items()}
    took = [
        SlowUnit(name, round(end - start, 1), end <= login)
        for name, (start, end) in ended.items()
        if 0 < start <= finish
    ]
    return sorted((each for each in took if each.seconds >= 0.1), key=lambda each: -each.seconds)[:_KEPT]


@source(_("the boot's times"), tool="system_boot")
def boot(machine: Machine) -> Boot:
    manager = _moments(machine, names=_STAGES, more="SoftRebootsCount")
    if not manager:
        raise Unavailable(_("Boot times are unavailable: systemd does not answer."))
    # The firmware's and the loader's moments count backwards from the kernel's start.
    soft_reboots, (firmware, loader, initrd, userspace, finish) = manager[0]
    if not finish:
        return Boot({})
    stages = {
        "firmware": firmware - loader if firmware else 0,
        "loader": loader,
        "kernel": initrd or userspace,
        "initrd": userspace - initrd if initrd else 0,
        "userspace": finish - userspace,
    }
    # The clock before that is the host's uptime, or ours before a soft reboot.
    if machine.exists("/run/systemd/container") or soft_reboots not in ("", "0"):
        stages = {"userspace": stages["userspace"]}
    return Boot({name: round(each, 1) for name, each in stages.items() if each > 0}, finish)


def device_path(device: str) -> str:
    """udev's link for a device as fstab names it."""
    if found := re.fullmatch(r'((?:PART)?(?:UUID|LABEL))="?(.*?)"?', device):
        name = re.sub(r"[^\w#+.:=@-]", lambda each: f"\\x{ord(each[0]):02x}", found[2])
        return f"/dev/disk/by-{found[1].lower()}/{name}"
    return device


@source(_("the devices in fstab"), tool="system_boot")
def missing_devices(machine: Machine, table: MountTable) -> MissingDevices:
    """See systemd.mount(5). One that is mounted exists, whatever a sandbox lets us see of /dev."""
    awaited = [
        line
        for line in table.fstab
        if {"noauto", "nofail", "x-systemd.automount"}.isdisjoint(line.options) and line.path not in table.by_path
    ]
    paths = {line.number: path for line in awaited if (path := device_path(line.device)).startswith("/dev/")}
    if paths and not machine.exists("/dev/disk"):
        raise Unavailable(_("The disks cannot be seen: there is no /dev/disk."))
    return MissingDevices([line for line in awaited if line.number in paths and not machine.exists(paths[line.number])])


@source(_("the journal of this boot"), tool="system_logs")
def device_timeouts(machine: Machine, access: JournalAccess) -> DeviceTimeouts:
    access.require()
    entries = journal.read(machine, access, "jobs that timed out", ("--boot=0", "JOB_RESULT=timeout"), ("UNIT",))
    stems = (each.unit.removesuffix(".device") for each in entries if each.unit.endswith(".device"))
    return DeviceTimeouts(list(dict.fromkeys(map(unit_names.path_of, stems))))


@source(_("the journal of the last boot"), tool="system_logs")
def stop_timeouts(machine: Machine, access: JournalAccess, before: LastBoot) -> StopTimeouts:
    if before.ending != "clean":
        return StopTimeouts({})
    selection = ("--boot=-1", f"--since=@{before.last.time - _SHUTDOWN_SECONDS:.0f}", "--identifier=systemd")
    units: dict[str, str] = {}
    for each in reversed(journal.matching(machine, access, "stops that timed out", _STOP_TIMEOUT, *selection)):
        found = re.search(_STOP_TIMEOUT, each.text)
        if found and found[1] is None:
            units.setdefault(each.unit, "")
        elif found and units.get(each.unit) in ("", "systemd"):
            units[each.unit] = basename(found[1])
    return StopTimeouts(units)


@source(_("the journal of the last boot"), tool="system_logs")
def last_boot(machine: Machine, access: JournalAccess) -> LastBoot:
    access.require(past=True)
    fields = ("MESSAGE", "MESSAGE_ID")
    entries = journal.read(machine, access, "the last boot's end", ("--boot=-1", "--system"), fields, limit=1)
    if not entries:
        raise Unavailable(_("The journal is unavailable: it holds no earlier boot."))
    if entries[0].id == JOURNAL_STOPPED:
        return LastBoot("clean", entries[0])
    ids = (JOURNAL_STARTED, JOURNAL_STOPPED, SHUTDOWN, SLEEP_BEGAN, SLEEP_ENDED)
    selection = ("--boot=-1", *(f"MESSAGE_ID={each}" for each in ids))
    marks = journal.read(machine, access, "the last boot's marks", selection, ("MESSAGE_ID",), limit=1)
    # journald also stops when the initrd hands over, so only the very last of these counts.
    newest = marks[0].id if marks and entries[0].time - marks[0].time < _SHUTDOWN_SECONDS else ""
    if newest in (JOURNAL_STOPPED, SHUTDOWN):
        return LastBoot("clean", entries[0])
    return LastBoot("asleep" if newest == SLEEP_BEGAN else "abrupt", entries[0])
