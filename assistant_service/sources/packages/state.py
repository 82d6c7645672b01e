"""Whether the package manager can work: its locks, what it left unfinished, and how old its lists are."""

import re
from datetime import datetime
from typing import NamedTuple

from assistant_service.core.i18n import _
from assistant_service.machine.machine import Hide, Machine, matches
from assistant_service.sources import kernel
from assistant_service.sources.journal import DAY
from assistant_service.sources.packages.apt import Apt
from assistant_service.sources.packages.detect import system_database
from assistant_service.sources.packages.pacman import Pacman
from assistant_service.sources.processes import Application, Processes
from assistant_service.sources.source import source

LOG_TAIL = 512 * 1024
_UNFINISHED = r"half-configured|half-installed|unpacked|triggers-awaited|triggers-pending"
_DPKG_LOCKS = (
    "/var/lib/dpkg/lock-frontend",
    "/var/lib/dpkg/lock",
    "/var/lib/apt/lists/lock",
    "/var/cache/apt/archives/lock",
)
_LOCK = r"\d+: \w+ +\w+ +WRITE +(-?\d+) [0-9a-f]+:[0-9a-f]+:(\d+)"
_PACMAN_USERS = ("pacman", "pamac-daemon", "pamac", "yay", "paru", "pikaur", "octopi", "packagekitd")
# From libalpm's trans.c, add.c and remove.c, pacman's sync.c, and mkinitcpio.
_PACMAN_LOG = (
    r"^\[([\dT:+ -]{16,24})\] \[(?:ALPM|PACMAN|ALPM-SCRIPTLET)\] (transaction \w+|synchronizing package lists"
    r"|starting full system upgrade|(?:upgraded|installed) \S+"
    r"|==> (?:WARNING|ERROR): errors were encountered during the build"
    r"|==> (?:Initcpio i|I)mage generation (?:successful|FAILED))"
)
_APT_INITRAMFS = r"^update-initramfs: (?:failed for|Generating) /boot/[\w.+-]+"


class Unfinished(NamedTuple):
    name: str
    state: str


class PacmanEvent(NamedTuple):
    age: float
    what: str


class PackageState(NamedTuple):
    """`lock_age` is that of pacman's lock file, where there is one. `lists_age` is None if they were never fetched."""

    manager: str
    upgrade: str
    holder: Application | None = None
    holder_age: float = 0
    lock: str = ""
    lock_age: float | None = None
    lock_outlived_boot: bool = False
    unfinished: tuple[Unfinished, ...] = ()
    dpkg_interrupted: bool = False
    lists_age: float | None = 0
    log: tuple[PacmanEvent, ...] = ()
    log_path: str = ""
    has_mirror: bool = True
    initramfs_failed: bool = False

    def last_logged(self, *beginnings: str) -> int:
        """Its place in `log`, or -1."""
        return max((index for index, each in enumerate(self.log) if each.what.startswith(beginnings)), default=-1)

    @property
    def transaction_unfinished(self) -> bool:
        began = self.last_logged("transaction started")
        return began >= 0 and self.log[self.last_logged("transaction ")].what != "transaction completed"

    @property
    def cut_short(self) -> list[str]:
        """What pacman's last transaction had put in place."""
        since = self.log[self.last_logged("transaction started") :]
        return [each.what.split()[1] for each in since if each.what.startswith(("upgraded", "installed"))]


class PacmanPending(NamedTuple):
    """The packages that the lists on disk have a newer version of, apart from those that the person holds back."""

    names: list[str]
    held: list[str]


def _unfinished(status: str) -> list[Unfinished]:
    found = re.finditer(rf"(?m)\nStatus: \S+ \S+ ({_UNFINISHED})$", status)  # with ^ it is ten times as slow
    heads = ((status[status.rfind("Package: ", 0, each.start()) :][:200], each[1]) for each in found)
    return [Unfinished(head.split()[1], state) for head, state in heads if head.startswith("Package: ")]


def _keep_unfinished(status: str, hide: Hide) -> str:
    return "".join(f"Package: {name}\nStatus: install ok {state}\n\n" for name, state in _unfinished(status))


def _held_by(state: PackageState, processes: Processes, pids: list[int]) -> PackageState:
    pid = next((pid for pid in pids if pid in processes.table), None)
    return state if pid is None else state._replace(holder=processes.application_of(pid), holder_age=processes.age(pid))


