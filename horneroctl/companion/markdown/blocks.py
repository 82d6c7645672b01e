"""Parsed Markdown as a flat list of rows, so that a view need only build those that are in sight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from markdown_it.token import Token

from assistant_service.core.envelope import Json
from horneroctl.companion.markdown.code import code_html
from horneroctl.companion.markdown.inline import Inline
from horneroctl.companion.markdown.marks import runnable, unmarked

_BULLETS = "•◦"
_NARROWEST, _WIDEST = 6, 36


@dataclass
class Block:
    """A row, and the line of the source on which it starts."""

    line: int
    row: Json


@dataclass
class _Nesting:
    """`lists` holds the next number of each open list, or None for bullets."""

    lists: list[int | None] = field(default_factory=list)
    quotes: int = 0
    marker: str = ""
    heading: int = 0

    def follow(self, token: Token) -> None:
        match token.type:
            case "bullet_list_open":
                self.lists.append(None)
            case "ordered_list_open":
                self.lists.append(int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                self.lists.pop()
            case "list_item_open":
                number = self.lists[-1]
                self.marker = _BULLETS[(len(self.lists) - 1) % 2] if number is None else f"{number}."
                self.lists[-1] = None if number is None else number + 1
            case "blockquote_open" | "blockquote_close":
                self.quotes += token.nesting
            case "heading_open" | "heading_close":
                self.heading = int(token.tag[1]) if token.nesting > 0 else 0

    def place(self, token: Token, row: Json) -> Block:
        marker, self.marker = self.marker, ""
        where = {"depth": len(self.lists), "quoted": self.quotes > 0, "marker": marker}
        return Block(token.map[0] if token.map else 0, row | where)


def blocks_of(tokens: Sequence[Token], *, words: bool) -> list[Block]:
    nesting, blocks = _Nesting(), []
    stream = iter(tokens)
    for token in stream:
        nesting.follow(token)
        if token.type == "inline":
            text = Inline(token.children or (), words=words)
            row = {"kind": "text", "html": text.html, "plain": text.plain, "links": text.links}
            blocks.append(nesting.place(token, row | {"heading": nesting.heading}))
        elif token.type in ("fence", "code_block"):
            blocks.append(nesting.place(token, _code(token)))
        elif token.type == "hr":
            blocks.append(nesting.place(token, {"kind": "rule", "plain": ""}))
        elif token.type == "table_open":
            blocks += [nesting.place(start, row) for start, row in _table(stream, words)]
    return blocks


def _code(token: Token) -> Json:
    language = next(iter(unmarked(token.info).split()), "")[:24]
    html = code_html(unmarked(token.content), language.lower())
    # No last line feed: pasted into a shell, it would run the command at once.
    plain = runnable(token.content).removesuffix("\n")
    return {"kind": "code", "language": language, "html": html, "plain": plain, "first": True, "last": True}


def _table(stream: Iterator[Token], words: bool) -> Iterator[tuple[Token, Json]]:
    lines: list[tuple[Token, list[Inline]]] = []
    aligns: list[str] = []
    for token in stream:
        if token.type == "table_close":
            break
        if token.type == "tr_open":
            lines.append((token, []))
        elif token.type == "th_open":
            aligns.append(str(token.attrs.get("style", "left")).removeprefix("text-align:"))
        elif token.type == "inline":
            lines[-1][1].append(Inline(token.children or (), words=words))
    columns = zip(*(cells for _, cells in lines), strict=True)
    widths = [min(_WIDEST, max(_NARROWEST, *(len(cell.plain) for cell in column))) + 4 for column in columns]
    for index, (start, cells) in enumerate(lines):
        row: Json = {"kind": "cells", "cells": [cell.html for cell in cells], "header": index == 0, "aligns": aligns}
        row |= {"plain": "\t".join(cell.plain for cell in cells), "shares": [width / sum(widths) for width in widths]}
        yield start, row | {"links": [link for cell in cells for link in cell.links]}
