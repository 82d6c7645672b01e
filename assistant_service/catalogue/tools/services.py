"""Units that have failed, and why. Descriptions are left out: a transient unit's is its command line."""

import json
import shlex
import signal
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from assistant_service.catalogue.display import counted
from assistant_service.catalogue.report import Finding, Level, report, unavailable
from assistant_service.catalogue.sources import systemd
from assistant_service.catalogue.together import together
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Json, Outcome

_SHOWN = 20
_RESULTS = {
    "timeout": "it timed out",
    "watchdog": "it stopped answering its watchdog",
    "start-limit-hit": "it was started too often in a short time",
    "oom-kill": "it was killed for lack of memory",
    "resources": "something that it needs is missing",
    "protocol": "it never reported that it was ready",
}
_STATUSES = {
    "127": "a command was not found",
    "200": "its working directory is missing",
    "203": "its program is missing or not executable",
    "217": "its user does not exist",
    "226": "its sandbox could not be set up",
}


def failure_reason(unit: Mapping[str, str]) -> str:
    result, status = unit.get("Result", ""), unit.get("ExecMainStatus", "0")
    if result in ("signal", "core-dump"):
        with suppress(ValueError):
            return f"it was ended by {signal.Signals(int(status)).name}"
        return "it was ended by a signal"
    if result == "exit-code":
        meaning = f" ({_STATUSES[status]})" if status in _STATUSES else ""
        return "one of its commands failed" if status == "0" else f"it exited with status {status}{meaning}"
    return _RESULTS.get(result, f"systemd gives the result {result or 'unknown'}")


def _troubled(context: Context, scope: str) -> list[Json] | None:
    listing = context.output("systemctl", f"--{scope}", "list-units", "--state=failed,auto-restart", "--output=json")
    try:
        names = [each["unit"] for each in json.loads(listing or "")]
    except ValueError:
        return None
    if not names:
        return []
    units = systemd.show(context, f"--{scope}", "--", *names, properties="Id,Result,ExecMainStatus,SubState")
    return [
        {
            "unit": systemd.unit_name(unit["Id"]),
            "restarting": unit.get("SubState") == "auto-restart",
            "reason": failure_reason(unit),
        }
        for unit in units or [{"Id": name} for name in names]
        if not (unit.get("SubState") == "auto-restart" and unit.get("Result") == "success")
    ]


def _finding(scope: str, unit: Json) -> Finding:
    what = (
        f"The {scope} unit {unit['unit']} {'keeps failing' if unit['restarting'] else 'has failed'}: {unit['reason']}."
    )
    command = shlex.join(["journalctl", *(["--user"] if scope == "user" else []), "-e", f"--unit={unit['unit']}"])
    return Finding(Level.WARNING, what, f"Read its log: {command}")


def explain_services(context: Context) -> Outcome:
    scopes = ("system", "user")
    answers = together({scope: partial(_troubled, context, scope) for scope in scopes}, 8)
    found = {scope: answers.get(scope) for scope in scopes}
    told = [
        f"{scope} units unavailable" if units is None else counted(len(units), f"failed {scope} unit")
        for scope, units in found.items()
    ]
    result: Json = {f"{scope}FailedCount": None if units is None else len(units) for scope, units in found.items()}
    if all(units is None for units in found.values()):
        return unavailable("Services are unavailable: systemd does not answer.", result=result | found)
    return report(
        f"Services: {', '.join(told)}.",
        [f"No {scope} manager of systemd answers." for scope, units in found.items() if units is None],
        findings=[_finding(scope, unit) for scope, units in found.items() for unit in (units or [])[:_SHOWN]],
        result=result | {scope: units and units[:_SHOWN] for scope, units in found.items()},
    )


SYSTEM_SERVICES = Tool(
    "system_services",
    ("system", "services"),
    "Failed system and user services, and why each failed.",
    "diagnostics",
    explain_services,
    fast=True,
    vocabulary=Vocabulary(
        sure="""systemd, systemctl, failed unit|service|daemon, unit|service failed, failed to start,
        dependency failed, failed with result, start request repeated, start limit, main|control process exited,
        crash|restart loop, crashlooping, user unit|service,
        servicio|unidad + fallido|fallida|caido|fallo|fallando|fallaron,
        my|any|which|all|user|system|mis|algun|que service|servicio|daemon, daemon + running|dead|down|start|fail,
        unit + service""",
        likely="""service, servicio, daemon, demonio, unit, unidades, degraded, degradado, keeps restarting,
        autostart, bluetooth|cups|docker|sshd|ssh|printing|portal|waybar|syncthing|networkmanager|timer + start|
        fail|work|dead|down|running|stop|crash|die|arranca|inicia|funciona|falla,
        fail|falla|fallo + background|startup|start|boot|arranque|iniciar, timer|cron|cronjob + run|fire|fail""",
        related="crash, fail, bluetooth",
    ),
)
