"""The Hermes plugin. Setup copies this file into the profile, where it runs on Hermes's own Python.

It holds no logic: the service decides and runs everything. Hermes lets a call through when a hook raises,
so every way of failing here ends in an explicit block.
"""

import json
import os
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_TOOLSET = "hornero"
_MANIFEST = Path(__file__).with_name("catalogue.json")
_DOWN = "The Hornero assistant service did not answer, so nothing was run."
_RESTART_SECONDS = 3
_DECISION_SECONDS = 20  # newer Hermes gives a hook 30 s
_CALL_SECONDS = 300


def register(ctx: Any) -> None:
    ctx.register_hook("pre_tool_call", _review)
    for schema in json.loads(_MANIFEST.read_bytes())["tools"]:
        ctx.register_tool(name=schema["name"], toolset=_TOOLSET, schema=schema, handler=_handler(schema["name"]))
    ctx.register_middleware("llm_request", _hide_tools)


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


def _ask(message: dict[str, Any], seconds: float) -> dict[str, Any]:
    with _connect() as connection, connection.makefile("rb") as replies:
        connection.settimeout(seconds)
        connection.sendall(json.dumps(message).encode() + b"\n")
        answer: dict[str, Any] = json.loads(replies.readline(4 * 1024 * 1024))["answer"]
        return answer


def _connect() -> socket.socket:
    """A service that was killed is soon replaced, so wait a little for its successor."""
    deadline = time.monotonic() + _RESTART_SECONDS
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
