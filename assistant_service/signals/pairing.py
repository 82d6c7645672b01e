"""One line's tags: which pair up into spans, which go, and which stay as written."""

from dataclasses import dataclass, field, replace

from assistant_service.signals.blocks import inline_code
from assistant_service.signals.spans import Span
from assistant_service.signals.tags import BEGIN, END, Form, Tag, edges, find_tags, visible

_PROSE = -1


@dataclass
class _Open:
    tag: Tag
    region: int
    closer_in_code: Tag | None = None


@dataclass
class Pairing:
    """Reads `line` as part of a tagged reply. `tagged` says whether the line itself proves that it is one."""

    line: str
    tags: list[Tag] = field(default_factory=list)
    tagged: bool = False
    open_at: int | None = None
    awaits_closer: bool = False
    awaits_backtick: bool = False
    _pairs: list[tuple[Tag, Tag, bool]] = field(default_factory=list)
    _removed: set[int] = field(default_factory=set)
    _in_prose: _Open | None = None
    _in_code: _Open | None = None
    _lookalikes: dict[str, list[Tag]] = field(default_factory=dict)

    @classmethod
    def read(cls, line: str, *, in_block: bool, ends_reply: bool, backticks: tuple[int, ...] = ()) -> "Pairing":
        self = cls(line, find_tags(line, ends_reply=ends_reply))
        ranges, unmatched = ([(0, len(line))], {}) if in_block else inline_code(line, backticks)
        region = 0
        for tag in self.tags:
            while region < len(ranges) and ranges[region][1] <= tag.start:
                region += 1
            if region == len(ranges) or tag.start < ranges[region][0]:
                self._prose(tag)
            elif tag.end <= ranges[region][1]:
                self._code(tag, region)
        self._fall_back()
        opened = [each.tag.start for each in (self._in_prose, self._in_code) if each]
        self.open_at = min(opened, default=None)
        self.awaits_backtick = bool(self.tags) and any(end <= self.tags[-1].start for end in unmatched.values())
        return self

    def marked(self) -> tuple[str, list[Span]]:
        """The line without its tags, with BEGIN and END around each phrase."""
        put = {opener.start: BEGIN for opener, _, _ in self._pairs} | {each.start: END for _, each, _ in self._pairs}
        spans = [replace(tag.span, in_code=True) if code else tag.span for tag, _, code in self._pairs if tag.span]
        return self._without_tags(put), spans

    def stripped(self) -> str:
        return self._without_tags({})

    def _without_tags(self, put: dict[int, str]) -> str:
        parts: list[str] = []
        position = 0
        for tag in self.tags:
            if tag.start in self._removed:
                parts += self.line[position : tag.start], put.get(tag.start) or edges(self.line[tag.start : tag.end])
                position = tag.end
        return "".join(parts) + self.line[position:]

    def _prose(self, tag: Tag) -> None:
        self.tagged |= tag.proof
        if tag.form is Form.LOOKALIKE:
            self._lookalikes.setdefault(tag.kind, []).append(tag)
            self.awaits_closer |= not self.line.startswith("](", tag.end - 1)
            return
        self._removed.add(tag.start)
        if tag.form is Form.OPENER:
            self._fall_back()
            self._in_prose, self._in_code = self._in_prose or _Open(tag, _PROSE), None
        elif tag.form is not Form.MALFORMED:
            self._close_in_prose(tag)

    def _close_in_prose(self, closer: Tag) -> None:
        if self._in_prose:
            if self._in_prose.tag.kind == closer.kind:
                self._pairs.append((self._in_prose.tag, closer, False))
        elif self._in_code and closer.form is Form.CLOSER and self._is_span(self._in_code.tag, closer):
            self._take(self._in_code.tag, closer)
        elif self._lookalikes.get(closer.kind):
            self._removed.add(self._lookalikes[closer.kind].pop().start)
        self._in_prose = self._in_code = None
        self.awaits_closer = False

    def _code(self, tag: Tag, region: int) -> None:
        inner = self._in_code if self._in_code and self._in_code.region == region else None
        if tag.form is Form.OPENER:
            self._in_code = inner or _Open(tag, region)
        elif tag.form is Form.CLOSER and inner and inner.tag.kind == tag.kind:
            if self._is_span(inner.tag, tag):
                self._take(inner.tag, tag, nested=self._in_prose is not None)
            self._in_code = None
        elif tag.form is Form.CLOSER and self._in_prose and self._in_prose.tag.kind == tag.kind:
            self._in_prose.closer_in_code = self._in_prose.closer_in_code or tag

    def _fall_back(self) -> None:
        """A closer in code ends a span begun in prose only if no closer in prose does."""
        if self._in_prose and (closer := self._in_prose.closer_in_code):
            self._take(self._in_prose.tag, closer)
            self._in_prose = None
            self.awaits_closer = True

    def _is_span(self, opener: Tag, closer: Tag) -> bool:
        return opener.kind == closer.kind and bool(visible(self.line[opener.end : closer.start]).strip())

    def _take(self, opener: Tag, closer: Tag, *, nested: bool = False) -> None:
        self.tagged = True
        self._removed |= {opener.start, closer.start}
        if not nested:
            self._pairs.append((opener, closer, True))
