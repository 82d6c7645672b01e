"""What the service tells the systemd that started it."""

import socket
from collections.abc import Mapping
from contextlib import suppress

from assistant_service.core import exec
from assistant_service.core.errors import AssistantError
from assistant_service.lifecycle.systemd import SERVICE_UNIT


def announce_leaving(env: Mapping[str, str]) -> None:
    """A D-Bus activation is lost on a unit that still counts as running. For one that is stopping, it is queued."""
    if address := env.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager, suppress(OSError):
            manager.sendto(b"STOPPING=1", "\0" + address[1:] if address.startswith("@") else address)


def excuse_start(env: Mapping[str, str]) -> None:
    """Each call to a disabled assistant starts it, and those starts must not use up the limit that is for crashes."""
    if "NOTIFY_SOCKET" in env:
        own = {name: value for name, value in env.items() if name != "NOTIFY_SOCKET"}
        with suppress(AssistantError):
            exec.run(["systemctl", "--user", "reset-failed", SERVICE_UNIT], own, seconds=2)
