"""Whether the HorneroOS shell's Companion is there."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from assistant_service.catalogue.display import table
from assistant_service.catalogue.report import report
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.paths import Paths
from assistant_service.core.text import one_line

# The shell may add keys, such as the bubble's text, that the model should not get.
_KEYS = ("enabled", "state", "skin", "animation", "suppressed", "bubbleOpen", "nestStage", "activityLevel")


def shell_file(env: Mapping[str, str]) -> str:
    config = Paths(env).config_home
    bases = [config, *map(Path, (env.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"))]
    found = next(filter(Path.is_dir, (base / "quickshell/hornero" for base in bases)), config / "quickshell")
    return str(Path(env.get("HORNERO_QUICKSHELL_CONFIG_DIR") or found) / "shell.qml")


def _status(context: Context) -> Json | str:
    """The Companion's state, or why there is none."""
    if context.env.get("HORNERO_BYPASS_QUICKSHELL") == "1":
        return "HORNERO_BYPASS_QUICKSHELL is set"
    program = context.program("qs", "quickshell", override="HORNERO_QS_BIN")
    if program is None:
        return "Quickshell is not installed"
    in_shell = replace(context, env={"QS_CONFIG_PATH": shell_file(context.env), **context.env})
    try:
        status = json.loads(in_shell.output(program, "ipc", "call", "companion", "status", seconds=2) or "")
    except ValueError:
        status = None
    if not isinstance(status, dict):
        return "the HorneroOS shell does not answer"
    return {
        key: status[key] if isinstance(status[key], int) else one_line(str(status[key]), 40)
        for key in _KEYS
        if key in status
    }


def describe_companion(context: Context) -> Outcome:
    status = _status(context)
    if isinstance(status, str):
        return report(f"The Companion is unavailable: {status}.", result={"reachable": False, "reason": status})
    state = "turned off" if status.get("enabled") is False else status.get("state", "running")
    return report(f"The Companion is {state}.", table(status.items()), result={"reachable": True, **status})


COMPANION_STATUS = Tool(
    "companion_status",
    ("system", "companion"),
    "Whether the desktop's Companion bird is running, and its state.",
    "desktop",
    describe_companion,
    fast=True,
    vocabulary=Vocabulary(
        sure="quickshell, desktop|hornero companion|pet|bird|mascot, mascota|pajaro|pajarito del escritorio",
        likely="companion, mascot, the|little bird, companero, la mascota, pajarito, el pajaro",
    ),
)
