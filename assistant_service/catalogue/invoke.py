"""Running one tool within its time limit."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from assistant_service.catalogue.privacy import without_home
from assistant_service.catalogue.tool import Context, Tool
from assistant_service.core.envelope import Outcome
from assistant_service.core.errors import AssistantError, explain

_GRACE_SECONDS = 0.5


def attempt(tool: Tool, arguments: Mapping[str, Any], context: Context) -> Outcome:
    """Run in the caller's thread, for a caller that keeps the time itself."""
    try:
        outcome = tool.function(context, **arguments)
    except Exception as error:
        outcome = Outcome.failure(explain(error))
    return without_home(outcome, context)


def invoke(
    tool: Tool,
    arguments: Mapping[str, Any],
    env: Mapping[str, str],
    cancel: threading.Event | None = None,
    may_include: Callable[[str], bool] = lambda tool: True,
) -> Outcome:
    """Run with arguments that `Tool.check` passed. Every failure comes back as an Outcome."""
    context = Context(env, time.monotonic() + tool.seconds, may_include=may_include)
    outcomes: list[Outcome] = []
    done = threading.Event()  # after Ctrl-C has interrupted Thread.join, Python 3.11 takes the thread for ended

    def work() -> None:
        outcomes.append(attempt(tool, arguments, context))
        done.set()

    # A thread, because a read from a dead mount cannot be interrupted, only left behind.
    try:
        threading.Thread(target=work, name=tool.name, daemon=True).start()
        while not done.is_set():
            if cancel and cancel.is_set():
                return Outcome.failure(AssistantError("tool.cancelled", f"{tool.name} was stopped."))
            if time.monotonic() > context.deadline + _GRACE_SECONDS:
                what = f"{tool.name} did not finish within {tool.seconds:.0f} s."
                return Outcome.failure(AssistantError("tool.timeout", what))
            done.wait(0.05)
    finally:
        context.cancel.set()
        done.wait(_GRACE_SECONDS)
    return outcomes[0]
