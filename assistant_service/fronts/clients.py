"""The socket that `horneroctl` talks to."""

from collections.abc import Generator
from dataclasses import asdict

from assistant_service import __version__
from assistant_service.conversation.assistant import Assistant
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.errors import AssistantError
from assistant_service.core.events import Event
from assistant_service.protocol.channel import Channel
from assistant_service.protocol.messages import OUTDATED, Question, take


def serve_client(assistant: Assistant, request: Json, channel: Channel) -> None:
    channel.send_in_parts({"outcome": asdict(_outcome(assistant, request, channel))})


def _outcome(assistant: Assistant, request: Json, channel: Channel) -> Outcome:
    op = take(request, "op", str)
    if op == "stop_all":  # whatever the version: `disable` must work after an upgrade
        return assistant.stop_all()
    if take(request, "version", str) != __version__:
        raise AssistantError(OUTDATED, f"The running service is version {__version__}, and the client is not.")
    if op == "pending":
        return assistant.pending()
    run, after = take(request, "run", str), max(0, take(request, "after", int, 0))
    match op:
        case "ask":
            assistant.ask(Question.from_wire(request))
            return _stream(assistant.follow(run, after), channel)
        case "follow":
            return _stream(assistant.follow(run, after, until_waiting=take(request, "until_waiting", bool)), channel)
        case "stop":
            return assistant.stop(run)
        case "decide":
            reference = take(request, "request", str) if request.get("request") is not None else None
            return assistant.decide(run, reference, approve=take(request, "approve", bool))
        case "clarify":
            return assistant.clarify(run, take(request, "answer", str))
    raise AssistantError("protocol.invalid", "The service has no such operation.")


def _stream(events: Generator[Event | None, None, Outcome], channel: Channel) -> Outcome:
    while True:
        try:
            event = next(events)
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome
        channel.send_in_parts({"event": event.frame()} if event else {})
