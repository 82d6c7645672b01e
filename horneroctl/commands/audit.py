"""`assistant signals list`: what was marked, without the text."""

from datetime import datetime

from assistant_service.core.envelope import Outcome
from assistant_service.store.marks import AuditedMark, Marks
from horneroctl.cli import command
from horneroctl.commands.options import limit_option
from horneroctl.history import open_history


@command("list", "assistant signals list", "assistant signals list --limit 10 --json")
@limit_option
def list_marks(limit: int) -> Outcome:
    """List each signal's level and reason, and whether it was shown. A salted hash stands for its phrase."""
    marks = Marks(open_history()).latest(limit)
    rows = [
        {
            "runId": mark.run,
            "level": mark.level,
            "reason": mark.reason,
            "shown": mark.shown,
            "whyNot": mark.why_not,
            "hash": mark.hash,
        }
        for mark in marks
    ]
    data = {"count": len(marks), "shown": sum(mark.shown for mark in marks)}
    return Outcome("\n".join(map(_mark_line, marks)) or "No reply has had a signal yet.", data, {"signals": rows})


def _mark_line(mark: AuditedMark) -> str:
    fate = "shown" if mark.shown else f"not shown: {mark.why_not}"
    when = datetime.fromtimestamp(mark.created)
    return f"{when:%Y-%m-%d %H:%M}  {mark.run}  {mark.hash}  {mark.level:<7}  {mark.reason or '-'}  ({fate})"
