"""What goes on around a reply, on stderr: a line for each tool, and a spinner while there is nothing to read."""

import os
import sys
import textwrap
import time
from typing import TYPE_CHECKING

from assistant_service.core.paths import Paths
from assistant_service.core.settings import settings_or_defaults
from assistant_service.core.text import clean, one_line

if TYPE_CHECKING:
    from horneroctl.terminal.signal_style import SignalStyle

_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_SPIN_AFTER_SECONDS = 0.4
_MENTION_AFTER_SECONDS = 2


def takes_styles() -> bool:
    return os.environ.get("TERM", "dumb") != "dumb"


def style_of(level: str) -> "SignalStyle":
    from horneroctl.terminal.signal_style import signal_style

    return signal_style(level, settings_or_defaults(Paths()), {"TERM": "dumb", **os.environ})


def columns(descriptor: int) -> int:
    try:
        return os.get_terminal_size(descriptor).columns or 80
    except OSError:
        return 80


class ActivityLines:
    """`spins` is for a terminal that the caller has to itself: the spinner rewrites its own line, and no other."""

    def __init__(self, *, quiet: bool, spins: bool) -> None:
        self._quiet = quiet
        self._terminal = sys.stderr.isatty()
        self._styled = self._terminal and takes_styles()
        self._spins = spins and self._styled and not quiet
        self._waits: dict[str, tuple[str, float]] = {}
        self._mentioned: set[str] = set()
        self._spinner_shown = False

    def begin(self, key: str, label: str) -> None:
        """The empty key is the wait for the model, which any other takes the place of."""
        self._waits[key] = label, time.monotonic()

    def end(self, key: str) -> None:
        self._waits.pop(key, None)
        self.clear()

    def line(self, text: str) -> None:
        if not self._quiet:
            self.clear()
            self._write(self._faint(self._fit(text) if self._terminal else one_line(text, 300)) + "\n")

    def say(self, text: str) -> None:
        """Whole and plain, and under --quiet too: the person must not miss it."""
        self.clear()
        self._write(clean(text) + "\n")

    def card(self, text: str, light: str) -> None:
        """Its first line, which has the light's word, takes the light's colour."""
        self.clear()
        lines = clean(text).split("\n")
        if self._terminal:  # indented, so that the model's words cannot wrap into what looks like a line of ours
            wrapper = textwrap.TextWrapper(columns(2), subsequent_indent="    ", break_on_hyphens=False)
            lines = [wrapper.fill(line) for line in lines]
        if self._styled:
            on, off = style_of({"red": "stop", "green": "go"}.get(light, "caution")).paint
            lines[0] = f"{on}{lines[0]}{off}"
        self._write("\n".join(lines) + "\n")

    def tick(self) -> None:
        if not self._waits:
            return
        key = next((key for key in self._waits if key), "")
        label, since = self._waits[key]
        elapsed = time.monotonic() - since
        if self._spins and elapsed > _SPIN_AFTER_SECONDS:
            clock = f" {int(elapsed)} s" if elapsed >= 1 else ""
            text = self._fit(f"{_FRAMES[int(elapsed * 10) % len(_FRAMES)]} {label}{clock}")
            self._write(f"\r{self._faint(text)}\x1b[K")
            self._spinner_shown = True
        elif key and not self._spins and elapsed > _MENTION_AFTER_SECONDS and key not in self._mentioned:
            self._mentioned.add(key)
            self.line(f"▸ {label}")

    def clear(self) -> None:
        if self._spinner_shown:
            self._spinner_shown = False
            self._write("\r\x1b[K")

    def _fit(self, text: str) -> str:
        room = columns(2) - 1
        line = one_line(text, room)
        if len(line) * 2 > room and not all(character < "\u1100" or character in "✓✗▸…" for character in line[1:]):
            from wcwidth import wcswidth

            while wcswidth(line) > room:
                line = line[:-2] + "…"
        return line

    def _faint(self, text: str) -> str:
        return f"\x1b[2m{text}\x1b[22m" if self._styled else text

    def _write(self, text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()
