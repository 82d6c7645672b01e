"""The CPU time of a checkup against that of `inxi -Fxz`, with a real systemd, journal and sound server."""

import statistics

from lab import machine, trials
from lab.peers.recording import INXI, installed

_CHECKUP = "horneroctl system diagnose"
_ROUNDS = 15


def _seconds(command: str) -> float:
    """User and system time, with that of every child."""
    timed = f"TIMEFORMAT='%U %S'; time {command} > /dev/null 2>&1"
    return sum(map(float, machine.run(timed, account="ana", timeout=600).stderr.split()))


def compare() -> bool:
    """They take turns, and the median of the turns' ratios counts, since the host's speed drifts."""
    with installed():
        machine.run(trials.AWAIT_IDLE, check=False)
        print(machine.run(f"{INXI} > /dev/null; {_CHECKUP}", account="ana", timeout=600).stdout)
        turns = [(_seconds(_CHECKUP), _seconds(INXI)) for _round in range(_ROUNDS)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    ratios = [one / other for one, other in turns]
    ratio = statistics.median(ratios)
    print(f"{ours:.1f} s against inxi's {theirs:.1f} s: {ratio:.2f} times, from {min(ratios):.2f} to {max(ratios):.2f}")
    return ratio <= 1
