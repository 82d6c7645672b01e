"""`ask --quick`: an answer from the tools alone.

Capabilities are not consulted. They limit what reaches a model's provider, and this shows the person only what the
tools' own commands would.
"""

import os
import threading
from functools import partial

from assistant_service.catalogue.invoke import invoke
from assistant_service.catalogue.report import findings_of, worst_first
from assistant_service.catalogue.router import Call, calls
from assistant_service.catalogue.together import together
from assistant_service.core.envelope import Outcome
from assistant_service.core.environment import for_tools, network_settings
from horneroctl.commands.catalogue import explaining_a_wait

_SPARE_SECONDS = 2
_DECLINED = """\
The quick lane found nothing in that question to look up on this machine. It uses no model, and knows about memory, \
CPU, disks, battery and heat, sound, hardware, services, boot, network, logs, updates and themes.
Ask again without --quick, see one package with `horneroctl package info NAME`, or check everything.
Run: horneroctl system checkup"""


def _run(chosen: list[Call]) -> dict[str, Outcome]:
    env, cancel = for_tools(os.environ) | network_settings(os.environ), threading.Event()
    jobs = {call.tool.name: partial(invoke, call.tool, call.arguments, env, cancel) for call in chosen}
    tools = [call.tool for call in chosen]
    with explaining_a_wait(tools):
        return together(jobs, max(tool.seconds for tool in tools) + _SPARE_SECONDS, cancel)


def answer_quickly(question: str) -> Outcome:
    chosen = calls(question)
    if not chosen:
        return Outcome(_DECLINED, {"mode": "quick", "tools": [], "text": ""}, {"tools": []}, "quick.declined")
    outcomes = _run(chosen)
    commands = {call.tool.name: " ".join(["horneroctl", *call.tool.argv, *call.arguments.values()]) for call in chosen}
    findings = worst_first(finding for outcome in outcomes.values() for finding in findings_of(outcome))
    sections = [f"$ {commands[name]}\n{outcome.message}" for name, outcome in outcomes.items()]
    text = "\n\n".join(["Quick answer, from this machine's own figures (no model).", *sections])
    result = {
        "tools": list(outcomes),
        "findings": [finding.as_json() for finding in findings],
        "results": {
            name: each.result if each.ok else {"code": each.code, "message": each.message}
            for name, each in outcomes.items()
        },
    }
    code = None if any(each.ok for each in outcomes.values()) else outcomes[chosen[0].tool.name].code
    return Outcome(text, {"mode": "quick", "tools": list(outcomes), "text": text}, result, code)
