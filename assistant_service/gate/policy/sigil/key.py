"""The Sigil API key, in a file of its own so that the policy can be shared or kept among dotfiles."""

import shlex

from assistant_service.core.errors import AssistantError
from assistant_service.core.files import read_bounded
from assistant_service.core.paths import Paths
from assistant_service.core.secrets import as_key

_STORE = "horneroctl assistant policy sigil enable --key-stdin --yes"


def read_key(paths: Paths) -> str:
    path = paths.sigil_key
    key = as_key((read_bounded(path) or b"").decode(errors="replace"))
    if key is None:
        raise AssistantError("sigil.no-key", f"{paths.show(path)} does not hold a Sigil API key.", _STORE)
    if path.stat().st_mode & 0o077:
        what = f"Other users have access to the Sigil API key in {paths.show(path)}."
        raise AssistantError("sigil.key-exposed", what, f"chmod 600 {shlex.quote(str(path))}")
    return key
