"""Code as Qt rich text, with a class for each kind of token."""

from functools import lru_cache
from html import escape

from horneroctl.terminal.markdown.highlighting import Highlighter
from horneroctl.terminal.markdown.styles import BLUE, CYAN, DIM, GREEN, MAGENTA, RED, Style

_CLASSES = {
    DIM: "comment",
    Style(colour=GREEN): "string",
    Style(colour=CYAN): "constant",
    Style(colour=MAGENTA): "keyword",
    Style(colour=BLUE): "name",
    Style(colour=RED): "removed",
}
_LONGEST_COLOURED = 400  # some lexers take quadratic time over one line


class _Colouring:
    """A block grows at its end, so the lines that it had before are not lexed again."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._highlighter = Highlighter(language)
        self._lines: list[str] = []
        self._html: list[str] = []

    def html(self, code: str) -> str:
        *whole, last = code.split("\n")
        if whole[: len(self._lines)] != self._lines:
            self._highlighter, self._lines, self._html = Highlighter(self._language), [], []
        self._html += [_line(self._highlighter, line) for line in whole[len(self._lines) :]]
        self._lines = whole
        return "<br>".join([*self._html, escape(last)] if last else self._html)


def _line(highlighter: Highlighter, line: str) -> str:
    if len(line) > _LONGEST_COLOURED:
        return escape(line)
    return "".join(
        f'<span class="{_CLASSES[span.style]}">{escape(span.text)}</span>'
        if span.style in _CLASSES
        else escape(span.text)
        for span in highlighter.spans(line)
    )


_colouring = lru_cache(maxsize=8)(_Colouring)


def code_html(code: str, language: str) -> str:
    """A last line without its line feed is still being written, and gets no colour yet."""
    return _colouring(language).html(code)
