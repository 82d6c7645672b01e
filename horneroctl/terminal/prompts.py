"""Asking the person, on /dev/tty alone: piped text must never answer a prompt."""

import os
import select
import sys
import termios
from collections.abc import Callable
from contextlib import suppress

from assistant_service.core.text import clean
from horneroctl.cli import invocation


def can_prompt() -> bool:
    """A compositor's children can inherit a terminal that nobody sees, hence the test for the foreground."""
    if invocation().json or not (sys.stderr and sys.stderr.isatty()):
        return False
    try:
        return os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    except OSError:
        return False


def read_line(prompt: str, withdrawn: Callable[[], bool] = lambda: False) -> str | None:
    """One typed line, or None if the question was withdrawn first."""
    terminal = os.open("/dev/tty", os.O_RDWR)
    try:
        with suppress(termios.error):
            termios.tcflush(terminal, termios.TCIFLUSH)  # what was typed ahead is no answer to this question
        os.write(terminal, clean(prompt).encode())
        while not select.select([terminal], [], [], 0.1)[0]:
            if withdrawn():
                termios.tcflush(terminal, termios.TCIFLUSH)
                os.write(terminal, b"\n")
                return None
        line = os.read(terminal, 4096)
        if not line.endswith(b"\n"):
            os.write(terminal, b"\n")
        return line.decode(errors="replace").strip()
    finally:
        os.close(terminal)


def agrees(question: str, withdrawn: Callable[[], bool] = lambda: False) -> bool | None:
    """Anything but a yes is a no."""
    answer = read_line(f"{question} [y/N] ", withdrawn)
    return None if answer is None else answer.lower() in ("y", "yes")
