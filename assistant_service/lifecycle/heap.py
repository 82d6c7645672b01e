"""Giving back the memory of finished runs, which Python and glibc would keep for hundreds of runs more."""

import ctypes
import gc
from contextlib import suppress

_LIBC = ctypes.CDLL(None)


def settle() -> None:
    """What exists once the service has started stays, so no collection need look at it again."""
    gc.freeze()


def shrink() -> None:
    """Runs and HTTP responses end up in reference cycles, and each thread frees into an arena of its own."""
    gc.collect()
    with suppress(AttributeError):  # only glibc has it
        _LIBC.malloc_trim(0)
