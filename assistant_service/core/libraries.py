"""The command that adds an optional library, however the assistant was installed."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path


def install_command(*requirements: str, arch: str) -> str:
    """`arch` names the same libraries as Arch's packages. An environment that uv has made has no pip."""
    if sys.prefix == sys.base_prefix and Path("/etc/arch-release").exists():
        return f"sudo pacman -S --needed {arch}"
    pip = [sys.executable, "-m", "pip", "install"]
    return shlex.join([*(pip if find_spec("pip") else ["uv", "pip", "install", "-p", sys.executable]), *requirements])
