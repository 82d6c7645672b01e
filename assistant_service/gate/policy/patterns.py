"""Argument patterns. Pattern and value are reduced to the same plain words, so that spelling decides nothing."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Mapping

_DROPPED = re.compile(r"\\\r?\n|[\\'\"]")
_PUNCTUATION = re.compile(r"([;|&()<>`=,:@\[\]{}])")
_HOME = re.compile(r"(?<![^\s;|&(<>`=,:@\[{])(?:~|\$home|\$\{home\})(?![\w.-])")
_NOT_ASCII = re.compile(r"[^\t-\r -~]")


def fold(text: str) -> str:
    """Without case, look-alike forms and characters that cannot be seen."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    unseen = {
        ord(each): " " if kind == "Cc" else None
        for each in set(_NOT_ASCII.findall(folded))
        if (kind := unicodedata.category(each)) in ("Cc", "Cf")
    }
    return folded.translate(unseen).strip()


def _words(text: str, home: str) -> list[str]:
    folder = fold(home)
    return " ".join(_PUNCTUATION.split(_HOME.sub(lambda _: folder, _DROPPED.sub("", fold(text))))).split()


class Pattern:
    """Matches a run of whole words anywhere in a value. `*` stands for any text and `?` for one character."""

    def __init__(self, text: str, home: str) -> None:
        self.text = text
        plain = " ".join(_words(text, home))
        self.is_blank = not plain
        self.matches_all = bool(plain) and not plain.strip("* ")
        pieces = [".".join(map(re.escape, piece.split("?"))) for piece in plain.split("*")]
        pieces[0] = "(?<=[ /.])" + pieces[0]
        if not re.search(r"[^ /]/\Z", plain):  # a folder covers what is in it, but a lone / is only the root
            pieces[-1] += "(?=[ /.?#])"
        self._pieces = [re.compile(piece) for piece in pieces]

    def found_in(self, reading: str) -> bool:
        """Each piece is taken at its first place, which is never worse than a later one, so nothing is retried."""
        position = 0
        for piece in self._pieces:
            if not (found := piece.search(reading, position)):
                return self.matches_all
            position = found.end() - found[0].endswith(" ")  # so that "a * b" also matches "a b"
        return True


class Arguments:
    """One call's arguments, as patterns see them."""

    def __init__(self, arguments: object, home: str) -> None:
        self._arguments = arguments
        self._home = home
        self._readings: dict[str | None, list[str]] = {}

    def match(self, name: str | None, patterns: tuple[Pattern, ...]) -> bool:
        """Whether the argument of this name, at any depth, fits one of the patterns. None stands for any argument."""
        if name not in self._readings:
            self._readings[name] = [reading for value in self._values(name) for reading in self._read(value)]
        return any(pattern.found_in(reading) for pattern in patterns for reading in self._readings[name])

    def _values(self, name: str | None) -> Iterator[object]:
        waiting = [self._arguments]
        if name is None and not isinstance(self._arguments, Mapping):
            yield waiting.pop()
        while waiting:
            holder = waiting.pop()
            if isinstance(holder, list | tuple):
                waiting += holder
            elif isinstance(holder, Mapping):
                for key, value in holder.items():
                    if value is not None and (name is None or fold(str(key)) == name):
                        yield value
                    else:
                        waiting.append(value)

    def _read(self, value: object) -> set[str]:
        """As it is written, and with `//`, `.` and `..` resolved in whatever looks like a path."""
        words = _words(" ".join(_leaves(value)), self._home)
        resolved = [posixpath.normpath(word).replace("//", "/") if "/" in word else word for word in words]
        return {f" {' '.join(each)} " for each in (words, resolved)}


def _leaves(value: object) -> Iterator[str]:
    """In order, so that a list of words reads as the command that it is."""
    waiting = [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, Mapping):
            waiting += reversed(list(each.items()))
        elif isinstance(each, list | tuple):
            waiting += reversed(each)
        elif each is not None:
            yield str(each)
