"""Applying rules to facts. Each cause ends up found, ruled out, or not checked for a stated reason."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from assistant_service.causes.cause import Cause, Certainty, Finding
from assistant_service.core.i18n import Message, _
from assistant_service.diagnosis.facts import ON_REQUEST, Facts, late
from assistant_service.sources.source import Input, NotApplicable, Unavailable, inputs_of

_BEFORE_PROGRESS_SECONDS = 1
_BETWEEN_PROGRESS_SECONDS = 0.25
_HEAD_START_SHARE = 0.1
_MOST_OF_ONE_CAUSE = 20


class Found(NamedTuple):
    cause: Cause
    finding: Finding

    def graded(self, certainty: Certainty) -> "Found":
        return self._replace(finding=self.finding._replace(certainty=certainty))


class Checked(NamedTuple):
    found: list[Found]
    not_checked: list[tuple[Cause, Message]]
    not_applicable: list[Cause]


Progress = Callable[[Checked, list[Message]], None]


class _Rules:
    """A rule is applied again only while a fact that it wants is `awaited`."""

    def __init__(self, facts: Facts, causes: Sequence[Cause], without: Collection[Any], unasked: bool) -> None:
        self._facts, self._causes, self._without, self._unasked = facts, causes, without, unasked
        self._settled: dict[int, Checked] = {}
        self.awaited: list[Any] = []

    def apply(self, *, last: bool) -> Checked:
        """The `last` time, nothing more is started, and a rule does without what is optional and late."""
        self.awaited, checked = [], Checked([], [], [])
        for index, cause in enumerate(self._causes):
            before = len(self.awaited)
            outcome = self._settled.get(index) or self._outcome(cause, last)
            if len(self.awaited) == before:
                self._settled[index] = outcome
            checked.found.extend(outcome.found)
            checked.not_checked.extend(outcome.not_checked)
            checked.not_applicable.extend(outcome.not_applicable)
        return checked

    def _value(self, wanted: Input, last: bool, *, only_when_asked: bool = False) -> Any:
        if only_when_asked and self._unasked:
            raise Unavailable(ON_REQUEST)
        if wanted.fact in self._without:
            return None
        if not last and self._facts.wait([wanted.fact], 0):
            self.awaited.append(wanted.fact)
            if wanted.if_needed or not wanted.optional:
                raise late(wanted.fact)
            return None
        return self._facts.so_far(wanted)

    def _outcome(self, cause: Cause, last: bool) -> Checked:
        checked = Checked([], [], [])
        try:
            inputs = [
                partial(self._value, each, last) if each.if_needed else self._value(each, last)
                for each in inputs_of(cause.rule)
            ]
            for finding in islice(cause.rule(*inputs), _MOST_OF_ONE_CAUSE):
                checked.found.append(Found(cause, finding))
        except NotApplicable:
            checked.not_applicable.append(cause)
        except Unavailable as gap:
            checked.not_checked.append((cause, gap.why))
        except Exception as error:
            why = _("The rule for {cause} failed ({error}).", cause=cause.id, error=type(error).__name__)
            checked.not_checked.append((cause, why))
        return checked


def check(
    facts: Facts,
    causes: Sequence[Cause],
    deadline: float,
    *,
    alone: Sequence[Any] = (),
    also: Sequence[Any] = (),
    without: Collection[Any] = (),
    unasked: bool = False,
    cancel: threading.Event | None = None,
    progress: Progress | None = None,
) -> Checked:
    """Waits until `deadline`, on the monotonic clock, for the causes' facts and those in `also`.

    The optional facts in `without` are not read, nor with `unasked` those that could only answer a complaint.
    Once it takes a while, `progress` hears what is known and awaited.
    Those in `alone` get a head start, one by one: they measure a rate or run against time, which our own reading of
    everything else would spoil on a slow machine.
    """
    needed = (each for cause in causes for each in inputs_of(cause.rule) if not each.if_needed)
    pending = list(dict.fromkeys([*(each.fact for each in needed if each.fact not in without), *also]))
    rules, report_at = _Rules(facts, causes, without, unasked), time.monotonic() + _BEFORE_PROGRESS_SECONDS
    for fact in alone:
        facts.wait([fact], _HEAD_START_SHARE * (deadline - time.monotonic()))
    while True:
        pending = facts.wait(pending, max(min(report_at, deadline) - time.monotonic(), 0))
        began = time.monotonic()
        last = began >= deadline or bool(cancel and cancel.is_set())
        checked = rules.apply(last=last)
        pending = list(dict.fromkeys([*pending, *rules.awaited]))
        if last or not pending:
            return checked
        if began >= report_at:
            if progress:
                progress(checked, facts.subjects(pending))
            now = time.monotonic()
            report_at = now + max(_BETWEEN_PROGRESS_SECONDS, 10 * (now - began))  # a slow machine's time is for reading
