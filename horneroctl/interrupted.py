"""Ctrl-C, with something to report."""

from collections.abc import Mapping


class Interrupted(KeyboardInterrupt):
    """Raised once the work has been stopped; `data` goes into the envelope."""

    def __init__(self, data: Mapping[str, object]) -> None:
        super().__init__()
        self.data = data
