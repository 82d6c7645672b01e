"""Deciding on a call, running it and recording it. Whatever Hermes or the model says, this is what happened."""

import json
import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from assistant_service.catalogue.invoke import invoke
from assistant_service.catalogue.registry import is_enabled
from assistant_service.catalogue.tool import Kind, Tool
from assistant_service.core.envelope import Outcome
from assistant_service.core.errors import AssistantError
from assistant_service.core.events import Event, Mode
from assistant_service.core.paths import Paths
from assistant_service.core.settings import ENABLED, Settings, load_settings
from assistant_service.core.text import one_line, reveal
from assistant_service.gate import log
from assistant_service.gate.content import for_model
from assistant_service.store.cards import Card, Cards, CardState
from assistant_service.store.database import Database
from assistant_service.store.runs import Call, Runs

_KINDS = {Mode.CHAT: (), Mode.ASK: (Kind.READ,), Mode.AGENT: (Kind.READ, Kind.CHANGE)}


@dataclass(frozen=True)
class Caller:
    """The run on whose behalf a call is made. `report` shows the person what goes on."""

    run: str
    mode: Mode
    environment: Mapping[str, str]
    cancel: threading.Event
    report: Callable[[Event], None]


class Gate:
    def __init__(self, paths: Paths, database: Database, tools: Mapping[str, Tool]) -> None:
        self.tools = tools
        self._paths = paths
        self._runs = Runs(database)
        self._cards = Cards(database)

    def visible(self, mode: Mode) -> list[str]:
        settings = load_settings(self._paths)
        return [name for name, tool in self.tools.items() if _objection(tool, mode, settings) is None]

    def review(self, caller: Caller, name: str, arguments: object) -> Card | None:
        """Before Hermes makes a call: raise to block it, or return the card that the person must answer first."""
        if name in self.tools and self.tools[name].kind is Kind.READ:
            return None  # `call` decides
        try:
            tool, checked = self._admit(caller, name, arguments)
        except AssistantError as refusal:
            self._refuse(caller, name, refusal)
            raise
        text = reveal(f"{tool.description}\n{tool.name} {_canonical(checked)}")
        return self._cards.stage(caller.run, "approval", text, tool.name, _canonical(checked))

    def call(self, caller: Caller, name: str, arguments: object) -> Call:
        try:
            tool, checked = self._admit(caller, name, arguments)
            if tool.kind is Kind.CHANGE:
                self._spend_consent(caller, tool, checked)
        except AssistantError as refusal:
            return self._refuse(caller, name, refusal)
        id = _new_call_id()
        preview = one_line(" ".join(map(str, checked.values())), 80)
        text = f"▸ {name}: {preview}" if preview else f"▸ {name}"
        slow = {"note": "can take about 30 s"} if tool.seconds > 30 else {}
        caller.report(Event("tool", text, {"tool": name, "call": id, "state": "started", **slow}))
        outcome = invoke(tool, checked, caller.environment, caller.cancel)
        detail = f"{name} {_canonical(checked)}" if checked else name
        log.append(self._paths.log, "tool", caller.run, detail, "ok" if outcome.ok else f"failed {outcome.code}")
        return self._record(caller, id, name, outcome)

    def refuse_stranger(self, name: str) -> AssistantError:
        """For a call from a Hermes run that is not ours, or no longer is."""
        log.append(self._paths.log, "tool", "-", one_line(name, 64), "blocked run.unknown")
        return AssistantError("run.unknown", "This call belongs to no question that the assistant is answering.")

    def _admit(self, caller: Caller, name: str, arguments: object) -> tuple[Tool, dict[str, Any]]:
        if caller.cancel.is_set():
            raise AssistantError("run.cancelled", "The run was stopped.")
        tool = self.tools.get(name)
        if tool is None:
            raise AssistantError("tool.unknown", f"The assistant has no tool named {one_line(name, 64)!r}.")
        if objection := _objection(tool, caller.mode, load_settings(self._paths)):
            raise objection
        return tool, tool.check({} if arguments is None else arguments)

    def _spend_consent(self, caller: Caller, tool: Tool, arguments: Mapping[str, Any]) -> None:
        for card in self._cards.of_run(caller.run, CardState.APPROVED):
            if (card.tool, card.arguments) == (tool.name, _canonical(arguments)) and self._cards.move(
                card, CardState.SPENT
            ):
                return
        raise AssistantError("consent.missing", "The person has not approved this exact call, so it was not run.")

    def _refuse(self, caller: Caller, name: str, refusal: AssistantError) -> Call:
        name = one_line(name, 64)
        log.append(self._paths.log, "tool", caller.run, name, f"blocked {refusal.code}")
        return self._record(caller, _new_call_id(), name, Outcome(str(refusal), code=refusal.code))

    def _record(self, caller: Caller, id: str, name: str, outcome: Outcome) -> Call:
        call = Call(id, name, outcome.ok, one_line(outcome.message.partition("\n")[0]), for_model(id, outcome))
        self._runs.add_call(caller.run, call)
        extra = {"tool": name, "call": id, "state": "done" if call.ok else "failed", "summary": call.summary}
        caller.report(Event("tool", f"{'✓' if call.ok else '✗'} {name}", extra))
        return call


def _objection(tool: Tool, mode: Mode, settings: Settings) -> AssistantError | None:
    if not settings[ENABLED]:
        return AssistantError("assistant.disabled", "The assistant is disabled.")
    if tool.kind not in _KINDS[mode]:
        return AssistantError("tool.not-in-mode", f"{tool.name} cannot be used in {mode} mode.")
    if not is_enabled(tool, settings):
        fix = f"horneroctl assistant capability enable {tool.capability} --yes"
        return AssistantError("tool.disabled", f"{tool.name} is switched off. Only the person can allow it.", fix)
    return None


def _canonical(arguments: Mapping[str, Any]) -> str:
    return json.dumps(arguments, sort_keys=True, ensure_ascii=False)


def _new_call_id() -> str:
    return f"c-{os.urandom(5).hex()}"
