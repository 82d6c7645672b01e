"""All that a tool may know: the machine, its facts, and who is asking."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from assistant_service.causes.cause import Finding, causes_tagged, known_causes
from assistant_service.core.envelope import Json
from assistant_service.core.i18n import Detail, Renderer
from assistant_service.core.settings import CAPABILITIES
from assistant_service.core.text import one_line
from assistant_service.diagnosis.checking import check
from assistant_service.diagnosis.diagnose import Gap
from assistant_service.diagnosis.facts import ON_REQUEST, Facts
from assistant_service.diagnosis.presentation import gaps_as_json
from assistant_service.machine.machine import Machine
from assistant_service.sources.source import Unavailable
from assistant_service.sources.space_users import Walks
from assistant_service.tools.capabilities import REQUESTABLE
from assistant_service.tools.report import WordedFinding

T = TypeVar("T")
# Muting is a choice and a load may have passed, but whoever looks at those gauges wants to hear of it.
_ALWAYS_TOLD = ("output-muted", "input-muted", "cpu-overloaded")
_DETAILS_BY_DEFAULT = ("desktop", "packages")


class Audience(NamedTuple):
    """A model has `capabilities`, and `may_use` says what the policy lets it gather. The person has None, and all."""

    capabilities: frozenset[str] | None = None
    may_use: Callable[[str], bool] = lambda tool: True

    def sees(self, capability: str) -> bool:
        if self.capabilities is None:
            return True
        return capability in self.capabilities and (
            capability not in REQUESTABLE or self.may_use(REQUESTABLE[capability])
        )


class Progress:
    """Where a tool that takes long reports to. By default nobody is watching."""

    def found(self, line: str) -> None:
        """Something that is known already, and worth keeping on the screen."""

    def working(self, line: str) -> None:
        """What it is doing now, in place of the last such line."""


class Findings(NamedTuple):
    findings: list[WordedFinding]
    gaps: list[Json]


@dataclass(frozen=True)
class Context:
    """`env` is the desktop's, `deadline` is on the monotonic clock, and `capability` is the running tool's own."""

    facts: Facts
    env: Mapping[str, str]
    deadline: float
    capability: str = ""
    audience: Audience = field(default_factory=Audience)
    cancel: threading.Event = field(default_factory=threading.Event)
    progress: Progress = field(default_factory=Progress)

    @property
    def machine(self) -> Machine:
        return self.facts.machine

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)

    def fact(self, kind: type[T]) -> T:
        return self.facts.get(kind, self.deadline)

    def optional(self, kind: type[T]) -> T | None:
        with suppress(Unavailable):
            return self.fact(kind)
        return None

    def seen_by(self, capabilities: frozenset[str]) -> "Context":
        return replace(self, audience=Audience(capabilities))

    def renderer(self) -> Renderer:
        """With every detail that the audience may see."""
        given = self.audience.capabilities
        return Renderer(self.env, None if given is None else frozenset(filter(self.audience.sees, given)))

    @cached_property
    def say(self) -> Renderer:
        """For a gauge's result, which the person gets as a model does: no detail beyond its own capability's."""
        capabilities = frozenset(filter(self.audience.sees, (*_DETAILS_BY_DEFAULT, self.capability)))
        return Renderer(self.env, capabilities, ("mount",) if self.audience.sees("files") else ())

    def anonymous(self, name: Detail | str) -> str:
        return one_line(self.say(name), 100)

    def worded(self, findings: Iterable[Finding]) -> list[WordedFinding]:
        full = Renderer(self.env, frozenset(CAPABILITIES)) if self.audience.capabilities is None else self.say
        return [
            WordedFinding(each.level, self.say(each.text), self.say(each.next), (full(each.text), full(each.next)))
            for each in findings
        ]

    def findings(self, *ids: str, area: str = "") -> Findings:
        """Of these causes, of an area's, or of all; without the choices, and without a walk through any folder."""
        known = {each.id: each for each in causes_tagged(*ids, area)} if ids or area else known_causes()
        causes = [known[id] for id in ids] or [
            each for each in known.values() if area in ("", each.area) and not each.on_request
        ]
        checked = check(self.facts, causes, self.deadline, without=[Walks], unasked=True, cancel=self.cancel)
        found = (finding for cause, finding in checked.found if cause.id in _ALWAYS_TOLD or not finding.only_when_asked)
        gaps = gaps_as_json(
            (Gap(cause.area, why) for cause, why in checked.not_checked if why is not ON_REQUEST), self.say
        )
        return Findings(self.worded(found), gaps)
