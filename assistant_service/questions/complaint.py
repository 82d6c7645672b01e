"""What a question or a complaint is about, judged from its words alone."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from assistant_service.core.text import clean
from assistant_service.questions import mentions, times
from assistant_service.questions.classifier import MOST_WORDS, OTHER, classify, probabilities
from assistant_service.questions.combining import combine
from assistant_service.questions.intent import is_about_this_machine, is_troubled
from assistant_service.questions.scoring import LIKELY, RELATED, find_matches, score_topics
from assistant_service.questions.spelling import spell_out_units, split_words
from assistant_service.questions.terms import Wording
from assistant_service.questions.topics import PAST, TOPICS, VAGUE

MOST_AREAS = 3
MOST_TOOLS = 3
_WITHIN_OF_BEST = 1.7
# How probable "about something else" must be to overrule the signs that it is about this machine, and how improbable
# to overrule their absence.
_SURELY_OTHER, _SURELY_OURS = 0.65, 0.12
_CLEAR_TOPIC = 0.3
# Words. It takes one more to overrule the signs.
_FEWEST_TO_JUDGE = 3
# Of a long text only the ends are read: people put their question before or after what they paste.
_END_CHARACTERS = 800
_END_WORDS = 80
# The first tool's answer holds all of the second's.
_INCLUDES = {"package_check": "package_updates"}
# What people cannot tell apart: a program that was killed for want of memory looks like one that crashed.
_MAY_HIDE = {
    "crashes": ("memory",),
    "system-crash": ("memory",),
    "frozen": ("memory",),
    "heat": ("slow",),
    "updates": ("packages", "after-update"),
    "hardware": (VAGUE,),
    "info": (VAGUE,),
}
# Terms know any site, program and path by these words.
_SITE, _PROGRAM, _PATH = "somesite", "someprogram", "somepath"


class ToolCall(NamedTuple):
    tool: str
    arguments: dict[str, str]


class Complaint(NamedTuple):
    text: str = ""
    # Best first, scored from 0.5 to 3.9. Each belongs to one of `areas`, or to none.
    topics: Mapping[str, float] = MappingProxyType({})
    areas: tuple[str, ...] = ()
    # Tools that only read, best first. Empty when the text is about something else.
    calls: tuple[ToolCall, ...] = ()
    # Topics and areas are given even when this is false, since a diagnosis never declines.
    about_this_machine: bool = False
    # It says that something is wrong, as against asking for a figure.
    troubled: bool = False
    # It asks how to do something on a computer, so the answer depends on what this one runs.
    how_to: bool = False
    words: tuple[str, ...] = ()
    # Programs and units that are clearly named, and never a description such as "my drawing program".
    names: tuple[str, ...] = ()
    # Words that the vocabulary lacks, which may be names on this machine.
    unknown: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    ports: tuple[int, ...] = ()

    @property
    def calls_for_diagnosis(self) -> bool:
        """A question that only asks what is installed, how things look, or how to do a thing, has no cause."""
        if self.how_to and not self.troubled:
            return False
        return self.about_this_machine and (bool(self.areas) or VAGUE in self.topics or PAST in self.topics)


def _ends(text: str) -> str:
    if len(text) <= 2 * _END_CHARACTERS:
        return text
    return f"{text[:_END_CHARACTERS]} {text[-_END_CHARACTERS:]}"


def _read(text: str, sites: tuple[str, ...]) -> Wording:
    plain = spell_out_units(text)
    for site in sites:
        plain = plain.replace(site, f" {_SITE} ") if "." in site else plain
    words = split_words(plain)
    return Wording(words if len(words) <= 2 * _END_WORDS else words[:_END_WORDS] + words[-_END_WORDS:])


def _near_the_best(scores: Mapping[str, float]) -> list[str]:
    best = max(scores.values(), default=0)
    return [topic for topic, score in scores.items() if round(best - score, 1) < _WITHIN_OF_BEST]


def _fitting(scores: Mapping[str, float], *, troubled: bool) -> dict[str, float]:
    """More than the tools get, since to miss the right topic is worse than to look into one too many."""
    near = _near_the_best(scores)
    fitting = {topic: score for topic, score in scores.items() if topic in near or score >= LIKELY}
    for topic in near if troubled else ():
        for hidden in _MAY_HIDE.get(topic, ()):
            fitting.setdefault(hidden, float(RELATED))
    return fitting


def _is_ours(wording: Wording, scores: Mapping[str, float], odds: dict[str, float], *, signs: bool) -> bool:
    """The classifier has learnt from whole sentences, so it judges neither a paste nor a few words."""
    if not _FEWEST_TO_JUDGE + signs <= len(wording.words) <= MOST_WORDS:
        return signs
    shares = probabilities(odds)
    if signs:
        return shares[OTHER] < _SURELY_OTHER
    # Small talk resembles nothing, and so does not resemble other subjects either.
    hinted = scores or wording.sign("trouble") or wording.sign("complaint") or max(shares.values()) > _CLEAR_TOPIC
    return shares[OTHER] < _SURELY_OURS and bool(hinted)


def _calls(scores: Mapping[str, float], package: str) -> tuple[ToolCall, ...]:
    tools = dict.fromkeys(TOPICS[topic].tool for topic in _near_the_best(scores) if not package or topic != VAGUE)
    included = {_INCLUDES.get(tool) for tool in tools}
    named = [ToolCall("package_info", {"name": package})] if package else []
    return (*named, *(ToolCall(tool, {}) for tool in tools if tool not in included))[:MOST_TOOLS]


def understand(text: str) -> Complaint:
    ends = clean(_ends(text))
    tokens = mentions.split_tokens(ends)
    sites, paths = mentions.find_sites(ends, tokens), mentions.find_paths(ends)
    wording = _read(ends, sites)
    names = mentions.find_programs(tokens, wording)
    wording.alias(names, _PROGRAM)
    wording.alias(paths, _PATH)
    matches = find_matches(wording)
    scores = score_topics(wording, matches)
    package = mentions.find_package(ends)
    odds = classify(times.without_moments(ends))
    signs = is_about_this_machine(ends, wording, matches, named=bool(paths or sites))
    ours = _is_ours(wording, scores, odds, signs=signs)
    combined = combine(_fitting(scores, troubled=True), odds, MOST_AREAS)
    troubled = is_troubled(ends, wording, combined)
    # The classifier knows complaints about this machine. Whoever asks for a figure names it in so many words.
    by_terms = not ours or (not troubled and (scores or package))
    fitting = _fitting(scores, troubled=troubled) if by_terms else combined
    if ours and not fitting and not package:
        fitting = {VAGUE: float(RELATED)}
    # The tools go by the terms, behind that of the best topic.
    best = dict.fromkeys(list(fitting)[:1], max(scores.values(), default=RELATED))
    for_tools = best | {topic: score for topic, score in scores.items() if topic not in best}
    areas = tuple(dict.fromkeys(TOPICS[topic].area for topic in fitting if TOPICS[topic].area))[:MOST_AREAS]
    return Complaint(
        text=text,
        topics={topic: score for topic, score in fitting.items() if TOPICS[topic].area in ("", *areas)},
        areas=areas,
        calls=_calls(for_tools if ours else {}, package),
        about_this_machine=ours or bool(package),
        troubled=troubled,
        how_to=bool(wording.sign("how_to")) and (ours or bool(wording.group("software"))),
        words=tuple(split_words(ends)),
        names=names,
        unknown=mentions.find_unknown(tokens),
        paths=paths,
        folders=mentions.find_folders(tokens),
        sites=sites,
        ports=mentions.find_ports(ends, sites, bare="port" in scores),
    )
