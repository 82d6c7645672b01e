"""Markdown that is still arriving. Only its open end is parsed again, and that end is kept short."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from assistant_service.core.envelope import Json
from horneroctl.companion.markdown.blocks import Block, blocks_of

LONGEST_OPEN = 3000
_ITEM_NUMBER = re.compile(r"\d+")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """`Inline` decides which become links."""
        return True

    def normalizeLinkText(self, link: str) -> str:
        """As it was typed: decoded, `%01` would be a signal's mark."""
        return link


# A reference could be defined long after the row that uses it has settled, so references stay as they were typed.
_PARSER = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")


class MarkdownStream:
    def __init__(self, *, words: bool) -> None:
        self._words = words
        self._source = ""
        self._cut: Json | None = None  # the last row of a code block or table that was too long to stay open

    def feed(self, text: str) -> tuple[list[Json], list[Json]]:
        """The rows that will not change again, and those that may. Give it at most LONGEST_OPEN at a time."""
        self._source += text
        settled: list[Json] = []
        while True:
            tokens = _PARSER.parse(self._source)
            blocks = self._blocks(tokens)
            lines = self._source.split("\n")
            if boundary := _boundary(tokens, len(lines) - 1):
                line, number = boundary
                settled += [block.row for block in blocks if block.line < line]
                blocks = [block for block in blocks if block.line >= line]
                self._source, self._cut = "\n".join(lines[line:]), None
                if number is not None:
                    self._source = _ITEM_NUMBER.sub(str(number), self._source, 1)
            if len(self._source) <= LONGEST_OPEN:
                return settled, [block.row for block in blocks]
            settled += self._split()

    def finish(self) -> list[Json]:
        source, self._source = self._source, ""
        blocks = self._blocks(_PARSER.parse(source if source.endswith("\n") else source + "\n"))
        self._cut = None
        return [block.row for block in blocks]

    def _blocks(self, tokens: Sequence[Token]) -> list[Block]:
        blocks = blocks_of(tokens, words=self._words)
        if self._cut and blocks and blocks[0].row["kind"] == self._cut["kind"]:
            if self._cut["kind"] == "code":
                blocks[0].row |= {"first": False, "depth": self._cut["depth"], "glued": self._cut["broken"]}
            else:
                del blocks[0]
                for block in blocks:
                    if block.row["kind"] != "cells" or block.row["header"]:
                        break
                    block.row["shares"] = self._cut["shares"]
        return blocks

    def _split(self) -> list[Json]:
        """Settle the head of one long block. The rest begins with what it needs to be read in the same way."""
        window = self._source[: LONGEST_OPEN - 1]
        least = LONGEST_OPEN // 2
        end = window.rfind("\n", least) + 1 or window.rfind(". ", least) + 1 or window.rfind(" ", least) + 1
        head, rest = self._source[: end or len(window)], self._source[end or len(window) :]
        tokens = _PARSER.parse(head)
        rows = [block.row for block in self._blocks(tokens)]
        opening, self._cut = _opening(tokens, head.split("\n")), None
        if rows and opening is not None and len(opening) < least // 2:
            self._cut = rows[-1]
            self._cut |= {"last": False, "broken": not head.endswith("\n")}
            rest = opening + rest
        self._source = rest
        return rows


def _boundary(tokens: Sequence[Token], whole_lines: int) -> tuple[int, int | None] | None:
    """The last line on which an outermost block or list item surely starts, and that item's number.

    Half a line proves nothing: `#` may yet become `#hashtag`, and belong to the paragraph above.
    """
    found, number = None, None
    for token in tokens:
        if token.level == 0:
            number = int(token.attrs.get("start", 1)) - 1 if token.type == "ordered_list_open" else None
        is_item = token.level == 1 and token.type == "list_item_open"
        if is_item and number is not None:
            number += 1
        if (token.level == 0 or is_item) and token.map and 0 < token.map[0] < whole_lines:
            found = token.map[0], number if is_item else None
    return found


def _opening(tokens: Sequence[Token], lines: Sequence[str]) -> str | None:
    """The lines that opened the fence or table in which the source ends."""
    last = next((each for each in reversed(tokens) if each.type in ("fence", "table_open", "paragraph_open")), None)
    if last is None or last.map is None or last.type == "paragraph_open":
        return None
    start, end = last.map
    if end < len(lines) - (lines[-1] == ""):
        return None
    if last.type == "table_open":
        return f"{lines[start]}\n{lines[start + 1]}\n"
    closed = end - start - 1 > len(last.content.splitlines())
    if closed:
        return None
    # In a list or a quote, the rest of the code is still indented or quoted.
    lead = lines[start][: lines[start].index(last.markup)]
    lead = "- ".ljust(len(lead))[: len(lead)] if len(lead) > 1 and ">" not in lead else lead
    in_mid_line = re.sub("[^>]", " ", lead) if lines[-1] else ""
    return f"{lead}{last.markup}{last.info}\n{in_mid_line}"
