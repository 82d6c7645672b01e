"""Units that fail, loop or never start."""

import re
import signal
import stat
from collections.abc import Iterator
from contextlib import suppress

from assistant_service.causes import thresholds
from assistant_service.causes.cause import Certainty, Finding, Fix, Level, Proof, address, ago, cause, fix, log_line
from assistant_service.causes.process_fixes import ending
from assistant_service.causes.taken_ports import TakenPorts
from assistant_service.causes.unit_fixes import starting
from assistant_service.core.i18n import Detail, Message, _, ngettext
from assistant_service.questions.complaint import Complaint
from assistant_service.questions.naming import names_unit
from assistant_service.sources.journal import Entry
from assistant_service.sources.network import Listener
from assistant_service.sources.source import Unavailable
from assistant_service.sources.space_users import path_label
from assistant_service.sources.units import (
    LATE_CRASH_SECONDS,
    PORT,
    SCOPES,
    SETTLED_SECONDS,
    Service,
    Troubled,
    UnitFiles,
    UnitLogs,
    Units,
    app_name,
)

_RESULTS = {
    "timeout": _("it timed out"),
    "watchdog": _("it stopped answering its watchdog"),
    "start-limit-hit": _("it was started too often in a short time"),
    "oom-kill": _("it was killed for lack of memory"),
    "resources": _("something that it needs is missing"),
    "protocol": _("it never reported that it was ready"),
}
# See "Process Exit Codes" in systemd.exec(5).
_STATUSES = {
    "127": _("a command was not found"),
    "200": _("its working directory is missing"),
    "203": _("its program is missing or not executable"),
    "217": _("its user does not exist"),
    "226": _("its sandbox could not be set up"),
}
_RESTART_SCHEDULED = "5eb03494b6584870a536b337290809b3"
_IN_USE = r"[Aa]ddress (?:already )?in use|EADDRINUSE"
_JUST_STARTED_SECONDS = 120
_AFTER_A_FAILURE = ("unit_restart", "unit_reset")


def failure_reason(result: str, status: str) -> Message:
    if result in ("signal", "core-dump"):
        with suppress(ValueError):
            return _("it was ended by {signal}", signal=signal.Signals(int(status)).name)
        return _("it was ended by a signal")
    if result == "exit-code" and status == "0":
        return _("one of its commands failed")
    if result == "exit-code" and status in _STATUSES:
        return _("it exited with status {status} ({meaning})", status=status, meaning=_STATUSES[status])
    if result == "exit-code":
        return _("it exited with status {status}", status=status)
    return _RESULTS.get(result) or _("systemd gives the result {result}", result=result or "unknown")


def _log(logs: UnitLogs | None, service: Service) -> list[Entry]:
    return logs.of.get((service.scope, service.name), []) if logs else []


def reason_of(service: Service, logs: UnitLogs | None) -> Message:
    """Each start resets Result to success, so between two crashes only the log knows how the last one ended."""
    log = _log(logs, service)
    result = next(
        (each.fields["UNIT_RESULT"] for each in log if each.fields.get("UNIT_RESULT") not in (None, "start-limit-hit")),
        "",
    )
    if service.result in ("success", "start-limit-hit") and result:
        return failure_reason(
            result, next((each.fields["EXIT_STATUS"] for each in log if "EXIT_STATUS" in each.fields), "0")
        )
    if service.result == "success":
        return _("it ends, and systemd starts it again")
    return failure_reason(service.result, service.status)


def is_looping(service: Service, logs: UnitLogs | None) -> bool:
    waiting = service.sub.startswith("auto-restart")
    if service.active == "failed":
        return service.result == "start-limit-hit" or bool(thresholds.RESTARTS.level(service.restarts))
    if waiting and service.result != "success":
        return True
    if not thresholds.RESTARTS.level(service.restarts) or re.match(r"[\w-]*getty@", service.name):
        return False
    log = _log(logs, service)
    restarts = [each.age for each in log if each.id == _RESTART_SCHEDULED]
    if len(restarts) < 2:
        return service.ran < _JUST_STARTED_SECONDS
    period = (restarts[-1] - restarts[0]) / (len(restarts) - 1)
    # One that ends well at long intervals is a poller, and one that has outlived its rhythm has recovered.
    polls = period >= 30 and not any("UNIT_RESULT" in each.fields for each in log)
    return not polls and min(service.ran, restarts[0]) < min(3 * period + LATE_CRASH_SECONDS, SETTLED_SECONDS)


