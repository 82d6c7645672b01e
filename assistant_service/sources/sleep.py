"""What lets the machine sleep, and how its sleeps went: see org.freedesktop.login1(5) and the kernel's sysfs-power."""

import re
from collections.abc import Mapping
from posixpath import basename
from typing import Any, NamedTuple

from assistant_service.core.i18n import _
from assistant_service.machine.machine import Hide, Machine, matches
from assistant_service.sources import journal, kernel
from assistant_service.sources.journal import DAY, JournalAccess
from assistant_service.sources.source import Unavailable, source

_LOGIND = ("org.freedesktop.login1", "/org/freedesktop/login1")
_MANAGER = "org.freedesktop.login1.Manager"
_LID = ("HandleLidSwitch", "HandleLidSwitchExternalPower", "HandleLidSwitchDocked", "Docked", "OnExternalPower")
_ALLOW = r"^[ \t]*AllowSuspend[ \t]*=[ \t]*(\w+)"
_INTERRUPT = r"(?m)^ *(\d+):.* (\S+)$"
_STATS = "/sys/power/suspend_stats"
# From kernel/power/suspend.c, kernel/power/process.c and drivers/base/power/main.c.
SUSPEND_ENTRY, SUSPEND_EXIT = (
    r"PM: (?:suspend|hibernation:? hibernation) entry",
    r"PM: (?:suspend|hibernation:? hibernation) exit",
)
SUSPEND_FAILURE = r"(\S+ \S+): PM: failed to suspend|PM: Device (\S+) failed to suspend|tasks? refusing to freeze"
STUCK_TASK = r"task:(.{1,16}?) +state:D"


class Inhibitor(NamedTuple):
    what: list[str]
    who: str
    why: str
    mode: str
    pid: int


class Lid(NamedTuple):
    """`setting` is the key of logind.conf that applies now."""

    setting: str
    action: str


class SleepSettings(NamedTuple):
    """`forbidden_in` is the file that says AllowSuspend=no. Times are in seconds."""

    forbidden_in: str
    modes: str
    failures: int
    successes: int
    failed_device: str
    failed_step: str
    deepest_sleep: float | None
    wake_source: str
    nvidia_needs_units: bool


class Interrupts(NamedTuple):
    """The last device that each number serves."""

    names: Mapping[str, str]


class Hibernation(NamedTuple):
    possible: bool
    locked_down: bool
    swap_on_disk: int


class Sleep(NamedTuple):
    """`blamed` is the device or the task that the kernel names when it failed."""

    age: float
    seconds: float
    failed: bool
    blamed: str


def _keep_inhibitors(rows: list[Any], hide: Hide) -> list[Any]:
    """systemd-inhibit gives its command line for who, and players give the title for why."""
    return [[what, basename(who.partition(" ")[0]), "", mode, 0, pid] for what, who, _why, mode, _uid, pid in rows]


def _ask_logind(machine: Machine, interface: str, *method: str, keep: Any) -> Any:
    answer = machine.call(*_LOGIND, interface, *method, keep=keep)
    if answer is None:
        raise Unavailable(_("systemd-logind is not running."))
    return answer


@source(_("what holds sleep off"), tool="system_power")
def inhibitors(machine: Machine) -> list[Inhibitor]:
    rows = _ask_logind(machine, _MANAGER, "ListInhibitors", keep=_keep_inhibitors)
    return [Inhibitor(what.split(":"), who, why, mode, pid) for what, who, why, mode, _uid, pid in rows]


@source(_("the lid's settings"), tool="system_power")
def lid(machine: Machine) -> Lid:
    def keep(properties: dict[str, Any], hide: Hide) -> dict[str, Any]:
        return {name: properties[name] for name in _LID if name in properties}

    now = _ask_logind(machine, "org.freedesktop.DBus.Properties", "GetAll", _MANAGER, keep=keep)
    on_mains = now.get("OnExternalPower") and now.get("HandleLidSwitchExternalPower")
    setting = "HandleLidSwitchDocked" if now.get("Docked") else "HandleLidSwitchExternalPower" if on_mains else _LID[0]
    return Lid(setting, now.get(setting, ""))


