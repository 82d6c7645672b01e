"""The words that all layers use for a run."""

from dataclasses import dataclass, field
from enum import StrEnum

from assistant_service.core.envelope import Json

REPLY_LIMIT = 8 * 1024 * 1024


class Mode(StrEnum):
    """`plan` is for `plan new`, and is not a choice of `--mode`."""

    CHAT = "chat"
    ASK = "ask"
    AGENT = "agent"
    PLAN = "plan"


class Status(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Event:
    """One frame of `--json --stream`. `seq` counts from 1 within a run."""

    type: str
    text: str
    extra: Json = field(default_factory=dict)
    seq: int = 0

    def frame(self) -> Json:
        return {"type": self.type, "text": self.text, "seq": self.seq, **self.extra}

    @classmethod
    def from_frame(cls, frame: Json) -> "Event":
        extra = {key: value for key, value in frame.items() if key not in ("type", "text", "seq")}
        return cls(frame["type"], frame["text"], extra, frame["seq"])


def how_to_answer(run: str, kind: str, request: str, *, approvable: bool) -> str:
    """Whole commands, one to a line: pasted into a shell, `approve|deny` would approve."""
    if kind == "clarify":
        return f"To answer:  horneroctl assistant clarify {run} TEXT"
    verbs = ("deny", "approve") if approvable else ("deny",)
    return "\n".join(
        f"{f'To {verb}:':<12}horneroctl assistant approve {run} {verb} --request {request}" for verb in verbs
    )
