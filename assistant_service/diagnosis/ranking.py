"""Which findings answer a complaint, and in what order.

What fits the complaint outranks what is merely wrong, what it names outranks the rest, and a cause outranks the
symptoms that it explains. A finding that does not fit is set aside, never offered as the cause.
"""

from typing import NamedTuple

from assistant_service.causes.cause import Certainty, Level
from assistant_service.diagnosis.checking import Found
from assistant_service.questions import naming
from assistant_service.questions.complaint import Complaint
from assistant_service.questions.scoring import FAINT, LIKELY

_FOR_CERTAINTY = {Certainty.CERTAIN: 2, Certainty.LIKELY: 1.3, Certainty.POSSIBLE: 0}
_FOR_LEVEL = {Level.CRITICAL: 0.6, Level.WARNING: 0.3, Level.NOTICE: 0}
_FOR_LEVEL_UNASKED = 10
_FOR_A_NAME = 2
_FOR_A_SYMPTOM = -2
_JUST_ABOVE = 0.01
_LONGEST_CHAIN = 6


class Subjects(NamedTuple):
    """Whether the complaint names a program or unit, and the file systems that it names."""

    program: bool = False
    devices: frozenset[str] = frozenset()


class Ranking(NamedTuple):
    causes: list[Found]
    set_aside: list[Found]


def _is_named(complaint: Complaint, found: Found) -> bool:
    return any(
        naming.names(complaint, name) or (name.endswith(".service") and naming.names_unit(complaint, name))
        for name in found.finding.about
    )


def _closeness(complaint: Complaint, subjects: Subjects, found: Found) -> float:
    if found.finding.device in subjects.devices:
        return 1
    return max((naming.closeness(complaint, name) for name in found.finding.about if name), default=0)


def _fit(complaint: Complaint, subjects: Subjects, found: Found) -> float:
    """The score of the best topic that it explains, or 0 if it does not answer this complaint."""
    cause, finding = found
    topics, close = cause.fits if finding.fits is None else finding.fits, _closeness(complaint, subjects, found)
    if subjects.devices and finding.device and finding.device not in subjects.devices:
        return 0
    if cause.victim and subjects.program and finding.about and close < 1 and not finding.affects_all:
        return 0
    if cause.when_named and _is_named(complaint, found):
        return max([LIKELY, *(complaint.topics.get(each, 0) for each in topics)])
    if not complaint.areas:
        return 1 if close == 1 or not finding.only_when_asked else 0
    return max((complaint.topics.get(each, 0) for each in topics), default=0)


def explains(one: Found, other: Found) -> bool:
    first, second = one.finding, other.finding
    if other.cause.id not in one.cause.explains or (first.device and second.device and first.device != second.device):
        return False
    if other.cause.victim and first.about and set(first.about).isdisjoint(filter(None, second.about)):
        return False
    as_grave = _FOR_LEVEL[first.level] >= _FOR_LEVEL[second.level] and not first.only_when_asked
    return first.certainty is not Certainty.POSSIBLE or (second.certainty is Certainty.POSSIBLE and as_grave)


def _score(complaint: Complaint, subjects: Subjects, found: Found, fit: float) -> float:
    level = _FOR_LEVEL[found.finding.level] * (1 if complaint.areas else _FOR_LEVEL_UNASKED)
    named = _FOR_A_NAME * _closeness(complaint, subjects, found) * (1 if complaint.areas else _FOR_LEVEL_UNASKED)
    return fit + named + level + _FOR_CERTAINTY[found.finding.certainty] + _FOR_A_SYMPTOM * found.cause.symptom


def _is_a_guess(complaint: Complaint, subjects: Subjects, found: Found, fit: float) -> bool:
    """The words point elsewhere, or nowhere, so nothing ties this finding to them."""
    if not complaint.words or _closeness(complaint, subjects, found) == 1:
        return False
    return fit < LIKELY if complaint.areas else complaint.topics.get("checkup", 0) < LIKELY


def _unsure_of_the_program(causes: list[Found], complaint: Complaint, subjects: Subjects) -> list[Found]:
    """Where different things befell different programs and the words name none, we cannot tell which is meant."""
    victims = [
        each
        for each in causes
        if each.cause.victim and each.finding.about and each.finding.certainty is not Certainty.POSSIBLE
    ]
    named = any(each.finding.affects_all or _closeness(complaint, subjects, each) for each in victims)
    rivals = any(
        each.cause.id != victims[0].cause.id and set(each.finding.about).isdisjoint(victims[0].finding.about)
        for each in victims
    )
    if named or not (rivals and complaint.areas):
        return causes
    return [each.graded(Certainty.POSSIBLE) if each in victims else each for each in causes]


def _once(found: list[Found]) -> list[Found]:
    seen: dict[object, Found] = {}
    for each in found:
        seen.setdefault((each.cause.id, each.finding.about, each.finding.device), each)
    return list(seen.values())


def rank(found: list[Found], complaint: Complaint, subjects: Subjects) -> Ranking:
    fitting, scores, aside = [], [], []
    is_clear = max(complaint.topics.values(), default=0) >= LIKELY
    for each in found:
        fit = _fit(complaint, subjects, each)
        if fit and _is_a_guess(complaint, subjects, each, fit):
            faint = each.finding.level is Level.NOTICE and each.finding.certainty is Certainty.POSSIBLE
            # What is no fault until someone complains of it needs words that do.
            elsewhere = each.finding.only_when_asked and each.cause.area in complaint.areas[1 if is_clear else 2 :]
            fit = 0 if complaint.areas and (faint or elsewhere or fit <= FAINT) else fit
            shown = each.graded(Certainty.POSSIBLE)
        else:
            shown = each
        if fit:
            fitting.append((each, shown))
            scores.append(_score(complaint, subjects, shown if complaint.areas else each, fit))
        elif not each.finding.only_when_asked:
            aside.append(each)
    pairs = [
        (a, b) for a, (one, _) in enumerate(fitting) for b, (other, _) in enumerate(fitting) if explains(one, other)
    ]
    for _pass in range(_LONGEST_CHAIN):
        for a, b in pairs:
            scores[a] = max(scores[a], scores[b] + _JUST_ABOVE)
    causes = _once([fitting[index][1] for index in sorted(range(len(fitting)), key=lambda index: -scores[index])])
    told = {(each.cause.id, each.finding.about) for each in causes}
    aside.sort(key=lambda each: -_FOR_LEVEL[each.finding.level])
    aside = _once([each for each in aside if (each.cause.id, each.finding.about) not in told])
    return Ranking(_unsure_of_the_program(causes, complaint, subjects), aside)
