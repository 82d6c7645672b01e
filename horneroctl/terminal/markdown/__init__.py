"""Markdown for a terminal, drawn while it streams and never redrawn."""

from horneroctl.terminal.markdown.stream import MarkdownStream

__all__ = ["MarkdownStream"]
