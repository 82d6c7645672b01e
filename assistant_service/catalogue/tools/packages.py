"""One package's details, and what was installed lately."""

import re
from collections import Counter
from dataclasses import asdict

from assistant_service.catalogue.display import counted, table
from assistant_service.catalogue.packages.detect import system_database
from assistant_service.catalogue.packages.flatpak import flatpak_details
from assistant_service.catalogue.report import report
from assistant_service.catalogue.sources.reboot import reboot_findings
from assistant_service.catalogue.tool import Context, Parameter, Tool, Vocabulary
from assistant_service.core.envelope import Outcome
from assistant_service.core.errors import AssistantError

_SHOWN = 40
_NAME = r"[A-Za-z0-9][A-Za-z0-9@._+:-]{0,127}"
_ONE = r"(?:(?:the|el) )?(?:(?:package|paquete) )?NAME(?: package)?"
_ASKING_ABOUT_ONE = (
    rf"(?:is|do i have|have i got|did i|(?:check|tell me|see) (?:if|whether)(?: i have)?) {_ONE}"
    r"(?: is)?(?: even| already)? installed(?: here| yet| or not| on (?:this|my) \w+)?",
    rf"(?:what|which|whats the|what is the) version of {_ONE}(?: (?:do|am|is|have) .*)?",
    rf"(?:(?:what|which|whats my|what is my|my) )?{_ONE} version(?: (?:do|am|is|have) .*)?",
    r"(?:(?:info|details|tell me) (?:about|on|of|for) |how big is |what depends on |what is )(?:the )?"
    r"(?=.*\bpackage\b)" + _ONE,
    rf"(?:tengo|esta) instalad[oa] {_ONE}",
    rf"(?:tengo |esta )?{_ONE}(?: esta)? instalad[oa]",
    rf"(?:que |cual es la )?version de {_ONE}(?: (?:tengo|hay|uso|estoy|esta)\b.*)?",
    r"(?:info|informacion|detalles) (?:del|sobre el) paquete NAME",
)


def describe_package(context: Context, name: str) -> Outcome:
    database = system_database(context)
    source, found = (
        database.name,
        database.details(name) or (None if name.islower() else database.details(name.lower())),
    )
    if not (found and found[0]) and (flatpak := flatpak_details(context, name)):
        source, found = "flatpak", (True, flatpak)
    if found is None:
        raise AssistantError("package.not-found", f"No package called {name} is installed, or known to {source} here.")
    installed, details = found
    state = "installed" if installed else "available, not installed"
    return report(
        f"{details.get('name', name)} {details.get('version', '')} is {state} ({source}).",
        table((re.sub("(?=[A-Z])", " ", key).capitalize(), value) for key, value in details.items() if key != "name"),
        result={"name": name, "installed": installed, "manager": source, **details},
    )


def recent_changes(context: Context, name: str = "") -> Outcome:
    database, reboot = system_database(context), reboot_findings(context.root)
    history = database.history()
    result = {"manager": database.name, "rebootNeeded": bool(reboot)}
    if history is None:
        summary = f"Package history is unavailable: {database.name}'s log cannot be read."
        return report(summary, findings=reboot, result={**result, "changes": None})
    changes = [each for each in reversed(history) if name.lower() in each.name.lower()]
    upgraded = next((each.time for each in changes if "upgraded" in each.action), None)
    day = changes[0].time[:10] if changes else None
    that_day = Counter(each.action for each in changes if each.time[:10] == day)
    told = ", ".join(f"{counted(count, 'package')} {action}" for action, count in that_day.items())
    return report(
        f"Last package changes, on {day}: {told}."
        if changes
        else f"The recent log has no changes{name and f' to {name}'}.",
        table((each.time, each.action, each.name, each.version) for each in changes[:_SHOWN]),
        ["No reboot is needed."] if not reboot else [],
        findings=reboot,
        result={
            **result,
            "lastUpgrade": upgraded,
            "onLastDay": dict(that_day),
            "changes": [asdict(each) for each in changes[:_SHOWN]],
        },
    )


PACKAGE_INFO = Tool(
    "package_info",
    ("package", "info"),
    "Whether one package is installed, with its version, size and dependencies.",
    "packages",
    describe_package,
    (Parameter("name", "The package's exact name.", "bash", pattern=_NAME, asked_as=_ASKING_ABOUT_ONE),),
    seconds=25,
    fast=True,
)
PACKAGE_HISTORY = Tool(
    "package_history",
    ("package", "history"),
    "Recent installs, upgrades and removals, and whether a reboot is needed.",
    "packages",
    recent_changes,
    (Parameter("name", "Only packages whose name holds this.", "linux", False, _NAME),),
    fast=True,
    vocabulary=Vocabulary(
        sure="""pacman|dpkg|apt|dnf|package|update|upgrade|install log|history,
        historial de paquetes|actualizaciones|pacman, reboot required|needed|pending,
        recently installed|upgraded|updated|removed, ultima actualizacion,
        last|latest|recent|yesterdays|todays update|upgrade|install,
        package|paquete + recent|lately|last|yesterday|ultimo|ayer,
        after|since|broke|despues|desde + syu|pacman|apt|dnf|yay|paru + changed|broke|cambio|rompio""",
        likely="""install|installed|upgraded|updated|removed|uninstalled|changed + recently|lately|yesterday|today|
        last|week|when|ago, after|since|broke + update|upgrade,
        what did|got|was|have + install|update|upgrade|removed, what changed,
        need|should|have|must + reboot|restart, necesito|debo|falta|tengo|hay + reiniciar, que cambio, instale,
        actualice, se instalo|actualizo|instalaron|actualizaron, despues|desde|tras + actualizar|actualizacion,
        get|got + bumped|updated|upgraded, module + not found, modprobe, dkms,
        last time + update|upgrade, instalado|actualizado + ayer|hoy|semana|recientemente|ultimamente, downgrade""",
    ),
)
