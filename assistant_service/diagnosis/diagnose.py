"""One diagnosis: choosing the causes that a complaint calls for, checking them, and ranking what is found."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from assistant_service.causes.cause import WHEN_NAMED, Cause, causes_tagged, known_causes
from assistant_service.core.i18n import Message, _
from assistant_service.core.timestamps import Calendar
from assistant_service.diagnosis.checking import Checked, Found, check
from assistant_service.diagnosis.datable import (
    ENDINGS,
    INCIDENTS,
    MAY_END_A_BOOT,
    SIGNS,
    SLEEPS,
    asks_about,
    can_be_dated,
)
from assistant_service.diagnosis.facts import ON_REQUEST, Facts
from assistant_service.diagnosis.periods import lookback_for
from assistant_service.diagnosis.ranking import Subjects, rank
from assistant_service.diagnosis.subjects import NamedPlaces, NamedPrograms
from assistant_service.questions import times
from assistant_service.questions.complaint import MOST_AREAS, Complaint
from assistant_service.questions.topics import AREAS, PAST, TOPICS
from assistant_service.sources.cpu import Cpu
from assistant_service.sources.past.events import Role
from assistant_service.sources.probe import Probe
from assistant_service.sources.source import Input, Unavailable, inputs_of

if TYPE_CHECKING:
    from assistant_service.diagnosis.hindsight import Hindsight

# These ask about one corner of their area, and the rest of it would cost a sample of the processor.
_NARROW_TOPICS = ("memory", "file-watches", "port")
THE_PAST = _("the past")


class Gap(NamedTuple):
    """`title` is that of the cause that could not be checked, unless it is the whole area."""

    area: str
    why: Message
    title: Message | None = None


class Diagnosis(NamedTuple):
    """`set_aside` is wrong too, but does not answer the complaint. `general` marks a look at every area.

    With `only_the_past` the question was what changed or happened, and no cause was looked for.
    """

    areas: tuple[str, ...]
    causes: list[Found]
    set_aside: list[Found]
    ruled_out: list[Cause]
    not_checked: list[Gap]
    general: bool
    calendar: Calendar
    probe: Probe | None = None
    past: "Hindsight | None" = None
    only_the_past: bool = False


Progress = Callable[[Diagnosis, list[Message]], None]


def _called_for(complaint: Complaint, *, probing: bool) -> list[Cause]:
    """Those that fit a topic, the best fit first, and then the rest of the first area."""
    if _only_asks_what_happened(complaint):
        return []
    narrow = complaint.areas and not probing
    enders = MAY_END_A_BOOT if asks_about(complaint, ENDINGS) else ()
    every = causes_tagged(*complaint.topics, *enders, complaint.areas[0]) if narrow else known_causes().values()
    probed = [each for each in every if probing and any(one.fact is Probe for one in inputs_of(each.rule))]
    if not complaint.areas:
        return [each for each in every if complaint.names or complaint.unknown or not each.on_request or each in probed]
    first = next(topic for topic in complaint.topics if TOPICS[topic].area)
    fits = {each.id: max(complaint.topics.get(topic, 0) for topic in each.fits) for each in every}
    area = "" if first in _NARROW_TOPICS else complaint.areas[0]
    chosen = [
        each
        for each in every
        if fits[each.id] or each in probed or each.id in enders or (each.area == area and not each.on_request)
    ]
    return sorted(chosen, key=lambda each: (each.area not in complaint.areas, -fits[each.id]))


def _subjects(facts: Facts) -> Subjects:
    places, programs = (facts.so_far(Input(each, optional=True)) for each in (NamedPlaces, NamedPrograms))
    on_this_machine = programs is not None and bool(programs.processes or programs.units)
    return Subjects(bool(facts.complaint.names) or on_this_machine, places.devices if places else frozenset())


def _conclude(facts: Facts, causes: list[Cause], checked: Checked) -> Diagnosis:
    complaint = facts.complaint
    ranking = rank(checked.found, complaint, _subjects(facts))
    # What has been found on this machine is not ruled out, even where it does not answer this complaint.
    undecided = {each.cause.id for each in checked.found} | {cause.id for cause, _why in checked.not_checked}
    undecided |= {each.id for each in checked.not_applicable}
    asked = {each.id for each in causes}
    gaps = [Gap(cause.area, why, cause.title) for cause, why in checked.not_checked if cause.id in asked]
    if causes and not complaint.areas:
        gaps += [Gap(each.area, ON_REQUEST, each.title) for each in known_causes().values() if each.id not in asked]
    areas = complaint.areas or AREAS
    if complaint.text and not complaint.areas:
        areas = tuple(dict.fromkeys(each.cause.area for each in ranking.causes))[:MOST_AREAS]
    ruled_out = [each for each in causes if each.id not in undecided]
    return Diagnosis(
        areas,
        *ranking,
        ruled_out,
        gaps,
        not complaint.areas,
        facts.machine.calendar,
        facts.so_far(Input(Probe, optional=True)),
    )


def _only_asks_what_happened(complaint: Complaint) -> bool:
    if complaint.troubled or complaint.names or not asks_about(complaint, {PAST}):
        return False
    return set(complaint.areas) <= {"packages"} and not times.says_it_worked(complaint.text)


def _with_hindsight(facts: Facts, causes: list[Cause], checked: Checked, *, asked_about: bool) -> Diagnosis:
    """From what has been read of the past. What is unknown of it is told only to someone who has asked about it."""
    from assistant_service.diagnosis import hindsight
    from assistant_service.diagnosis.history import history_so_far

    complaint = facts.complaint
    try:
        history = history_so_far(facts)
    except Unavailable as gap:
        diagnosis, gaps = _conclude(facts, causes, checked), [("boot", gap.why)]
    else:
        found = [hindsight.in_its_time(each, history, complaint) for each in checked.found]
        diagnosis, gaps = _conclude(facts, causes, checked._replace(found=found)), history.gaps
        past = hindsight.look_back(diagnosis.causes, history, complaint)
        # A rule looks back only a few days, so it cannot rule out what the events of an earlier time show.
        troubles = [each for each in past.events if each.role is Role.TROUBLE]
        unseen = {
            id
            for id in INCIDENTS
            for each in troubles
            # Two causes share the events of crashes, and their rules have told the recent ones apart.
            if each.id == SIGNS[id].id and not (SIGNS[id].named and facts.machine.now - each.at < SIGNS[id].quiet)
        }
        ruled_out = [each for each in diagnosis.ruled_out if each.id not in unseen]
        diagnosis = diagnosis._replace(past=past, ruled_out=ruled_out)
    unknown = [Gap(area, why, THE_PAST) for area, why in gaps if asked_about]
    return diagnosis._replace(not_checked=[*diagnosis.not_checked, *unknown])


def _facts_of_the_past() -> list[Any]:
    from assistant_service.diagnosis.history import PAST_FACTS

    return PAST_FACTS


def _looking_back(facts: Facts, when: times.When | None, deadline: float) -> tuple[Facts, list[Gap]]:
    lookback, why = lookback_for(facts, when, deadline)
    return facts.looking_back(lookback), [Gap("boot", why, THE_PAST)] if why else []


def diagnose(
    facts: Facts, deadline: float, cancel: threading.Event | None = None, progress: Progress | None = None
) -> Diagnosis:
    complaint = facts.complaint
    causes, also = _called_for(complaint, probing=facts.probing), list[Any]()
    # A word that the vocabulary lacks may be a unit's name, whatever the rest seems to be about.
    may_name = bool(causes and (complaint.names or complaint.unknown))
    in_case = [each for each in causes_tagged(WHEN_NAMED) if each not in causes] if may_name else []
    if may_name or "services" in complaint.topics:
        also.append(NamedPrograms)
    if complaint.paths or complaint.folders:
        also.append(NamedPlaces)

    def so_far(checked: Checked, awaited: list[Message]) -> None:
        if progress:
            progress(_conclude(facts, causes, checked), awaited)

    when, gaps = times.find(complaint.text), list[Gap]()
    if looks_back := not complaint.topics.keys().isdisjoint({PAST, *ENDINGS, *SLEEPS}):
        facts, gaps = _looking_back(facts, when, deadline)
    if of_the_past := PAST in complaint.topics or asks_about(complaint, ENDINGS | SLEEPS):
        also += _facts_of_the_past()
    alone = () if complaint.areas or not causes else (Cpu,)
    unasked = not (complaint.text or complaint.areas)
    checked = check(
        facts, [*causes, *in_case], deadline, alone=alone, also=also, unasked=unasked, cancel=cancel, progress=so_far
    )
    asked = {each.id for each in causes}
    diagnosis = _conclude(facts, causes, checked)
    if (of_the_past or when or any(map(can_be_dated, diagnosis.causes))) and diagnosis.calendar.knows(0):
        if not looks_back:
            facts, gaps = _looking_back(facts, when, deadline)
        reading = _facts_of_the_past()
        check(
            facts, (), deadline, also=reading, cancel=cancel, progress=lambda _none, awaited: so_far(checked, awaited)
        )
        diagnosis = _with_hindsight(facts, causes, checked, asked_about=of_the_past)
    set_aside = [each for each in diagnosis.set_aside if each.cause.id in asked]
    return diagnosis._replace(
        set_aside=set_aside, not_checked=[*diagnosis.not_checked, *gaps], only_the_past=not causes
    )
