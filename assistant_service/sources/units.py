"""systemd's units, of the system's manager and of the person's."""

import re
from collections.abc import Mapping
from functools import partial
from math import inf
from posixpath import basename
from typing import Any, NamedTuple

from assistant_service.core import unit_names
from assistant_service.core.errors import AssistantError
from assistant_service.core.i18n import Detail, _
from assistant_service.core.parallel import in_parallel
from assistant_service.machine.machine import PATIENCE, Hide, Machine
from assistant_service.sources import journal
from assistant_service.sources.journal import Entry, JournalAccess
from assistant_service.sources.processes import Processes, units_of
from assistant_service.sources.source import Unavailable, source

SCOPES = ("system", "user")
SETTLED_SECONDS = 900
LATE_CRASH_SECONDS = 10  # by which a unit may outlive the rhythm of its crashes, and still be in a loop
_TYPES = "--type=service,socket,target,mount,automount,swap,timer,path,scope"
_DETAILS = "Id,ActiveState,SubState,Result,ExecMainStatus,NRestarts,ExecStart,ExecMainStartTimestampMonotonic,Transient"
_AT_EACH_LOGIN = r"(?:[\w-]*getty|user)@"
_MOST_DETAILED = 200
_MOST_LOGS = 8
_LOG_LINES = 60
# What a recording keeps of a unit's own words.
# As in "port 80", "0.0.0.0:80" and Python's "('::1', 80)", and not as in the time 12:53:01.
PORT = r"(?:[Pp]ort[ =:] ?|', |(?<![ T\[:]\d\d)(?<!^\d\d):)(\d{2,5})\b"
SIGNS = (
    rf"(?:{PORT}.{{0,80}}?)?(?:[Aa]ddress (?:already )?in use|EADDRINUSE)(?:.{{0,80}}?{PORT})?"
    r"|error while loading shared libraries: [^\s:]+|No space left on device|Permission denied|Read-only file system"
)


class Unit(NamedTuple):
    load: str = "not-found"
    active: str = "inactive"
    sub: str = "dead"


class Units(NamedTuple):
    """The loaded units of each manager that answers."""

    of: Mapping[str, Mapping[str, Unit]]

    def get(self, scope: str, name: str) -> Unit:
        if scope not in self.of:
            raise _no_manager(scope)
        return self.of[scope].get(name, Unit())

    def is_up(self, scope: str, *names: str) -> bool:
        return any(self.get(scope, name).active in ("active", "activating", "reloading") for name in names)


class Service(NamedTuple):
    """A unit that has failed or been restarted. `ran` is the seconds since its program was last started."""

    scope: str
    name: str
    active: str
    sub: str
    result: str
    status: str
    restarts: int
    program: str
    program_mode: int | None
    ran: float
    transient: bool
    numbers: tuple[int, ...]

    @property
    def label(self) -> Detail | str:
        return unit_label(self.name)


class Troubled(NamedTuple):
    scopes: tuple[str, ...]
    services: list[Service]


class UnitLogs(NamedTuple):
    """The last entries of each troubled unit whose log can be read, newest first, by scope and name."""

    of: Mapping[tuple[str, str], list[Entry]]


class UnitFile(NamedTuple):
    """`wanted_by` holds the units that its links make start it. `triggered` marks one that a socket or timer starts."""

    scope: str
    name: str
    path: str
    masked_by: str
    wanted_by: tuple[str, ...]
    installable: bool
    triggered: bool


class UnitFiles(NamedTuple):
    files: Mapping[tuple[str, str], UnitFile]

    def masked(self, scope: str, *names: str) -> list[str]:
        return [name for name in names if (file := self.files.get((scope, name))) and file.masked_by]


def unit_label(name: str) -> Detail | str:
    """The unit of a mount in the home folder spells its path."""
    return Detail(name, "files", "mount") if re.fullmatch(r"(?:var-)?home-[^-]+-.*mount", name) else name


def app_name(unit: str) -> str:
    """`app-gnome-firefox-1234.scope` is firefox: see systemd.io/DESKTOP_ENVIRONMENTS."""
    stem = unit.rpartition(".")[0] or unit
    if stem.startswith("app-"):
        stem = re.sub(r"^app-(?:(?:gnome|flatpak|kde|Hyprland|uwsm|niri)-)?|(?:@.*|-\d+)$", "", stem)
    return unit_names.unescape(stem)


def _no_manager(scope: str) -> Unavailable:
    if scope == "user":
        return Unavailable(_("Your own manager of systemd does not answer."))
    return Unavailable(_("The system's manager of systemd does not answer."))


