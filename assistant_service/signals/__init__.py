"""Inline signals in a reply. No I/O."""
