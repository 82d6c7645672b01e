"""Every fast diagnostic at once. It draws only on `diagnostics`, so that it reveals nothing that is turned off."""

from functools import partial

from assistant_service.catalogue.display import counted, table
from assistant_service.catalogue.invoke import attempt
from assistant_service.catalogue.registry import catalogue
from assistant_service.catalogue.report import findings_of, report, worst_first
from assistant_service.catalogue.sources.reboot import reboot_findings
from assistant_service.catalogue.together import together
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Outcome

_SECONDS = 5
_WITHHELD = Outcome("Left out by the person's policy.", code="policy.denied")


def check_up(context: Context) -> Outcome:
    tools = [
        tool
        for tool in catalogue().values()
        if tool.capability == "diagnostics" and tool.fast and tool is not SYSTEM_CHECKUP
    ]
    withheld = {tool.name: _WITHHELD for tool in tools if not context.may_include(tool.name)}
    jobs = {tool.name: partial(attempt, tool, {}, context) for tool in tools if tool.name not in withheld}
    outcomes = together(jobs, _SECONDS) | withheld
    late = Outcome(f"No answer within {_SECONDS} s.", code="tool.timeout")
    checks = {tool.name: outcomes.get(tool.name, late) for tool in tools}
    summaries = {name: outcome.message.partition("\n")[0] for name, outcome in checks.items()}
    findings = worst_first(
        [*(each for outcome in checks.values() for each in findings_of(outcome)), *reboot_findings(context.root)]
    )
    unseen = [name for name, outcome in checks.items() if not outcome.ok or outcome.result.get("available") is False]
    verdict = counted(len(findings), "finding") if findings else "nothing wrong found"
    subjects = ", ".join(name.removeprefix("system_") for name in unseen)
    return report(
        f"Checkup: {verdict}" + (f"; not checked: {subjects}." if unseen else "."),
        table(
            [summaries[name] if checks[name].ok else f"{name}: {summaries[name]}"]
            for name in sorted(checks, key=lambda name: name in unseen)
        ),
        findings=findings,
        result={"checks": summaries, "notChecked": unseen},
    )


SYSTEM_CHECKUP = Tool(
    "system_checkup",
    ("system", "checkup"),
    "Run all the diagnostics at once and list what is wrong. Start here when the complaint is vague.",
    "diagnostics",
    check_up,
    fast=True,
    vocabulary=Vocabulary(
        sure="""healthcheck, system health|status|check|report, estado|salud del sistema|equipo|ordenador,
        @machine + health|healthy|ok|okay|alright|fine|wrong|weird|strange|acting|broken|problem|issue|diagnose|
        checkup|trouble|misbehaving|unstable|funny|borked|shape|raro|rara|mal|problema|revisa|chequea|diagnostica|
        sano|inestable, how|hows|como + @machine + doing|holding|esta|anda|va,
        check|scan|inspect my|this|the @machine, que le pasa + @machine""",
        likely="""checkup, check up, health check, diagnose, diagnostic, diagnostico, chequeo, revision,
        troubleshoot, once over, anything|something|whats|what + wrong|broken|off|weird|worry|amiss|attention,
        everything|all + ok|okay|fine|alright|good, any problems|issues|trouble, todo + bien|orden,
        algo + mal|raro|roto|falla, algun problema, check everything, revisa todo, status report, sanity check,
        nothing works, nada funciona, no funciona nada, acting up, health report|status|overview|summary""",
        related="@machine + not|wont|stop|no + work|funciona|anda, crash, reboots, se reinicia",
    ),
)