@source(_("hibernation"), tool="system_power")
def hibernation(machine: Machine) -> Hibernation:
    can = _ask_logind(machine, _MANAGER, "CanHibernate", keep=lambda answer, hide: answer)
    swaps = kernel.rows(machine, "/proc/swaps", rf"(/\S+)\s+\w+\s+({kernel.COUNT})")
    on_disk = sum(int(size) * 1024 for name, size in swaps if not name.startswith("/dev/zram"))
    return Hibernation(can != "na", "[disabled]" in (kernel.label(machine, "/sys/power/disk") or ""), on_disk)


@source(_("the interrupts"), tool="system_power")
def interrupts(machine: Machine) -> Interrupts:
    def keep(text: str, hide: Hide) -> str:
        return "".join(f"{number}: {name}\n" for number, name in re.findall(_INTERRUPT, text))

    return Interrupts(dict(re.findall(_INTERRUPT, machine.read("/proc/interrupts", keep) or "")))


def _wake_source(machine: Machine) -> str:
    if (irq := kernel.number(machine, "/sys/power/pm_wakeup_irq")) is None:
        return ""
    name = interrupts(machine).names.get(str(irq))
    return f"IRQ {irq} ({name})" if name else f"IRQ {irq}"


@source(_("the settings for sleep"), tool="system_power")
def sleep_settings(machine: Machine) -> SleepSettings:
    forbidden_in = ""
    extra = (
        each for base in ("/usr/lib", "/run", "/etc") for each in machine.glob(f"{base}/systemd/sleep.conf.d", "*.conf")
    )
    for path in ("/etc/systemd/sleep.conf", *sorted(extra, key=basename)):
        for value in re.findall(_ALLOW, machine.read(path, matches(_ALLOW)) or "", re.MULTILINE):
            forbidden_in = path if value.lower() in ("no", "false", "off", "0") else ""
    deepest = kernel.number(machine, f"{_STATS}/last_hw_sleep")
    flags = kernel.rows(
        machine, "/proc/driver/nvidia/params", r"(PreserveVideoMemoryAllocations|UseKernelSuspendNotifiers): 1"
    )
    return SleepSettings(
        forbidden_in,
        kernel.label(machine, "/sys/power/mem_sleep") or "",
        kernel.number(machine, f"{_STATS}/fail") or 0,
        kernel.number(machine, f"{_STATS}/success") or 0,
        kernel.label(machine, f"{_STATS}/last_failed_dev") or "",
        kernel.label(machine, f"{_STATS}/last_failed_step") or "",
        None if deepest is None else deepest / 1e6,
        _wake_source(machine),
        flags == [("PreserveVideoMemoryAllocations",)],
    )


@source(_("the kernel's messages about sleep"), tool="system_logs")
def sleeps(machine: Machine, access: JournalAccess) -> list[Sleep]:
    """Newest first, timed by the wall clock: the monotonic one stops in sleep."""
    found: list[Sleep] = []
    began, failed, blamed = None, False, ""
    for each in reversed(
        journal.kernel_lines(
            machine,
            access,
            "sleep",
            f"{SUSPEND_ENTRY}|{SUSPEND_EXIT}|{SUSPEND_FAILURE}|{STUCK_TASK}",
            7 * DAY,
            telling=SUSPEND_ENTRY,
        )
    ):
        if re.search(SUSPEND_ENTRY, each.text):
            began, failed, blamed = each.age, False, ""
        elif began is not None and re.search(SUSPEND_EXIT, each.text):
            found.insert(0, Sleep(each.age, began - each.age, failed, blamed))
            began = None
        elif named := re.search(f"{SUSPEND_FAILURE}|{STUCK_TASK}", each.text):
            failed = failed or named[3] is None
            blamed = blamed or next(filter(None, named.groups()), "")
    return found
