"""A fenced block of code, shown flush left and unwrapped so that it can be copied as it is."""

import re
from collections.abc import Callable

from horneroctl.terminal.markdown.styles import DIM, Pen, Span
from horneroctl.terminal.markdown.wrapping import NEWLINE, columns

OPENING = re.compile(r"(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)")

_EDGE_COLUMNS = 40
_PLAIN_LANGUAGES = ("", "text", "txt", "plain", "plaintext", "output", "log")


class Fence:
    def __init__(self, pen: Pen, width: Callable[[], int], lead: str, opening: re.Match[str]) -> None:
        """`lead` is what stood before the fence on its line: indentation, list markers and quote marks."""
        self._pen = pen
        self._width = width
        self._fence = opening["fence"]
        indent = len(lead.rpartition(">")[2].removeprefix(" ") if ">" in lead else lead)
        self._lead = re.compile(rf"(?:[ \t]*> ?){{{lead.count('>')}}}[ \t]{{0,{indent}}}")
        self._closing = re.compile(rf" {{0,3}}{self._fence}{self._fence[0]}*[ \t]*")
        info = opening["info"].strip()
        language = re.split(r"[\s,:{]", info.lower(), maxsplit=1)[0]
        self._highlight: Callable[[str], list[Span]] | None = None
        if pen.colour and language not in _PLAIN_LANGUAGES:
            from horneroctl.terminal.markdown.highlighting import Highlighter

            self._highlight = Highlighter(language).spans
        self._edge(info)

    def code_in(self, line: str) -> str | None:
        """The line without the block's own lead, or None if it has left the quote that the block is in."""
        lead = self._lead.match(line)
        return line[lead.end() :] if lead else None

    def ends_at(self, code: str) -> bool:
        return bool(self._closing.fullmatch(code))

    def write(self, code: str) -> None:
        self._pen.write(*(self._highlight(code) if self._highlight else [Span(code)]), NEWLINE)

    def close(self) -> None:
        self._edge("")

    def _edge(self, label: str) -> None:
        if self._pen.styled:
            edge = f"── {label} " if label else ""
            edge += "─" * (min(self._width(), _EDGE_COLUMNS) - columns(edge))
        else:
            edge = self._fence + label
        self._pen.write(Span(edge, DIM), NEWLINE)
