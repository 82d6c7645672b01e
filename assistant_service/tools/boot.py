"""How long the last boot took, and what it waited for."""

from assistant_service.core.display import duration, table
from assistant_service.core.envelope import Outcome
from assistant_service.core.translation import tr
from assistant_service.sources.boot import Boot, SlowUnit
from assistant_service.sources.source import Unavailable
from assistant_service.sources.units import unit_label
from assistant_service.tools.context import Context
from assistant_service.tools.report import report, unavailable
from assistant_service.tools.tool import Tool

_CAUSES = ("boot-device-wait", "boot-wait-online", "boot-slow-unit", "boot-slow")


def explain_boot(context: Context) -> Outcome:
    checked = context.findings(*_CAUSES)
    try:
        boot = context.fact(Boot)
    except Unavailable as gap:
        return unavailable(gap.what, findings=checked.findings, result={"totalSeconds": None})
    if not boot.stages:
        return report(tr("Boot: still in progress."), findings=checked.findings, result={"totalSeconds": None})
    slowest = [
        (context.anonymous(unit_label(each.name)), each.seconds) for each in context.optional(list[SlowUnit]) or ()
    ]
    return report(
        tr("Boot: {duration}.", duration=duration(boot.total)),
        table((name, duration(seconds)) for name, seconds in boot.stages.items()),
        table(((name, duration(seconds)) for name, seconds in slowest), tr("Slowest units")),
        findings=checked.findings,
        gaps=checked.gaps,
        result={
            "totalSeconds": boot.total,
            "stageSeconds": dict(boot.stages),
            "slowest": [{"unit": name, "seconds": seconds} for name, seconds in slowest],
        },
    )


SYSTEM_BOOT = Tool(
    "system_boot",
    ("system", "boot"),
    "How long the last boot took, by stage, and its slowest units.",
    "diagnostics",
    explain_boot,
    fast=True,
)
