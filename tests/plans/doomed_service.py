"""The real service, which gets a SIGKILL just before or after it writes the Nth row of a plan's ledger."""

import itertools
import os
import signal
import sys

from assistant_service import daemon
from assistant_service.conversation.activity import Activity
from assistant_service.store.plans import Plans

fatal, rows = (int(sys.argv[1]), sys.argv[2]), itertools.count(1)
record, close_when_idle = Plans.record, Activity.close_when_idle


def die_at(moment):
    if moment == fatal:
        os.kill(os.getpid(), signal.SIGKILL)


def record_or_die(*arguments):
    row = next(rows)
    die_at((row, "before"))
    seq = record(*arguments)
    die_at((row, "after"))
    return seq


def announce(*arguments):
    print("listening", flush=True)
    close_when_idle(*arguments)


Plans.record, Activity.close_when_idle = record_or_die, announce
sys.exit(daemon.main())
