"""The socket that the Hermes plugin talks to. It can ask about tool calls and nothing else."""

import json

from assistant_service.conversation.assistant import Assistant
from assistant_service.conversation.driver import Driver
from assistant_service.core.envelope import Json
from assistant_service.core.errors import AssistantError
from assistant_service.gate.content import neutralise
from assistant_service.gate.gate import Gate
from assistant_service.hermes.wire import card_reference
from assistant_service.protocol.channel import Channel
from assistant_service.protocol.messages import take


def serve_plugin(assistant: Assistant, request: Json, channel: Channel) -> None:
    op, driver = take(request, "op", str), assistant.driver_of_session(take(request, "task", str, ""))
    if driver:
        driver.run.heard()
    match op:
        case "visible":
            answer: Json = {"tools": assistant.gate.visible(driver.run.record.mode) if driver else []}
        case "review":
            answer = _review(assistant.gate, driver, take(request, "tool", str), request.get("arguments"))
        case "call":
            answer = {"content": _call(assistant.gate, driver, take(request, "tool", str), request.get("arguments"))}
        case _:
            raise AssistantError("protocol.invalid", "This socket takes tool calls and nothing else.")
    channel.send({"answer": answer})


def _review(gate: Gate, driver: Driver | None, tool: str, arguments: object) -> Json:
    try:
        if driver is None:
            raise gate.refuse_stranger(tool)
        # Hermes makes a run's calls one after another, so it no longer waits on an earlier card.
        driver.approvals.withdraw(gates_only=True)
        card = gate.review(driver.caller, tool, arguments)
    except AssistantError as refusal:
        return {"action": "block", "message": neutralise(str(refusal))}
    if card is None:
        return {"action": "allow"}
    # Hermes 0.19 shows us the rule's key, and newer versions only the message.
    return {"action": "approve", "message": card_reference(card.id), "rule_key": card_reference(card.id)}


def _call(gate: Gate, driver: Driver | None, tool: str, arguments: object) -> str:
    if driver is None:
        return json.dumps({"ok": False, "error": gate.refuse_stranger(tool).what})
    with driver.run.calling():
        return gate.call(driver.caller, tool, arguments).content
