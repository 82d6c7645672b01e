"""What the start of a line says: the quotes and list items that it is in, and the kind of block that follows."""

import re
from enum import Enum, auto
from typing import NamedTuple

_HEAD_REACH = 200
_DEEPEST = 12

_MARKERS = re.compile(rf"[ \t>#*+\-_=`~0-9.)]{{0,{_HEAD_REACH}}}")
_SPACE = re.compile(r"[ \t]*")
_QUOTE = re.compile(r"[ \t]*>(?!=) ?")
_ITEM = re.compile(r"(?P<indent>[ \t]*)(?P<marker>[-*+]|[0-9]{1,3}[.)])(?:[ \t]+|\Z)")
_RULE = re.compile(r"[ \t]*([-*_=])(?:[ \t]*\1){2,}[ \t]*")
_HEADING = re.compile(r"(#{1,6})[ \t]+")


class Kind(Enum):
    BLANK = auto()
    RULE = auto()
    HEADING = auto()
    FENCE = auto()
    ROW = auto()
    PROSE = auto()


class Container(NamedTuple):
    """A quote (`>`), or a list item with the columns at which the source has its marker and its content."""

    marker: str
    marker_column: int = 0
    content_column: int = 0


QUOTE = Container(">")


class LineStart(NamedTuple):
    kind: Kind
    continued: tuple[Container, ...]
    opened: tuple[Container, ...]
    content: int
    indent: int = 0
    level: int = 0


def read_line_start(line: str, ended: bool, containers: tuple[Container, ...]) -> LineStart | None:
    """None until a character arrives that cannot be part of a marker."""
    markers = _reach(_MARKERS, line, 0)
    whole = markers == len(line) < _HEAD_REACH
    if whole and not ended:
        return None
    # The stand-in keeps a head that is only part of its line from looking like a blank line or a rule.
    head = line[: min(markers + 1, _HEAD_REACH)] + ("" if whole else "x")
    continued, at = _continue(head, containers)
    opened: list[Container] = []
    while len(continued) + len(opened) < _DEEPEST and not _RULE.fullmatch(head, at):
        if quote := _QUOTE.match(head, at):
            opened.append(QUOTE)
            at = quote.end()
        elif item := _ITEM.match(head, at):
            opened.append(Container(item["marker"], _column(head, item.end("indent")), _column(head, item.end())))
            at = item.end()
        else:
            break
    content = _reach(_SPACE, head, at)
    inside = (*continued, *opened)
    margin = max(_column(head, at), inside[-1].content_column if inside else 0)
    start = LineStart(_kind(head, content), continued, tuple(opened), content, max(0, _column(head, content) - margin))
    if heading := _HEADING.match(head, content):
        return start._replace(kind=Kind.HEADING, content=heading.end(), level=len(heading[1]))
    return start


def _continue(head: str, containers: tuple[Container, ...]) -> tuple[tuple[Container, ...], int]:
    at = 0
    for depth, container in enumerate(containers):
        if container == QUOTE:
            if not (quote := _QUOTE.match(head, at)):
                return containers[:depth], at
            at = quote.end()
            continue
        content = _reach(_SPACE, head, at)
        # Models indent by two under `1.` too, which CommonMark would not count as inside the item.
        if content < len(head) and _column(head, content) < container.marker_column + 2:
            return containers[:depth], at
    return containers, at


def _kind(head: str, content: int) -> Kind:
    if content == len(head):
        return Kind.BLANK
    if _RULE.fullmatch(head, content):
        return Kind.RULE
    if head.startswith(("```", "~~~"), content):
        return Kind.FENCE
    return Kind.ROW if head[content] == "|" else Kind.PROSE


def _reach(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _column(head: str, at: int) -> int:
    return len(head[:at].expandtabs(4))
