"""One simple command, as the shell would see it."""

from collections.abc import Collection
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Word:
    """`text` is without its quotes. `pattern` means an unquoted glob; `sources` are the commands it substitutes."""

    text: str
    pattern: bool = False
    expands: bool = False
    sources: tuple["Command", ...] = ()


@dataclass(eq=False)
class Command:
    """`piped_from` and `stdin` are what it reads; `fed` means that xargs or find adds arguments."""

    words: list[Word]
    piped_from: "Command | None" = None
    stdin: Word | None = None
    writes: list[str] = field(default_factory=list)
    fed: bool = False

    @property
    def program(self) -> str:
        return self.words[0].text.rpartition("/")[2].lower() if self.words else ""

    @property
    def arguments(self) -> list[str]:
        return [word.text for word in self.words[1:]]

    def has(self, letters: str = "", *names: str) -> bool:
        """Whether any of these short options (alone or in a cluster) or long options is given."""
        for text in self.arguments:
            if text == "--":
                break
            if text.partition("=")[0] in names or (is_cluster(text) and set(letters) & set(text)):
                return True
        return False

    def operands(self, valued: Collection[str] = ()) -> list[Word]:
        """`valued` are the options that take the next word."""
        found: list[Word] = []
        words = iter(self.words[1:])
        for word in words:
            if word.text == "--":
                found += words
            elif word.text in valued:
                next(words, None)
            elif not word.text.startswith("-"):
                found.append(word)
        return found

    def verbs(self, valued: Collection[str] = ()) -> list[str]:
        return [word.text for word in self.operands(valued)]


def is_cluster(text: str) -> bool:
    return text.startswith("-") and not text.startswith("--")
