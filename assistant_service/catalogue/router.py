"""Which tools a question calls for, judged from its words alone."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cache

from assistant_service.catalogue import lexicon
from assistant_service.catalogue.registry import catalogue
from assistant_service.catalogue.tool import Kind, Tool
from assistant_service.catalogue.wording import Place, Wording, folded, split_words, words_in

MOST_TOOLS = 3
_SURE, _LIKELY, _RELATED = 3, 2, 1
_FOR_EACH_WORD = 0.2
_MOST_FOR_WORDS = 0.8
_WITHIN_OF_BEST = 1.7
# Of a long text only the ends are read: people put their question before or after what they paste.
_END_CHARACTERS = 800
_END_WORDS = 80
_WHEN_VAGUE = "system_checkup"
_BEFORE_A_SUBJECT = {
    *("my", "our", "his", "her", "your", "a", "an", "the", "are", "do", "does"),
    *("mi", "mis", "un", "una", "el", "la"),
}
# Pasted output is full of strange words, so it is known by its shape: a system path, or a program's or a log's prefix.
_SYSTEM_PATH = re.compile(r"(?<![\w/.:])/(?:usr|lib|etc|dev|sys|proc|var|run|boot)/\w")
_PROGRAM_OUTPUT = re.compile(
    r"\b[a-z][\w.-]*(?:\[\d+\]|: (?:error|fatal|warning|failed|cannot|unable)\b)|\berrno\b", re.I
)
_NOT_A_NOUN = ("ing", "ed", "ly", "ous", "ble", "ish", "ando", "iendo", "ado", "ido", "mente", "where")
# What follows one of these is a verb or a manner, so a strange word there names no subject.
_BEFORE_A_VERB = {
    *("i", "it", "they", "wont", "cant", "doesnt", "dont", "didnt", "keeps", "got", "get", "gets", "just", "so", "too"),
    *("me", "se", "le", "no", "al", "muy", "re"),
}
_OPENING_A_QUERY = {"what", "whats", "which", "who", "where", "que", "cual", "quien", "donde"}
_PARTICLES = {"up", "out", "off", "down"}
_LINKS = ("of", "in", "for", "de", "del", "en", "para")


@dataclass(frozen=True)
class Call:
    tool: Tool
    arguments: dict[str, str]


@dataclass(frozen=True)
class _Match:
    tool: str
    weight: int
    place: Place


def _candidates() -> list[Tool]:
    tools = catalogue().values()
    return [tool for tool in tools if tool.kind is Kind.READ and not any(each.required for each in tool.parameters)]


@cache
def _known_words() -> Mapping[str, set[str]]:
    declared = [text for tool in _candidates() for text in astuple(tool.vocabulary)]
    signs = (lexicon.OTHER_SUBJECTS, lexicon.OTHER_TASKS, lexicon.GENERAL, lexicon.PERSONAL, lexicon.COMPLAINT)
    by_letter = defaultdict(set)
    for word in words_in(*declared, *signs, *lexicon.SHARED.values(), lexicon.EVERYDAY):
        by_letter[word[0]].add(word)
    return by_letter


def _ends(question: str) -> str:
    if len(question) <= 2 * _END_CHARACTERS:
        return question
    return f"{question[:_END_CHARACTERS]} {question[-_END_CHARACTERS:]}"


def _read(question: str) -> Wording:
    words = split_words(question)
    return Wording(words if len(words) <= 2 * _END_WORDS else words[:_END_WORDS] + words[-_END_WORDS:], _known_words())


def _matches(wording: Wording) -> list[_Match]:
    return [
        _Match(tool.name, weight, place)
        for tool in _candidates()
        for weight, text in zip((_SURE, _LIKELY, _RELATED), astuple(tool.vocabulary), strict=True)
        for place in wording.find(text)
    ]


def _names_another_subject(wording: Wording, nouns: set[int], matched: set[int]) -> bool:
    """A strange word where a subject stands: "my kettle", "muscle memory", "volume of a barrel", "are sloths slow"."""
    for position in nouns:
        before = wording.words[max(position - 2, 0) : position]
        linked = not set(before).isdisjoint(_LINKS) and not matched.isdisjoint(range(position - 3, position))
        introduced = bool(before) and before[-1] in _BEFORE_A_SUBJECT and position < max(matched)
        if not matched.isdisjoint((position - 1, position + 1)) or linked or introduced:
            return True
    return False


def _may_be_a_noun(words: Sequence[str], position: int) -> bool:
    verb = not _BEFORE_A_VERB.isdisjoint(words[max(position - 1, 0) : position])
    phrasal = not _PARTICLES.isdisjoint(words[position + 1 : position + 2])
    return not (verb or phrasal or words[position].endswith(_NOT_A_NOUN))


def _is_about_this_machine(wording: Wording, matches: list[_Match]) -> bool:
    matched = {position for match in matches for position in match.place}

    def says(text: str) -> bool:
        """A word inside a tool's own term is no sign ("hot as an oven"), nor is a guess at a typo."""
        return any(place.isdisjoint(wording.guessed) and not place <= matched for place in wording.find(text))

    sure = any(match.weight == _SURE and not match.place <= wording.guessed for match in matches)
    own, machine = bool(wording.find(lexicon.OWN_MACHINE)), bool(wording.find("@machine"))
    personal, complaint = bool(wording.find(lexicon.PERSONAL)), bool(wording.find(lexicon.COMPLAINT))
    if says(lexicon.OTHER_TASKS) and not ((own and matches) or (sure and complaint)):
        return False
    if says(lexicon.GENERAL) and not (personal or complaint):
        return False
    if says(lexicon.OTHER_SUBJECTS):
        return bool(matches) and (own or (sure and machine))
    if not matches:
        return (own or (machine and not wording.strange)) and not says(lexicon.HOW_TO)
    if sure or machine or wording.find("@software"):
        return True
    nouns = {position for position in wording.strange if _may_be_a_noun(wording.words, position)}
    owned = any(max(place) + 1 in matched for place in wording.find("my, mi, mis"))
    trivia = wording.words[0] in _OPENING_A_QUERY and not personal
    allowed = 0 if says(lexicon.HOW_TO) else len(matched) - trivia + complaint + owned
    return len(nouns) <= allowed and not _names_another_subject(wording, nouns, matched)


