"""Finding terms in a question, through inflection, accents and typos.

A term is words in a row: `out of memory`. `a|b` is either word. `a + b` is both, near each other in any order.
`@name` is any of the terms that `lexicon.SHARED` has under that name. Terms are in lower case, without accents or
apostrophes, and a word also stands for its inflections: `theme` finds "themes", but `themes` does not find "theme".
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from difflib import get_close_matches
from functools import cache

from assistant_service.catalogue.lexicon import SHARED

Place = frozenset[int]

_NEAR = 9
_MOST_PLACES = 6
_LIKENESS = 0.82
_LONG_WORD = 9
_SHORTEST_STEM = 3
_IRREGULAR = {"dying": "die", "ran": "run", "took": "take", "taken": "take", "went": "go", "lost": "lose", "ate": "eat"}
_ENDINGS = {
    "s": ("",),
    "es": ("",),
    "ies": ("y",),
    "ied": ("y",),
    "ing": ("", "e"),
    "ed": ("", "e"),
    "er": ("",),
    "est": ("",),
    "ly": ("",),
    "ando": ("a", "ar"),
    "andose": ("a", "ar"),
    "iendo": ("e", "er", "ir"),
    "ado": ("a", "ar"),
    "ada": ("ado", "a"),
    "ados": ("ado", "a"),
    "adas": ("ado", "a"),
    "an": ("a",),
    "en": ("e",),
    "ar": ("a",),
    "arse": ("a", "ar"),
    "ame": ("a", "ar"),
    "arme": ("a", "ar"),
    "alo": ("a", "ar"),
    "ala": ("a", "ar"),
    "isimo": ("o", "a"),
    "isima": ("o", "a"),
}


def folded(text: str) -> str:
    """In lower case, without accents or apostrophes."""
    apart = unicodedata.normalize("NFKD", text.replace("\xb4", "").casefold())
    return re.sub("['`\u2018\u2019\u0300-\u036f]", "", apart)


def split_words(text: str) -> list[str]:
    plain = re.sub(r"(?<=\d) ?[°º]? ?c\b", " celsius", folded(text))
    plain = re.sub(r"(?<=\d) ?%", " percent", plain)
    return re.findall(r"\d+(?=[kmgt]i?b\b|gigs\b)|[^\W_]+", plain)


@cache
def terms(text: str) -> tuple[tuple[tuple[tuple[str, ...], ...], ...], ...]:
    """Terms, made of parts that are near each other, made of slots in a row, made of alternatives."""
    tidy = re.sub(r"\|\s+", "|", text)
    return tuple(
        tuple(tuple(tuple(slot.split("|")) for slot in part.split()) for part in term.split("+"))
        for term in tidy.split(",")
        if term.strip()
    )


@cache
def _by_first_word(text: str) -> Mapping[str, list[int]]:
    """The numbers of the terms that can begin with each word. `@` stands for every shared name."""
    index = defaultdict(list)
    for number, term in enumerate(terms(text)):
        for word in term[0][0]:
            index["@" if word[0] == "@" else word].append(number)
    return index


def words_in(*texts: str) -> frozenset[str]:
    return frozenset(word for text in texts for word in re.findall(r"@?\w+", text) if word[0] != "@")


def _forms(word: str) -> set[str]:
    forms = {word, _IRREGULAR.get(word, word)}
    for ending, replacements in _ENDINGS.items():
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= _SHORTEST_STEM - (ending == "ed"):
            forms.update(stem + each for each in replacements)
            if stem[-1] == stem[-2] and ending in ("ing", "ed", "er", "est"):
                forms.add(stem[:-1])
    return forms


def _corrected(word: str, known: Set[str]) -> str | None:
    """The known word that this one is a slip for. People seldom mistype a first letter."""
    for squeezed in (
        re.sub(r"(.)\1\1+", r"\1\1", word),
        re.sub(r"(.)\1+", r"\1", word),
        word + "g" * word.endswith("in"),
    ):
        if not _forms(squeezed).isdisjoint(known):
            return squeezed
    swapped = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1)}
    if found := [each for each in swapped if not _forms(each).isdisjoint(known)]:
        return min(found)
    for form in sorted(_forms(word), key=lambda each: (-len(each), each)):
        slack = 1 if len(form) < _LONG_WORD else 2
        near = [each for each in known if abs(len(each) - len(form)) <= slack and min(len(each), len(form)) > 3]
        if (form == word or len(form) > 5) and (found := get_close_matches(form, near, 1, _LIKENESS)):
            return found[0]
    return None


class Wording:
    """One question. `known` maps a first letter to the words that need no correction.

    `strange` holds the positions of words that are not known, and `guessed` those that were taken for a typo.
    """

    def __init__(self, words: Sequence[str], known: Mapping[str, Set[str]]) -> None:
        self.words = words
        self.strange: set[int] = set()
        self.guessed: set[int] = set()
        self._positions: dict[str, list[int]] = defaultdict(list)
        self._shared: dict[str, list[Place]] = {}
        for position, word in enumerate(words):
            forms, alike = _forms(word), known.get(word[0], frozenset())
            if len(word) > 2 and word.isalpha() and forms.isdisjoint(alike):
                meant = _corrected(word, alike)
                (self.guessed if meant else self.strange).add(position)
                forms = _forms(meant or word)
            for form in forms:
                self._positions[form].append(position)

    def find(self, text: str) -> list[Place]:
        """The positions of the words of each term that occurs."""
        every, index = terms(text), _by_first_word(text)
        numbers = {number for word in (*self._positions, "@") for number in index.get(word, ())}
        return [place for number in sorted(numbers) for place in self._term(every[number])]

    def _term(self, parts: Sequence[Sequence[Sequence[str]]]) -> list[Place]:
        places = self._part(parts[0])
        for part in parts[1:]:
            others = self._part(part) if places else []
            joined = (one | other for one in places for other in others if one.isdisjoint(other))
            places = [place for place in joined if max(place) - min(place) <= _NEAR]
        return places[:_MOST_PLACES]

    def _part(self, slots: Sequence[Sequence[str]]) -> list[Place]:
        places = list(self._slot(slots[0]))
        for slot in slots[1:]:
            following = {min(place): place for place in self._slot(slot)} if places else {}
            places = [place | following[max(place) + 1] for place in places if max(place) + 1 in following]
        return places[:_MOST_PLACES]

    def _slot(self, alternatives: Sequence[str]) -> Iterator[Place]:
        for word in alternatives:
            if word[0] != "@":
                yield from (frozenset([position]) for position in self._positions.get(word, ()))
                continue
            if word not in self._shared:
                self._shared[word] = self.find(SHARED[word[1:]])
            yield from self._shared[word]
