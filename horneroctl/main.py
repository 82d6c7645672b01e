"""The entry point: global flags, the hand-over, and the turning of every ending into an exit code."""

import os
import sys

from horneroctl.handover import hand_over


def main() -> int:
    arguments = sys.argv[1:]
    hand_over(arguments)
    try:
        from horneroctl.dispatch import dispatch

        status = dispatch(arguments)
        if sys.stdout:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has all it wants. Without this, Python complains while it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 1
    return status
