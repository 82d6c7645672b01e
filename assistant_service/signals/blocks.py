"""Where Markdown's code is, a line at a time. A full parser needs the whole reply, and the stream cannot wait."""

import re
from enum import Enum, auto
from typing import NamedTuple

_QUOTE = 0
_DEEPEST = 32
_MAY_BE_MARKUP = frozenset(" \t\r>*+-_=#`~0123456789")
_QUOTE_MARK = re.compile(r" {0,3}> ?")
_ITEM_MARK = re.compile(r" {0,3}(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?! )| |\r?$)")
_FENCE = re.compile(r" {0,3}(?:(`{3,}+)([^`]*)|(~{3,}+)(.*))")
_RULE = re.compile(r" {0,3}([-*_])(?: *+\1){2,}+\s*")
_UNDERLINE = re.compile(r" {0,3}(?:=++|-++)\s*")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s|$)")
_MARKERS = re.compile(r"[ \t>*+.)\d-]*")
_TICKS = re.compile(r"(\\*+)(`++)|\\++")


class Kind(Enum):
    BLANK = auto()
    PROSE = auto()
    OPENING_FENCE = auto()
    FENCED = auto()
    CLOSING_FENCE = auto()
    INDENTED = auto()


class Line(NamedTuple):
    """`content` lacks the marks of quotes and lists; for an opening fence it is the info string."""

    kind: Kind
    content: str
    continues: bool = False

    @property
    def is_code(self) -> bool:
        return self.kind is not Kind.PROSE and self.kind is not Kind.BLANK


class Blocks:
    """Follows quotes, list items, fences and indented code."""

    def __init__(self) -> None:
        self.fence = ""
        self._containers: tuple[int, ...] = ()  # a list item's width, or _QUOTE
        self._open = Kind.BLANK

    @property
    def margin(self) -> str:
        """What a new line must begin with to stay in the current quote or list item."""
        return "".join(" " * width if width else "> " for width in self._containers)

    def peek(self, text: str) -> Line:
        state = self.fence, self._containers, self._open
        line = self.read(text)
        self.fence, self._containers, self._open = state
        return line

    def read(self, text: str) -> Line:
        if text and text[0] not in _MAY_BE_MARKUP and not self._containers and not self.fence:
            continues, self._open = self._open is Kind.PROSE, Kind.PROSE
            return Line(Kind.PROSE, text, continues)
        if not (text or self.fence or _QUOTE in self._containers):
            return self._begin(text, after_code=self._open is Kind.INDENTED)
        if "\t" in text and (indent := _MARKERS.match(text)):
            text = indent[0].expandtabs(4) + text[indent.end() :]
        depth, text = self._enter(text)
        # A model often forgets to indent code under a list item, and means it as code all the same.
        if self.fence and _QUOTE not in self._containers[depth:]:
            return self._fenced(text)
        self.fence = ""
        stays = depth == len(self._containers)
        if stays and self._open is Kind.PROSE and _UNDERLINE.fullmatch(text):
            self._open = Kind.BLANK
            return Line(Kind.PROSE, text, True)
        opened, text = _new_containers(text, _DEEPEST - depth)
        if self._open is Kind.PROSE and not opened and _continues_paragraph(text):
            return Line(Kind.PROSE, text, True)
        self._containers = self._containers[:depth] + opened
        return self._begin(text, after_code=stays and not opened and self._open is Kind.INDENTED)

    def _enter(self, text: str) -> tuple[int, str]:
        for depth, width in enumerate(self._containers):
            if width == _QUOTE:
                if not (mark := _QUOTE_MARK.match(text)):
                    return depth, text
                text = text[mark.end() :]
            elif text[:width].strip():
                return depth, text
            else:
                text = text[width:]
        return len(self._containers), text

    def _fenced(self, text: str) -> Line:
        mark = text.strip()
        if mark.startswith(self.fence) and not mark.strip(self.fence[0]) and not text.startswith("    "):
            self.fence = ""
            return Line(Kind.CLOSING_FENCE, "", True)
        return Line(Kind.FENCED, text, True)

    def _begin(self, text: str, *, after_code: bool) -> Line:
        if not text.strip():
            self._open = Kind.INDENTED if after_code else Kind.BLANK
            return Line(Kind.BLANK, "", after_code)
        if text.startswith("    "):
            self._open = Kind.INDENTED
            return Line(Kind.INDENTED, text[4:], after_code)
        if fence := _FENCE.fullmatch(text):
            self.fence, self._open = fence[1] or fence[3], Kind.BLANK
            return Line(Kind.OPENING_FENCE, (fence[2] or fence[4] or "").strip())
        self._open = Kind.PROSE if _continues_paragraph(text) else Kind.BLANK
        return Line(Kind.PROSE, text)


def _new_containers(text: str, most: int) -> tuple[tuple[int, ...], str]:
    opened: list[int] = []
    while text[:1] in _MAY_BE_MARKUP and len(opened) < most and not _RULE.fullmatch(text):
        if mark := _QUOTE_MARK.match(text):
            opened.append(_QUOTE)
        elif mark := _ITEM_MARK.match(text):
            opened.append(mark.end() + (not mark[0].endswith(" ")))
        else:
            break
        text = text[mark.end() :]
    return tuple(opened), text


def _continues_paragraph(text: str) -> bool:
    if text[:1] not in _MAY_BE_MARKUP:
        return bool(text.strip())
    return bool(text.strip()) and not (_FENCE.fullmatch(text) or _HEADING.match(text) or _RULE.fullmatch(text))


class InlineCode(NamedTuple):
    """`ranges` lie between the backticks. `unmatched` maps the length of each run with no partner to its end."""

    ranges: list[tuple[int, int]]
    unmatched: dict[int, int]


def inline_code(text: str, earlier: tuple[int, ...] = ()) -> InlineCode:
    """`earlier` holds the lengths of the unmatched runs in the line before `text`."""
    ranges: list[tuple[int, int]] = []
    unmatched = dict.fromkeys(earlier, 0)
    for run in _TICKS.finditer(text) if "`" in text else ():
        length = len(run[2] or "")
        if length in unmatched:
            start = unmatched[length]
            while unmatched.popitem()[0] != length:
                pass
            while ranges and ranges[-1][0] >= start:
                ranges.pop()
            ranges.append((start, run.start(2)))
        elif length and (length := length - len(run[1]) % 2):
            unmatched.setdefault(length, run.end())
    return InlineCode(ranges, unmatched)