def manager_environment(machine: Machine) -> dict[str, str]:
    """cron and `su` leave the variable out, though the manager is there."""
    return {"XDG_RUNTIME_DIR": machine.folders.runtime}


def _without_arguments(text: str, hide: Hide) -> str:
    return re.sub(r"(?m)^(ExecStart=\{ path=\S+ ;).*", r"\1", text)


def show(machine: Machine, *arguments: str, properties: str, name: str = "") -> list[dict[str, str]] | None:
    """One mapping for each unit that matches, or None if the manager cannot be asked. Raises if it is late."""
    argv = ("systemctl", "show", "--no-pager", f"--property={properties}", *arguments)
    done = (
        machine.run(*argv, env=manager_environment(machine), keep=_without_arguments, key=name)
        if machine.program("systemctl")
        else None
    )
    if done is None or done.status:
        return None
    blocks = [dict(re.findall(r"^(\w+)=(.*)", block, re.MULTILINE)[::-1]) for block in done.stdout.split("\n\n")]
    return [block for block in blocks if block]


def _without_descriptions(rows: list[Any], hide: Hide) -> list[Any]:
    """A transient unit's description is its command line. The rest of those that are at rest say nothing."""
    return [
        {key: row[key] for key in ("unit", *Unit._fields)}
        for row in rows
        if row["active"] != "inactive" or row["load"] == "masked"
    ]


def _listed(machine: Machine, scope: str) -> dict[str, Unit] | None:
    argv = ("systemctl", f"--{scope}", "list-units", "--all", _TYPES, "--output=json")
    try:
        rows = machine.json(*argv, keep=_without_descriptions, env=manager_environment(machine))
    except AssistantError:  # one manager that hangs must not hide the other
        return None
    if not isinstance(rows, list):
        return None
    return {row["unit"]: Unit(row["load"], row["active"], row["sub"]) for row in rows}


@source(_("systemd's units"), tool="system_services")
def units(machine: Machine) -> Units:
    jobs = {scope: partial(_listed, machine, scope) for scope in SCOPES if machine.program("systemctl")}
    found = {scope: listed for scope, listed in in_parallel(jobs, PATIENCE + 1).items() if listed is not None}
    if not found:
        raise Unavailable(_("Services are unavailable: systemd does not answer."))
    return Units(found)


def _service(machine: Machine, scope: str, unit: Mapping[str, str], now: float) -> Service:
    command = re.match(r"\{ path=(\S+) ;(?: argv\[\]=(.*?) ; ignore_errors)?", unit.get("ExecStart", ""))
    program, status = command[1] if command else "", unit.get("ExecMainStatus", "0")
    file = machine.stat(program) if status == "203" and program.startswith("/") else None
    return Service(
        *(scope, unit["Id"], unit.get("ActiveState", ""), unit.get("SubState", ""), unit.get("Result", ""), status),
        restarts=int(unit.get("NRestarts") or 0),
        program=machine.tilde(program),
        program_mode=file.mode if file else None,
        ran=max(now - int(unit.get("ExecMainStartTimestampMonotonic") or 0) / 1e6, 0),
        transient=unit.get("Transient") == "yes",
        numbers=tuple(map(int, re.findall(r"(?<![\w.])\d{2,5}\b(?!\.)", command[2] or ""))) if command else (),
    )


def _details(machine: Machine, scope: str, listed: Mapping[str, Unit], settled: set[str]) -> list[Service]:
    failed = [name for name, each in listed.items() if each.active == "failed" or each.sub.startswith("auto-restart")]
    # Between two crashes a unit looks healthy, and only NRestarts tells.
    young = [
        name
        for name, each in listed.items()
        if name.endswith(".service")
        and each.active != "inactive"
        and each.sub != "exited"
        and name not in settled
        and not re.match(_AT_EACH_LOGIN, name)
    ]
    if not (names := list(dict.fromkeys(failed + young))[:_MOST_DETAILED]):
        return []
    now = machine.monotonic(f"{scope} units")  # first, or a slow answer would pass for a long run
    shown = show(machine, f"--{scope}", "--", *names, properties=_DETAILS, name=f"troubled {scope} units")
    if shown is None:
        raise _no_manager(scope)
    services = [_service(machine, scope, each, now) for each in shown if "Id" in each]
    return [
        each for each in services if each.active == "failed" or each.restarts or each.sub.startswith("auto-restart")
    ]