def _is_pasted_output(question: str, wording: Wording, matches: list[_Match]) -> bool:
    shaped = _SYSTEM_PATH.search(question) or _PROGRAM_OUTPUT.search(question)
    return bool(shaped and matches) and not wording.find(lexicon.OTHER_TASKS)


def _scores(matches: list[_Match]) -> dict[str, float]:
    """A term inside another tool's longer one counts for less: "load" in "pages do not load" is not the processor's."""
    longer = {match for match in matches if match.weight > _RELATED and len(match.place) > 1}
    weights: dict[str, int] = defaultdict(int)
    covered: dict[str, set[int]] = defaultdict(set)
    for match in matches:
        weight = match.weight - any(match.place < other.place and match.tool != other.tool for other in longer)
        if weight:
            weights[match.tool] = max(weights[match.tool], weight)
            covered[match.tool] |= match.place
    return {
        tool: weight + min(_FOR_EACH_WORD * (len(covered[tool]) - 1), _MOST_FOR_WORDS)
        for tool, weight in weights.items()
    }


def route(question: str) -> list[Tool]:
    """At most three read-only tools that need no arguments, best first; none for any other subject."""
    question = _ends(question)
    wording = _read(question)
    matches = _matches(wording)
    if not (_is_pasted_output(question, wording, matches) or _is_about_this_machine(wording, matches)):
        return []
    scores, tools = _scores(matches) or {_WHEN_VAGUE: _RELATED}, catalogue()
    best = max(scores.values())
    chosen = [
        tools[name] for name in sorted(scores, key=lambda name: -scores[name]) if best - scores[name] < _WITHIN_OF_BEST
    ]
    included = {tool.instead_of for tool in chosen}
    return [tool for tool in chosen if tool.name not in included][:MOST_TOOLS]


def _named(question: str) -> list[Call]:
    """A call for a question that names one thing, unless the name is a word with a meaning of its own."""
    text = " ".join(re.sub(r"[¿¡?!,\"]|\.(?!\w)", " ", folded(_ends(question))).split())
    for tool in catalogue().values():
        for parameter in tool.parameters:
            for shape in parameter.asked_as:
                found = re.fullmatch(shape.replace("NAME", f"(?P<name>{parameter.pattern})"), text)
                if found and _may_be_a_name(found["name"]):
                    return [Call(tool, {parameter.name: found["name"]})]
    return []


def _may_be_a_name(word: str) -> bool:
    return word not in words_in(lexicon.EVERYDAY, lexicon.OTHER_SUBJECTS, lexicon.SHARED["machine"], lexicon.NOT_NAMES)


def calls(question: str) -> list[Call]:
    """What `route` picks, after a tool whose argument the question gives."""
    named = _named(question)
    routed = [Call(tool, {}) for tool in route(question) if not (named and tool.name == _WHEN_VAGUE)]
    return [*named, *routed][:MOST_TOOLS]
