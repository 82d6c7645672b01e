"""What the gateway has said, wherever it ran."""

from pathlib import Path

from assistant_service.core.files import read_tail
from assistant_service.core.secrets import mask_secrets
from assistant_service.core.text import clean
from assistant_service.lifecycle.installation import Installation
from assistant_service.lifecycle.systemd import GATEWAY_UNIT, Systemd


def gateway_log(installation: Installation, lines: int) -> str:
    """Hermes's own log, then what it printed."""
    printed = Systemd(installation.env).journal(GATEWAY_UNIT, lines) or _tail(installation.paths.gateway_output, lines)
    text = _tail(installation.profile.home / "logs/gateway.log", lines) + "\n" + printed
    return mask_secrets(clean(text).strip())[0]


def _tail(path: Path, lines: int) -> str:
    return "\n".join((read_tail(path, 1000 * lines) or "").splitlines()[-lines:])
