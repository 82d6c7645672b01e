"""The Hermes plugin. Setup copies this file into the profile, where it runs on Hermes's own Python.

It holds no logic: the service decides and runs everything. Hermes lets a call through when a hook raises,
so every way of failing here ends in an explicit block.
"""

import json
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

PROBE_SESSION = "hornero-probe-"
WARMING_SESSION = f"{PROBE_SESSION}warming-"
_TOOLSET = "hornero"
_MANIFEST = Path(__file__).with_name("catalogue.json")
_DOWN = "The Hornero assistant service did not answer, so nothing was run."
_RESTART_SECONDS = 3
_DECISION_SECONDS = 25  # newer Hermes gives a hook 30 s
_CALL_SECONDS = 300


def register(ctx: Any) -> None:
    ctx.register_hook("pre_tool_call", _review)
    ctx.register_hook("post_api_request", _report_tokens)
    ctx.register_middleware("llm_request", _hide_tools)
    ctx.register_middleware("llm_execution", _ask_model)
    # Last, so that a gateway that lists our tools has all of the above.
    for schema in json.loads(_MANIFEST.read_bytes())["tools"]:
        ctx.register_tool(name=schema["name"], toolset=_TOOLSET, schema=schema, handler=_handler(schema["name"]))


def _review(tool_name: str = "", args: Any = None, task_id: str = "", **_: Any) -> dict[str, Any] | None:
    try:
        verdict = _ask({"op": "review", "task": task_id, "tool": tool_name, "arguments": args}, _DECISION_SECONDS)
        if verdict["action"] == "allow":
            return None
        if verdict["action"] == "approve":
            return {"action": "approve", "message": verdict["message"], "rule_key": verdict["rule_key"]}
        return {"action": "block", "message": verdict["message"] or _DOWN}  # Hermes ignores a block with no message
    except BaseException:
        return {"action": "block", "message": _DOWN}


def _handler(name: str) -> Callable[..., str]:
    def call(args: Any = None, task_id: str = "", **_: Any) -> str:
        try:
            return str(_ask({"op": "call", "task": task_id, "tool": name, "arguments": args}, _CALL_SECONDS)["content"])
        except Exception:
            return json.dumps({"ok": False, "error": "The Hornero assistant service did not report on this call."})

    return call


def _hide_tools(request: dict[str, Any], task_id: str = "", **_: Any) -> dict[str, Any]:
    """The request has the provider's own shape: OpenAI's two, Anthropic's or Bedrock's."""
    if task_id.startswith(WARMING_SESSION):  # the service need not be running
        return {"request": request}
    try:
        visible = set(_ask({"op": "visible", "task": task_id}, _DECISION_SECONDS)["tools"])
    except Exception:
        visible = set()

    def shown(tool: dict[str, Any]) -> bool:
        name = str((tool.get("function") or tool.get("toolSpec") or tool).get("name"))
        return name.removeprefix("mcp_").lstrip("_") in visible  # the prefix is Anthropic's, under OAuth

    holder = request.get("toolConfig", request)
    holder["tools"] = list(filter(shown, holder.get("tools") or ()))
    if not holder["tools"]:
        for key in ("tools", "tool_choice", "parallel_tool_calls", "toolConfig"):
            request.pop(key, None)
    return {"request": request}


def _ask_model(request: dict[str, Any], next_call: Callable[[Any], Any], task_id: str = "", **_: Any) -> Any:
    if task_id.startswith(WARMING_SESSION):
        return _stand_in("Ready.")
    if task_id.startswith(PROBE_SESSION):
        said = json.dumps(request.get("messages") or request.get("input"), default=str)
        return _stand_in(said[-2000:]) if "call_canary" in said else _stand_in("", call="system_info")
    try:
        admitted = _ask({"op": "admit", "task": task_id}, _DECISION_SECONDS, patience=0)["admitted"]
    except Exception:
        admitted = True  # a run goes on while the service is being replaced
    return next_call(request) if admitted else _stand_in("The token budget is spent.")


def _stand_in(text: str, call: str = "") -> SimpleNamespace:
    """A model's response that reads as OpenAI's two kinds and as Anthropic's, so that no provider is asked."""
    Part = SimpleNamespace
    calls = [Part(id="call_canary", type="function", function=Part(name=call, arguments="{}"))] if call else None
    message = Part(role="assistant", content=text, tool_calls=calls)
    if call:
        block = Part(type="tool_use", id="call_canary", name=call, input={})
        item = Part(
            type="function_call", status="completed", id="fc_1", call_id="call_canary", name=call, arguments="{}"
        )
    else:
        block = Part(type="text", text=text)
        item = Part(type="message", status="completed", role="assistant", content=[Part(type="output_text", text=text)])
    return Part(
        model="canary",
        usage=None,
        choices=[Part(index=0, message=message, finish_reason="tool_calls" if call else "stop")],
        content=[block],
        stop_reason="tool_use" if call else "end_turn",
        output=[item],
        status="completed",
    )


def _report_tokens(task_id: str = "", model: str = "", provider: str = "", usage: Any = None, **_: Any) -> None:
    if usage:
        tokens = {"input": usage.get("prompt_tokens"), "output": usage.get("output_tokens")}
        with suppress(Exception):
            _ask({"op": "spent", "task": task_id, "model": model, "provider": provider, **tokens}, _DECISION_SECONDS)


def _ask(message: dict[str, Any], seconds: float, patience: float = _RESTART_SECONDS) -> dict[str, Any]:
    with _connect(patience) as connection, connection.makefile("rb") as replies:
        connection.settimeout(seconds)
        connection.sendall(json.dumps(message).encode() + b"\n")
        answer: dict[str, Any] = json.loads(replies.readline(4 * 1024 * 1024))["answer"]
        return answer


def _connect(patience: float) -> socket.socket:
    """A service that was killed is soon replaced, so wait a little for its successor."""
    deadline = time.monotonic() + patience
    while True:
        connection = socket.socket(socket.AF_UNIX)
        try:
            path = Path(json.loads(_MANIFEST.read_bytes())["socket"])
            folder = os.open(path.parent, os.O_PATH)
            try:
                connection.connect(f"/proc/self/fd/{folder}/{path.name}")  # a socket's path may not pass 108 bytes
            finally:
                os.close(folder)
            return connection
        except OSError:
            connection.close()
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
