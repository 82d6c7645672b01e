"""`assistant usage`."""

from assistant_service.core.envelope import Outcome
from assistant_service.core.text import one_line
from assistant_service.store.conversations import Conversations
from assistant_service.store.runs import Runs
from horneroctl.cli import command
from horneroctl.history import open_history


@command("usage", "assistant usage", "assistant usage --json")
def usage() -> Outcome:
    """Show the tokens that the stored conversations have used, as their providers counted them."""
    rows = Runs(database := open_history()).usage()
    sent, received = sum(row.input_tokens for row in rows), sum(row.output_tokens for row in rows)
    totals = {"sessions": Conversations(database).count(), "runs": sum(row.runs for row in rows)}
    totals |= {"inputTokens": sent, "outputTokens": received, "totalTokens": sent + received}
    lines = [f"{sent + received:,} tokens: {sent:,} in and {received:,} out. Questions: {totals['runs']}."]
    lines += [
        f"  {one_line(row.model) or 'unknown'}: {row.input_tokens:,} in, {row.output_tokens:,} out" for row in rows
    ]
    models = [
        {"model": row.model, "runs": row.runs, "inputTokens": row.input_tokens, "outputTokens": row.output_tokens}
        for row in rows
    ]
    return Outcome("\n".join(lines), {**totals, "models": [row.model for row in rows]}, {**totals, "models": models})
