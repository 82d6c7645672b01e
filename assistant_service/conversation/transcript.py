"""A stored conversation, written out."""

import json
from collections.abc import Sequence

from assistant_service.core.envelope import Json
from assistant_service.core.moments import iso, to_the_minute
from assistant_service.store.conversations import Conversation
from assistant_service.store.runs import Call, RunRecord, Turn


def as_json(conversation: Conversation, turns: Sequence[Turn] | None = None) -> Json:
    fields = {
        "id": conversation.id,
        "title": conversation.title,
        "mode": conversation.mode,
        "current": conversation.chosen,
        "created": iso(conversation.created),
        "updated": iso(conversation.updated),
    }
    return fields if turns is None else fields | {"turns": [turn_json(*turn) for turn in turns]}


def as_markdown(conversation: Conversation, turns: Sequence[Turn]) -> str:
    parts = [f"# {conversation.title or 'Untitled'}", f"{conversation.id}, {conversation.mode} mode"]
    for run, calls in turns:
        parts += [f"## You, {to_the_minute(run.created)}", run.question]
        if run.attached:
            parts.append(f"(With {len(run.attached):,} characters of attached text.)")
        parts.append(f"## Assistant, run {run.id}")
        parts.append("\n".join(f"- {'✓' if call.ok else '✗'} `{call.tool}`: {call.summary}" for call in calls))
        parts.append(_fences_closed(run.reply.strip()))
        if run.status != "completed":
            parts.append(f"({run.status}) {run.problem}".strip())
    return "\n\n".join(filter(None, parts))


def _fences_closed(reply: str) -> str:
    """A reply that was cut off in a code block would turn the rest of the transcript into code."""
    fences = sum(line.lstrip().startswith("```") for line in reply.splitlines())
    return f"{reply}\n```" if fences % 2 else reply


def turn_json(run: RunRecord, calls: list[Call]) -> Json:
    return {
        "runId": run.id,
        "created": iso(run.created),
        "mode": run.mode,
        "model": run.model,
        "question": run.question,
        "attached": run.attached,
        "calls": [
            {
                "id": call.id,
                "tool": call.tool,
                "ok": call.ok,
                "summary": call.summary,
                "content": json.loads(call.content),
            }
            for call in calls
        ],
        "reply": run.reply,
        "spans": run.spans,
        "notes": run.notes,
        "status": run.status,
        "code": run.code,
        "usage": {"inputTokens": run.input_tokens, "outputTokens": run.output_tokens},
    }
