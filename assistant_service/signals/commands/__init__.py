"""Judging the shell commands that a reply suggests. They are only ever read."""