def _command(service: Service, program: str) -> str:
    return f"{program} --user" if service.scope == "user" else program


def _evidence(service: Service, logs: UnitLogs | None) -> list[tuple[str, object]]:
    state: object = f"{service.active} ({service.sub})"
    if service.restarts:
        state = ngettext(
            "{state}, restarted {count} time", "{state}, restarted {count} times", service.restarts, state=state
        )
    evidence: list[tuple[str, object]] = [("systemctl show", state)]
    own = (each for each in _log(logs, service) if each.text and not each.id and each.fields.get("_COMM") != "systemd")
    if last := next(own, None):
        evidence.append(("journal", _("its last words, {when}: {line}", when=ago(last.age), line=log_line(last.text))))
    return evidence


def _fixes(service: Service, *tools: str) -> list[Fix]:
    """A mount, a scope and the like can only have their failure cleared."""
    usable = [each for each in tools if service.name.endswith(".service") or each == "unit_reset"]
    return [fix(each, unit=service.label, scope=service.scope) for each in usable]


def _finding(
    service: Service, logs: UnitLogs | None, text: Message, tools: tuple[str, ...], step: Message | None = None
) -> Finding:
    step = step or _(
        "Read its log: {journalctl} -e --unit={unit:sh}", journalctl=_command(service, "journalctl"), unit=service.label
    )
    # What a launcher or systemd-run made for one start stays failed long after it has ceased to matter.
    one_off = service.transient and service.active == "failed"
    about = (service.name, app_name(service.name))
    certainty = Certainty.POSSIBLE if one_off else Certainty.CERTAIN
    fixes = _fixes(service, *(["unit_reset"] if one_off else tools))
    return Finding(Level.WARNING, text, step, _evidence(service, logs), certainty, about, fixes=fixes)


def _unit(service: Service) -> Message:
    if service.scope == "user":
        return _("The user unit {unit}", unit=service.label)
    return _("The system unit {unit}", unit=service.label)


def _cannot_execute(service: Service) -> bool:
    return service.status == "203" and bool(service.program) and service.result != "success"


def _require_both(found: Troubled) -> None:
    if "system" not in found.scopes:
        raise Unavailable(_("The system's manager of systemd does not answer."))
    if "user" not in found.scopes:
        raise Unavailable(_("Your own manager of systemd does not answer."))


@cause(
    "unit-exec-missing",
    "services",
    _("a service whose program is missing"),
    _("ExecMainStatus is 203, and the path in ExecStart is absent or cannot be executed."),
    _("Correct the path, or disable the leftover unit."),
    victim=True,
    when_named=True,
    proof=Proof.LAB,
)
def exec_missing(found: Troubled, logs: UnitLogs | None) -> Iterator[Finding]:
    for each in filter(_cannot_execute, found.services):
        mode, program, systemctl = each.program_mode, path_label(each.program), _command(each, "systemctl")
        step = _(
            "Correct ExecStart, or disable the unit if the program is gone for good: {systemctl} edit --full {unit:sh}",
            systemctl=systemctl,
            unit=each.label,
        )
        if mode is None:
            why = _("its program {program} does not exist", program=program)
        elif not (stat.S_ISREG(mode) and mode & 0o111):
            why, step = (
                _("its program {program} is not executable", program=program),
                _("Make it so: chmod +x {program:sh}", program=program),
            )
        else:
            why = _("its program {program} cannot be run, as when the #! line is missing or wrong", program=program)
            step = _(
                "Check its first line, and that it is not on a noexec mount: head -n 1 {program:sh}", program=program
            )
        text = _("{unit} has failed with status 203: {why}.", unit=_unit(each), why=why)
        yield _finding(each, logs, text, ("unit_disable", "unit_reset") if mode is None else (), step)
    _require_both(found)


