"""The batch rules: the markup of a whole reply."""

import re
from collections.abc import Callable
from dataclasses import replace

from assistant_service.core.text import clean
from assistant_service.signals.blocks import Blocks
from assistant_service.signals.pairing import Pairing
from assistant_service.signals.rules import Judge, Rules
from assistant_service.signals.spans import EMPTY_REPLY, Layout, Mark, Piece, Resolved, Span
from assistant_service.signals.tags import BEGIN, END, NAME, cut_name, scrub, visible

_EDGE = re.compile(f"[{BEGIN}{END}]")
_REREADS = 4


def resolve_markup(text: str, rules: Rules) -> Resolved:
    """The markup alone, without the pass over suggested commands."""
    pieces, marks = read_markup(text, rules)
    return Resolved(tuple(Layout().place(pieces)), tuple(marks))


def read_markup(text: str, rules: Rules) -> tuple[list[Piece], list[Mark]]:
    text = without_edges(text)
    if not NAME.search(text) and cut_name(text) is None:
        return [Piece(text)], []
    spans: list[Span] = []
    tagged = False

    def mark(pairing: Pairing) -> str:
        nonlocal tagged
        line, found = pairing.marked()
        tagged |= pairing.tagged
        spans.extend(found)
        return line

    marked = _each_line(text, mark)
    if not tagged:
        return [Piece(text)], []
    marked = settle(marked, lambda again: _each_line(again, Pairing.stripped))
    pieces, marks = judge_spans(marked, spans, Judge(rules), by_severity=True)
    return pieces if visible(marked).strip() else [Piece(EMPTY_REPLY)], marks


def without_edges(text: str) -> str:
    return _EDGE.sub("\ufffd", text) if BEGIN in text or END in text else text


def settle(text: str, strip: Callable[[str], str]) -> str:
    """Removing a tag can join its neighbours into another, or change what is code. So read the result again."""
    for _ in range(_REREADS):
        if (stripped := strip(text)) == text:
            return text
        text = stripped
    # Reading once for each level of nesting would take quadratic time.
    return strip(scrub(text))


def judge_spans(marked: str, spans: list[Span], judge: Judge, *, by_severity: bool) -> tuple[list[Piece], list[Mark]]:
    """`marked` has BEGIN and END around the phrase of each of `spans`."""
    parts = _EDGE.split(marked)
    order = range(len(spans))
    marks: dict[int, Mark] = {}
    for index in sorted(order, key=lambda each: spans[each].level.severity) if by_severity else order:
        if visible(phrase := _phrase(parts[2 * index + 1]).strip()).strip():
            marks[index] = judge.decide(spans[index], phrase)
    pieces = [Piece(parts[0])]
    for index, span in enumerate(spans):
        written, after = parts[2 * index + 1 : 2 * index + 3]
        if (mark := marks.get(index)) and mark.shown:
            lead, _, trail = _phrase(written).partition(mark.phrase)
            pieces += Piece(lead), Piece(mark.phrase, replace(span, call=mark.call)), Piece(trail + after)
        else:
            pieces.append(Piece(written + after))
    return pieces, [marks[index] for index in order if index in marks]


def _phrase(written: str) -> str:
    cleaned = clean(written)
    return written if cleaned == written else scrub(cleaned)


def _each_line(text: str, rewrite: Callable[[Pairing], str]) -> str:
    lines = text.split("\n")
    last = text.rstrip().count("\n")
    blocks = Blocks()
    for number, line in enumerate(lines):
        in_block = blocks.read(_EDGE.sub("", line) if BEGIN in line else line).is_code
        if "[" in line and (number == last or NAME.search(line)):
            lines[number] = rewrite(Pairing.read(line, in_block=in_block, ends_reply=number == last))
    return "\n".join(lines)