@source(_("failed and restarted units"), tool="system_services")
def troubled(machine: Machine, listed: Units, processes: Processes) -> Troubled:
    """systemctl takes milliseconds for each unit, so one whose process has long been running is not asked about.

    Soon after a boot, long is well beyond what all its earlier runs can have been together.
    """
    managers = {
        each.pid: min(SETTLED_SECONDS, processes.age(each.pid) / 2 + LATE_CRASH_SECONDS)
        for each in processes.named("systemd")
    }
    old = [pid for pid, each in processes.table.items() if processes.age(pid) > managers.get(each.parent, inf)]
    young = [pid for pid, each in processes.table.items() if each.parent in managers and pid not in old]
    settled = {*units_of(machine.sample("old"), old).values()} - {*units_of(machine.sample("young"), young).values()}
    jobs = {scope: partial(_details, machine, scope, each, settled) for scope, each in listed.of.items()}
    found = in_parallel(jobs, PATIENCE + 1)
    return Troubled(tuple(found), [each for services in found.values() for each in services])


@source(_("the logs of failed units"), tool="system_logs")
def unit_logs(machine: Machine, access: JournalAccess, found: Troubled) -> UnitLogs:
    def log_of(each: Service) -> list[Entry]:
        selection = (f"--{'user-' * (each.scope == 'user')}unit={each.name}", "--boot=0")
        fields = ("MESSAGE", "MESSAGE_ID", "_COMM", "EXIT_CODE", "EXIT_STATUS", "UNIT_RESULT")
        return journal.read(
            machine, access, f"{each.scope} {each.name}", selection, fields, known=SIGNS, limit=_LOG_LINES
        )

    readable = [each for each in found.services if each.scope == "user" or access.system]
    readable = sorted(readable, key=lambda each: (each.transient, each.ran))[:_MOST_LOGS]
    return UnitLogs(in_parallel({(each.scope, each.name): partial(log_of, each) for each in readable}, PATIENCE + 1))


def _unit_folders(machine: Machine, scope: str) -> list[str]:
    """The first has the last word: see "Unit File Load Path" in systemd.unit(5)."""
    shared = [f"{base}/systemd/{scope}" for base in ("/etc", "/run", "/usr/local/lib", "/usr/lib")]
    own = (machine.folders.config, machine.folders.runtime, machine.folders.data)
    return [*(f"{base}/systemd/user" for base in own), *shared] if scope == "user" else shared


def _unit_files(machine: Machine, scope: str) -> dict[tuple[str, str], UnitFile]:
    paths: dict[str, list[str]] = {}
    wanted: dict[str, list[str]] = {}
    for folder in _unit_folders(machine, scope):
        for path in machine.glob(folder):
            if path.endswith((".wants", ".requires")):
                for link in machine.glob(path):
                    wanted.setdefault(basename(link), []).append(basename(path).rpartition(".")[0])
            else:
                paths.setdefault(basename(path), []).append(path)
    files = {}
    for name, found in paths.items():
        stem, _dot, kind = name.rpartition(".")
        # What a distribution masks under /usr is no choice of the person's, and what it enables needs none.
        masked = not found[0].startswith("/usr/") and machine.link(found[0]) == "/dev/null"
        if masked or kind in ("service", "socket"):
            triggered = any(f"{stem}.{each}" in wanted for each in ("socket", "timer", "path"))
            where = machine.tilde(found[0]) if masked else ""
            files[scope, name] = UnitFile(
                scope, name, found[-1 if masked else 0], where, tuple(wanted.get(name, ())), False, triggered
            )
    return files


def _keep_install(text: str, hide: Hide) -> str:
    return "".join(f"{key}=x\n" for key in re.findall(r"(?m)^[ \t]*(WantedBy|RequiredBy|BusName)[ \t]*=", text))


@source(_("the unit files"), tool="system_services")
def unit_files(machine: Machine) -> UnitFiles:
    """From the folders, since `systemctl list-unit-files` takes as long as all else that a diagnosis reads."""
    files = {key: file for scope in SCOPES for key, file in _unit_files(machine, scope).items()}
    for key, file in files.items():
        if file.name.endswith(".service") and not (
            file.wanted_by or file.triggered or file.masked_by or "@" in file.name
        ):
            keys = _keep_install(machine.read(file.path, _keep_install) or "", str)
            alias = "By=" in keys and basename(machine.link(file.path) or file.name) != file.name
            files[key] = file._replace(installable="By=" in keys and not alias, triggered="BusName" in keys)
    return UnitFiles(files)