@cause(
    "unit-crash-loop",
    "services",
    _("a service in a crash loop"),
    _(
        "NRestarts is 3 or more and it has just started again, it waits to restart after a "
        "failure, or it hit its limit."
    ),
    _("Read the first failure in its log, and stop it until that is mended."),
    fits=("services", "crashes"),
    victim=True,
    when_named=True,
    proof=Proof.LAB,
)
def crash_loop(found: Troubled, logs: UnitLogs | None) -> Iterator[Finding]:
    for each in found.services:
        if is_looping(each, logs) and not _cannot_execute(each):
            text = _("{unit} keeps failing: {reason}.", unit=_unit(each), reason=reason_of(each, logs))
            if each.active == "failed":
                text = _(
                    "{unit} kept failing until systemd gave up: {reason}.",
                    unit=_unit(each),
                    reason=reason_of(each, logs),
                )
            yield _finding(
                each, logs, text, _AFTER_A_FAILURE if each.active == "failed" else ("unit_stop", "unit_restart")
            )
    _require_both(found)


@cause(
    "unit-failed",
    "services",
    _("a failed service"),
    _("Its ActiveState is failed, in the system's manager or in yours."),
    _("Read its log, mend what it says, and restart it."),
    victim=True,
    when_named=True,
    proof=Proof.LAB,
)
def unit_failed(found: Troubled, logs: UnitLogs | None) -> Iterator[Finding]:
    for each in found.services:
        if each.active == "failed" and not is_looping(each, logs) and not _cannot_execute(each):
            text = _("{unit} has failed: {reason}.", unit=_unit(each), reason=reason_of(each, logs))
            yield _finding(each, logs, text, _AFTER_A_FAILURE)
    _require_both(found)


def _port(listener: Listener) -> Detail:
    return Detail(str(listener.port), "network", "port")


def _holder(listener: Listener) -> Message | str:
    if listener.holder and listener.unit:
        return _(
            "{name} (PID {pid}, in {unit})", name=listener.holder.label, pid=listener.holder.pids[0], unit=listener.unit
        )
    if listener.holder:
        return _("{name} (PID {pid})", name=listener.holder.label, pid=listener.holder.pids[0])
    return listener.unit or _("a program of another user's")


def _freeing(listener: Listener, restart: str = "") -> list[Fix]:
    """A holder that is hidden is another user's, and can be stopped only as a service of the system."""
    if listener.holder:
        return ending(listener.holder, restart=restart)
    return [fix("unit_stop", unit=listener.unit, scope="system")] if listener.unit.endswith(".service") else []


@cause(
    "port-in-use",
    "services",
    _("a port that is already taken"),
    _(
        "A failed unit's log says that the address is in use, or the complaint names a port, and a "
        "program listens on it."
    ),
    _("Stop the program that holds it, or use another port."),
    fits=("port", "services"),
    explains=("unit-failed", "unit-crash-loop"),
    victim=True,
    when_named=True,
    proof=Proof.LAB,
)
def port_in_use(
    in_use: TakenPorts, complaint: Complaint, found: Troubled | None, logs: UnitLogs | None
) -> Iterator[Finding]:
    listeners = in_use.listeners
    step, told = _("Stop the program that holds it, or give one of the two another port."), set()
    for each in found.services if found else ():
        log = _log(logs, each)[:20]
        line = next((one for one in log if re.search(_IN_USE, one.text)), None)
        if line is None or not (each.active == "failed" or is_looping(each, logs)):
            continue
        ports = [
            *map(int, re.findall(PORT, " ".join(one.text for one in (line, *log)))),
            *each.numbers,
        ]
        taken = next(
            (
                one
                for port in (*ports, *complaint.ports)
                for one in listeners
                if one.port == port and one.unit != each.name
            ),
            None,
        )
        evidence: list[tuple[str, object]] = [
            ("journal", _("{when}: {line}", when=ago(line.age), line=log_line(line.text)))
        ]
        about = (each.name, app_name(each.name))
        if taken:
            told.add(taken.port)
            text = _(
                "{unit} cannot start because {holder} holds port {port}.",
                unit=_unit(each),
                holder=_holder(taken),
                port=_port(taken),
            )
            again = each.name if each.scope == "user" else ""
            yield Finding(Level.WARNING, text, step, evidence, about=about, fixes=_freeing(taken, again))
        else:
            text = _("{unit} failed because its port was taken.", unit=_unit(each))
            yield Finding(
                Level.WARNING,
                text,
                _("See who listens now, then start it again: horneroctl system network"),
                evidence,
                Certainty.LIKELY,
                about,
                fixes=_fixes(each, "unit_restart"),
            )
    for taken in {
        each.port: each for each in listeners if each.port in complaint.ports and each.port not in told
    }.values():
        text = _("Port {port} is held by {holder}.", port=_port(taken), holder=_holder(taken))
        evidence = [(f"/proc/net/{taken.protocol}", _("listening on {address}", address=address(taken.address)))]
        yield Finding(Level.NOTICE, text, step, evidence, only_when_asked=True, fits=("port",), fixes=_freeing(taken))


