"""The markup of a reply that is still arriving.

Text flows until something may be a tag. From there it is held, and read by the batch rules at fixed checkpoints
until nothing in it can change, the line ends or the bound is reached. The checkpoints depend on the text alone, so
the output does not depend on how the deltas were cut.
"""

import re

from assistant_service.signals.blocks import Blocks, inline_code
from assistant_service.signals.markup import judge_spans, settle, without_edges
from assistant_service.signals.pairing import Pairing
from assistant_service.signals.rules import Judge, Rules
from assistant_service.signals.spans import EMPTY_REPLY, Piece
from assistant_service.signals.tags import NAME, Form, cut_name, unfinished_names, visible

_ROOM_FOR_TAGS = 384
_EARLY_CHECKPOINT = re.compile(r"\]|(?<=[\]`])[^`]")
_LATER_CHECKPOINT = re.compile(r"/[^\[\]/]*+\]|`[^`]")
_MOST_CHECKPOINTS = 12
_DEEPEST_JOIN = 3
_MEANT_AS_A_TAG = re.compile(r"\[\s*\w+(?:\s*[:=]\s*|\s+)[A-Za-z]")
_ENOUGH_OF_A_LINE = 256


class MarkupStream:
    """Its pieces have no words and no offsets yet."""

    def __init__(self, rules: Rules) -> None:
        self.bound = _ROOM_FOR_TAGS + rules.budget.characters
        self._judge = Judge(rules, every_stop=True)
        self._shown = _Shown()
        self._held = ""
        self._checked = self._checkpoints = 0
        self._tagged = False
        self._blank: str | None = ""

    def feed(self, delta: str) -> list[Piece]:
        return self._without_blank_start(self._advance(self._held + without_edges(delta), ended=False))

    @property
    def flowing(self) -> bool:
        """Whether text with no bracket in it would come out at once."""
        return not self._held and self._blank is None

    def passed(self, text: str) -> None:
        """Take note of text that was shown without being fed."""
        self._shown.add(text)

    def finish(self) -> list[Piece]:
        pieces = self._without_blank_start(self._advance(self._held, ended=True))
        if self._blank is not None:
            return [Piece(EMPTY_REPLY if self._tagged else self._blank)]
        return pieces

    def _without_blank_start(self, pieces: list[Piece]) -> list[Piece]:
        """White space waits at the very start, since a reply of nothing else may become EMPTY_REPLY."""
        if self._blank is None:
            return pieces
        text = "".join(piece.text for piece in pieces)
        if not visible(text).strip() and len(self._blank) + len(text) <= self.bound:
            self._blank += text
            return []
        blank, self._blank = self._blank, None
        return [Piece(blank), *pieces]

    def _advance(self, text: str, *, ended: bool) -> list[Piece]:
        pieces: list[Piece] = []
        position = 0
        while position < len(text):
            name = NAME.search(text, position)
            start = unfinished_names(text, position, name.start() if name else len(text), _DEEPEST_JOIN + (not name))
            if start > position:
                pieces.append(Piece(text[position:start]))
                self._shown.add(pieces[-1].text)
            position = start
            if position == len(text) or not (name or ended):
                break
            window = text[position : position + self.bound + 1]
            if not (length := self._release(window, ended, pieces)):
                break
            position += length
        self._held = text[position:]
        return pieces

    def _release(self, window: str, ended: bool, pieces: list[Piece]) -> int:
        """Resolve the start of `window` into `pieces`, and say how much of it that took. Zero means wait."""
        line, newline, _ = window.partition("\n")
        too_long = len(line) > self.bound
        line = line[: self.bound]
        while checkpoint := self._next_checkpoint(line):
            self._checked, self._checkpoints = checkpoint.end(), self._checkpoints + 1
            pairing = self._shown.read(line[: self._checked])
            if self._is_settled(pairing):
                return self._take(pairing, pieces)
        if too_long:
            return self._take(self._shown.read(self._safe_part(line)), pieces, forced=True)
        if newline or ended:
            return self._take(self._shown.read(line, ends_reply=not newline), pieces, ends_reply=not newline)
        return 0

    def _next_checkpoint(self, line: str) -> re.Match[str] | None:
        if self._checkpoints >= _MOST_CHECKPOINTS:
            return None
        return (_EARLY_CHECKPOINT if self._checkpoints < 2 else _LATER_CHECKPOINT).search(line, self._checked)

    def _is_settled(self, pairing: Pairing) -> bool:
        if pairing.open_at is not None or pairing.awaits_closer or pairing.awaits_backtick:
            return False
        line = pairing.line
        if self._unfinished(self._reread(pairing.stripped())) is not None:
            return False
        if self._shown.in_block() or not pairing.tags or pairing.tags[-1].form is not Form.MALFORMED:
            return self._unfinished(line) is None
        last = pairing.tags[-1]
        # A `(` may yet make it a link; a closer may yet show that the reply is a tagged one.
        suspect = not (self._tagged or pairing.tagged) and _MEANT_AS_A_TAG.match(line, last.start)
        return last.end < len(line) and not suspect and self._unfinished(line) is None

    @staticmethod
    def _unfinished(text: str) -> int | None:
        """Where a last `[` begins that may still become a tag."""
        start = text.rfind("[")
        if start >= 0 and text.find("]", start) < 0 and NAME.match(text, start):
            return unfinished_names(text, 0, start, _DEEPEST_JOIN)
        start = unfinished_names(text, 0, len(text), _DEEPEST_JOIN + 1)
        return start if start < len(text) else None

    def _reread(self, text: str, *, ends_reply: bool = False) -> str:
        if not NAME.search(text) and cut_name(text) is None:
            return text
        return settle(text, lambda again: self._shown.read(again, ends_reply=ends_reply).stripped())

    def _safe_part(self, line: str) -> str:
        """At the bound, spare the span or the tag that has only just begun."""
        return line[: self._shown.read(line).open_at or self._unfinished(line) or len(line)]

    def _take(self, pairing: Pairing, pieces: list[Piece], *, ends_reply: bool = False, forced: bool = False) -> int:
        self._checked = self._checkpoints = 0
        self._tagged |= pairing.tagged
        marked, spans = pairing.marked() if self._tagged else (pairing.line, [])
        if marked != pairing.line:
            marked = self._reread(marked, ends_reply=ends_reply)
            # What was shown cannot be taken back, so keep it from joining what follows into a tag.
            marked = "\ufffd" + marked if self._shown.ends_in_part_of_a_name() else marked
            marked += "\ufffd" if forced and self._unfinished(marked) is not None else ""
        found, _ = judge_spans(marked, spans, self._judge, by_severity=False)
        pieces += (piece for piece in found if piece.text)
        self._shown.add("".join(piece.text for piece in found))
        return len(pairing.line)


