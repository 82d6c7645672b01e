"""What a notification says and offers. No I/O."""

import html
import textwrap
from collections.abc import Collection
from dataclasses import dataclass

from assistant_service.conversation.progress import ending_of
from assistant_service.core.events import Event
from assistant_service.core.text import clean, one_line
from assistant_service.fronts.gist import gist, shorten
from assistant_service.protocol.messages import State
from assistant_service.store.runs import RunRecord

APPROVE, DENY = "approve", "deny"
# What dunst's default box holds under a title. Servers cut a longer body off, and none says that it did.
_COLUMNS, _ROWS = 38, 18
_READ_IT = "horneroctl assistant pending"


@dataclass(frozen=True)
class Notice:
    """`summary` is never the model's or a tool's text: servers disagree on whether it is markup."""

    summary: str
    body: str
    actions: tuple[str, ...] = ()
    urgent: bool = False

    def body_for(self, capabilities: Collection[str]) -> str:
        return html.escape(clean(self.body), quote=False) if "body-markup" in capabilities else clean(self.body)


def of_request(request: Event, capabilities: Collection[str]) -> Notice:
    """Approve is offered only under the whole card, and never alone or first: a plain click may take that action."""
    summary = "The assistant has a question" if request.type == "clarify" else "The assistant asks for approval"
    if "body" not in capabilities:
        return Notice(f"{summary}: {_READ_IT}", "", urgent=True)
    answerable = request.type == "approval" and "actions" in capabilities
    body = request.text if answerable else f"{request.text}\nTo answer: {_READ_IT}"
    if not _fits(body):
        return Notice(
            summary, f"It is too long to show here. Read it in the Companion, or run: {_READ_IT}", urgent=True
        )
    if not answerable:
        return Notice(summary, body, urgent=True)
    if not request.extra["canApprove"]:
        return Notice("This request cannot be approved", body, (DENY,), urgent=True)
    return Notice(summary, body, (DENY, APPROVE), urgent=True)


def of_ending(run: RunRecord) -> Notice:
    state, asked = ending_of(run), f"You asked: {one_line(run.question, 80)}\n" if run.question else ""
    if state is State.ERROR:
        return Notice("The assistant could not answer", asked + shorten(run.problem, 500))
    summary = "The assistant has answered" + (", with a warning" if state is State.WARNING else "")
    return Notice(summary, f"{gist(run.reply, run.spans)}\n{asked}".strip())


def _fits(body: str) -> bool:
    if len(body) > _COLUMNS * _ROWS:
        return False
    return sum(len(textwrap.wrap(line, _COLUMNS)) or 1 for line in body.splitlines()) <= _ROWS