@cause(
    "unit-masked",
    "services",
    _("a masked service"),
    _("The unit that the complaint names is a link to /dev/null."),
    _("Unmask it, and start it."),
    victim=True,
    when_named=True,
    on_request=True,
    proof=Proof.LAB,
)
def unit_masked(files: UnitFiles, complaint: Complaint) -> Iterator[Finding]:
    masked = [each for each in files.files.values() if each.masked_by]
    named = [each for each in masked if names_unit(complaint, each.name)]
    any_of_them = not complaint.text or {"masked", "enmascarado", "enmascarada"} & set(complaint.words)
    for each in named or (masked if any_of_them else ()):
        systemctl = "systemctl --user" if each.scope == "user" else "sudo systemctl"
        text = _("{unit} is masked, so nothing can start it.", unit=each.name)
        step = _("Unmask it, then start it: {systemctl} unmask {unit:sh}", systemctl=systemctl, unit=each.name)
        evidence = [("unit files", _("{path} is a link to /dev/null", path=path_label(each.masked_by)))]
        certainty = Certainty.CERTAIN if named else Certainty.POSSIBLE
        fixes = starting(each.scope, each.name, masked=True)
        yield Finding(Level.NOTICE, text, step, evidence, certainty, (each.name,), only_when_asked=True, fixes=fixes)


@cause(
    "unit-not-enabled",
    "services",
    _("a service that is not enabled"),
    _("Nothing wants or triggers the unit that the complaint names, or only a target that never became active."),
    _("Enable it."),
    victim=True,
    when_named=True,
    on_request=True,
    proof=Proof.LAB,
)
def not_enabled(files: UnitFiles, units: Units, complaint: Complaint) -> Iterator[Finding]:
    named = [each for each in files.files.values() if each.scope in units.of and names_unit(complaint, each.name)]
    # A program often ships a unit for each manager, of which one is enough.
    if any(each.wanted_by and each.wanted_by != ("graphical-session.target",) for each in named):
        return
    for each in sorted(named, key=lambda one: SCOPES.index(one.scope)):
        state, about = units.get(each.scope, each.name), (each.name,)
        evidence: list[tuple[str, object]] = [("systemctl", f"{state.active} ({state.sub})")]
        if each.installable and not each.triggered and state.active != "failed":
            systemctl = "systemctl --user" if each.scope == "user" else "sudo systemctl"
            text = _("{unit} is not enabled, so it runs only when it is started by hand.", unit=each.name)
            step = _("Enable it: {systemctl} enable --now {unit:sh}", systemctl=systemctl, unit=each.name)
            evidence.append(("unit files", _("no target wants it")))
            certainty = Certainty.LIKELY if state.active == "inactive" else Certainty.POSSIBLE
            yield Finding(
                Level.NOTICE,
                text,
                step,
                evidence,
                certainty,
                about,
                only_when_asked=True,
                fits=("services",),
                fixes=starting(each.scope, each.name),
            )
        elif each.wanted_by and state.active == "inactive" and not units.is_up(each.scope, "graphical-session.target"):
            text = _("{unit} waits for graphical-session.target, which this desktop never starts.", unit=each.name)
            step = _(
                "Start the compositor through uwsm or its own target, or start the unit from the compositor's settings."
            )
            yield Finding(Level.NOTICE, text, step, evidence, Certainty.LIKELY, about, only_when_asked=True)
