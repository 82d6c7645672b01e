"""Timing commands side by side, and the rows that report it."""

import os
import pty
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from support.home import Home

Trial = Callable[[], float]


@dataclass(frozen=True)
class Row:
    """`holds` is None for a figure that has no target."""

    measure: str
    figure: str
    target: str = ""
    holds: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "holds", False: "**missed**", None: ""}[self.holds]
        return f"| {self.measure} | {self.figure} | {self.target} | {verdict} |"


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.02 else 0}f} ms"


def in_rounds(trials: Mapping[str, Trial], rounds: int) -> list[dict[str, float]]:
    """Each round runs every trial once, so that a busy moment falls on all alike. One more round warms the caches."""
    return [{name: trial() for name, trial in trials.items()} for _ in range(rounds + 1)][1:]


def medians(trials: Mapping[str, Trial], rounds: int) -> dict[str, float]:
    return medians_of(in_rounds(trials, rounds))


def medians_of(times: list[dict[str, float]]) -> dict[str, float]:
    return {name: statistics.median(each[name] for each in times) for name in times[0]}


def whole(home: Home, *arguments: str, expect: str, program: object = None) -> Trial:
    """From the start of a command to its end. A run that does not print `expect` is an error, never a fast time."""

    def trial() -> float:
        start = time.perf_counter()
        process = home.start(*arguments, program=program)
        out, err = process.communicate()  # with a timeout, it would poll for the exit
        took = time.perf_counter() - start
        if process.returncode or expect.encode() not in out:
            raise RuntimeError(f"{program or 'horneroctl'} {' '.join(arguments)} failed:\n{(out + err).decode()}")
        return took

    return trial


def until_text(home: Home, *arguments: str, expect: str, terminal: bool) -> Trial:
    """From the start of a command until `expect` is on its output, which is a pipe or a terminal."""

    def trial() -> float:
        reading, writing = pty.openpty() if terminal else os.pipe()
        with ExitStack() as stack:
            stack.callback(os.close, reading)
            start, seen, took = time.perf_counter(), b"", None
            errors = writing if terminal else subprocess.DEVNULL
            stack.enter_context(home.start(*arguments, stdout=writing, stderr=errors, env={"TERM": "xterm-256color"}))
            os.close(writing)
            with suppress(OSError):  # which is how a terminal ends
                while piece := os.read(reading, 65536):
                    seen += piece
                    if took is None and expect.encode() in seen:
                        took = time.perf_counter() - start
        if took is None:
            raise RuntimeError(f"horneroctl {' '.join(arguments)} failed:\n{seen.decode()}")
        return took

    return trial
