"""How to talk to Hermes Agent: its gateway, its configuration and our plugin."""

import sys

# httpx loads its own command line if it can, and with it click, Pygments and rich: megabytes that nothing here uses.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