def _dpkg(machine: Machine, apt: Apt, processes: Processes) -> PackageState:
    """Its lock files always exist. Only /proc/locks says whether one is held."""
    inodes = {file.inode: path for path in _DPKG_LOCKS if (file := machine.stat(path))}
    locks = [
        (int(pid), inodes[int(inode)])
        for pid, inode in kernel.rows(machine, "/proc/locks", _LOCK)
        if int(inode) in inodes
    ]
    builds = re.findall(
        _APT_INITRAMFS, machine.tail("/var/log/apt/term.log", LOG_TAIL, matches(_APT_INITRAMFS)) or "", re.M
    )
    days = apt.lists_age()
    state = PackageState(
        apt.name,
        apt.upgrade,
        lock=locks[0][1] if locks else "",
        unfinished=tuple(_unfinished(machine.read("/var/lib/dpkg/status", _keep_unfinished) or "")),
        dpkg_interrupted=bool(machine.glob("/var/lib/dpkg/updates", "[0-9]*")),
        lists_age=None if days is None else days * DAY,
        initramfs_failed=bool(builds) and "failed" in builds[-1],
    )
    return _held_by(state, processes, [pid for pid, _path in locks])


def _pacman_log(machine: Machine, path: str) -> tuple[PacmanEvent, ...]:
    """Oldest first. Before pacman 5.2 a time had no zone, and such lines are too old to matter."""
    events = []
    for time, what in re.findall(_PACMAN_LOG, machine.tail(path, LOG_TAIL, matches(_PACMAN_LOG)) or "", re.MULTILINE):
        if re.fullmatch(r"\d{4}-[01]\d-[0-3]\dT[0-2]\d:[0-5]\d:[0-5]\d[+-]\d{4}", time):
            events.append(PacmanEvent(max(machine.now - datetime.fromisoformat(time).timestamp(), 0), what))
    return tuple(events)


def _pacman(machine: Machine, pacman: Pacman, processes: Processes) -> PackageState:
    path, log = f"{pacman.database}/db.lck", _pacman_log(machine, pacman.log)
    lock, days = machine.stat(path), pacman.lists_age()
    # A list's own time is the mirror's, so the log knows better when it was last fetched.
    synced = [each.age for each in log if each.what.startswith("synchronizing")]
    mirrors = machine.read("/etc/pacman.d/mirrorlist", matches(r"^[ \t]*Server[ \t]*="))
    builds = [each.what for each in log if each.what.startswith("==>")]
    state = PackageState(
        pacman.name,
        pacman.upgrade,
        lock=path if lock else "",
        lock_age=max(machine.now - lock.modified, 0) if lock else None,
        lock_outlived_boot=bool(lock and machine.now - lock.modified > processes.uptime),
        lists_age=None if days is None else min([days * DAY, *synced]),
        log=log,
        log_path=pacman.log,
        has_mirror=mirrors is None or bool(re.search(r"(?m)^[ \t]*Server[ \t]*=", mirrors)),
        initramfs_failed=bool(builds) and "successful" not in builds[-1],
    )
    # One that began after the lock was made is waiting for it, or has just been refused.
    users = [
        each.pid for each in processes.named(*_PACMAN_USERS) if processes.age(each.pid) + 2 >= (state.lock_age or 0)
    ]
    return _held_by(state, processes, users) if lock else state


@source(_("the package manager"), tool="package_history")
def package_state(machine: Machine, processes: Processes) -> PackageState:
    database = system_database(machine)
    if isinstance(database, Pacman):
        return _pacman(machine, database, processes)
    if isinstance(database, Apt):
        return _dpkg(machine, database, processes)
    running = [each.pid for each in processes.named("dnf", "dnf5", "dnf-3", "dnf-automatic")]
    return _held_by(PackageState(database.name, database.upgrade), processes, running)


@source(_("pacman's pending updates"), tool="package_check")
def pacman_pending(machine: Machine, state: PackageState) -> PacmanPending:
    if state.manager != "pacman" or state.lists_age is None:
        return PacmanPending([], [])
    lines = machine.run("pacman", "-Qu", "--color=never").stdout.splitlines()
    held = {line.split()[0]: "[ignored]" in line for line in lines if " -> " in line}
    return PacmanPending([name for name in held if not held[name]], [name for name in held if held[name]])
