"""Which addresses the window offers to open, and how it spells them."""

import re
from urllib.parse import quote, urlsplit, urlunsplit

BARE_ADDRESS = re.compile(r"(\bhttps?://(?:[^\s<>\"()]|\([^\s<>\"()]*\))+(?<![.,;:!?'\]*_]))", re.IGNORECASE)
_KEPT = "%/:@!$&'()*+,;=?~[]"
_LONGEST = 2000


def web_address(address: str) -> str | None:
    """The address in ASCII, so that no letter can pass for another. None unless it is http(s) and names a host.

    A user name is refused too: `https://bank.example@other.example` reads as the wrong host.
    """
    try:
        parts = urlsplit(address)
        host = parts.netloc.encode("idna").decode()
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            return None
    except ValueError:
        return None
    if not re.fullmatch(r"[\w.:\[\]-]+", host):
        return None
    spelled = urlunsplit((parts.scheme, host, *(quote(part, _KEPT) for part in parts[2:])))
    return spelled if len(spelled) <= _LONGEST else None
