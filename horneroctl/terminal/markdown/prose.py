"""A line of a paragraph, a list item or a heading, from its source to wrapped and styled words."""

import re

from horneroctl.terminal.markdown.inline import Inline, Paints
from horneroctl.terminal.markdown.wrapping import Flow

_LONGEST_CLOSING = 24


class Prose:
    """A line that ends inside emphasis stays `open`, for the next one to join if it is of the same paragraph."""

    def __init__(self, inline: Inline, flow: Flow) -> None:
        self._inline = inline
        self._flow = flow
        self.open = True

    def add(self, text: str, paints: Paints, ended: bool) -> None:
        self._flow.add(self._inline.feed(text, paints, ended, may_continue=True))
        if ended and not self._inline.in_emphasis:
            self.close()

    def close(self) -> None:
        if self.open:
            self._flow.add(self._inline.feed("", [], ended=True))
            self._flow.close()
        self.open = False


class Heading(Prose):
    """Holds back what may be the closing marks of `## Title ##`."""

    def __init__(self, inline: Inline, flow: Flow, level: int) -> None:
        super().__init__(inline, flow)
        # In `## Comments begin with #` the last mark is the subject.
        self._closing = re.compile(rf"[ \t]#{{{min(level, 2)},}}[ \t]*\Z")
        self._held = ""
        self._paints: Paints = []

    def add(self, text: str, paints: Paints, ended: bool) -> None:
        text, paints = self._held + text, self._paints + paints
        end = max(len(text.rstrip(" \t#")), len(text) - _LONGEST_CLOSING)
        if ended:
            closing = self._closing.search(text, end)
            end = closing.start() if closing else len(text)
        self._held, self._paints = text[end:], paints[end:]
        super().add(text[:end], paints[:end], ended)
        if ended:
            self.close()