class _Shown:
    """What the text shown so far means for the next tag: whether it stands in code."""

    def __init__(self) -> None:
        self._blocks = Blocks()
        self._line: list[str] = []
        self._counted = 0
        self._head = ""
        self._tail = ""
        self._backticks: tuple[int, ...] = ()
        self._in_block: bool | None = None

    def add(self, text: str) -> None:
        *ended, rest = text.split("\n")
        if ended:
            ended[0] = "".join(self._line) + ended[0]
            for line in ended:
                self._blocks.read(line)
            self._line, self._counted, self._backticks, self._head, self._tail = [], 0, (), "", ""
        if len(self._head) < _ENOUGH_OF_A_LINE:
            self._head, self._in_block = (self._head + rest)[:_ENOUGH_OF_A_LINE], None
        self._tail = (self._tail + rest)[-_ENOUGH_OF_A_LINE:]
        self._line.append(rest)

    def in_block(self) -> bool:
        if self._in_block is None:
            self._in_block = self._blocks.peek(self._head + "[").is_code
        return self._in_block

    def ends_in_part_of_a_name(self) -> bool:
        return unfinished_names(self._tail, 0, len(self._tail), 1) < len(self._tail)

    def read(self, held: str, *, ends_reply: bool = False) -> Pairing:
        if self._counted < len(self._line):
            self._backticks = tuple(inline_code("".join(self._line[self._counted :]), self._backticks).unmatched)
            self._counted = len(self._line)
        return Pairing.read(held, in_block=self.in_block(), ends_reply=ends_reply, backticks=self._backticks)
