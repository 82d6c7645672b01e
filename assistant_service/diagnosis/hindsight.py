"""What the past adds to a diagnosis: which findings fit the time asked about, and the events that answer for it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from assistant_service.causes.cause import Certainty
from assistant_service.core.display import span
from assistant_service.core.i18n import Message, _
from assistant_service.core.timestamps import Period, to_the_minute
from assistant_service.diagnosis.checking import Found
from assistant_service.diagnosis.datable import ENDINGS, INCIDENTS, MAY_END_A_BOOT, SLEEPS, asks_about
from assistant_service.diagnosis.history import History, told
from assistant_service.diagnosis.onset import Onset, occurrences, onset_of
from assistant_service.diagnosis.suspects import Trouble, suspects_during
from assistant_service.questions.complaint import Complaint
from assistant_service.questions.times import is_in_the_past_tense, says_it_worked
from assistant_service.questions.topics import PAST
from assistant_service.sources.journal import DAY
from assistant_service.sources.past.boots import CLEAN, PastBoot
from assistant_service.sources.past.events import Role, TimelineEvent

_DOUBTED_ONLY_FOR_AGE = ("app-crashed", "compositor-crashed", "oom-killed")
_GRAVE = ("oom", "gpu", "kernel", "hardware")
_LAST_MINUTES = 900
_LONG_AGO_SECONDS = 1800
_LATELY_SECONDS = 7 * DAY


class Hindsight(NamedTuple):
    """`onsets` is by a finding's cause and what it is about. `heading` introduces `events`, or says there are none."""

    onsets: Mapping[tuple[str, tuple[str, ...]], Onset]
    heading: Message | None
    events: list[TimelineEvent]


def _by_the_time_asked(found: Found, seen: list[Period], history: History, complaint: Complaint) -> Found:
    cause, finding = found
    if not (asked := history.boots.asked):
        return found
    if cause.id not in INCIDENTS or not seen:
        # What slows the machine now did not slow it then.
        then = asks_about(complaint, ENDINGS) or is_in_the_past_tense(complaint.text)
        of_now = cause.area == "performance" and finding.since is None
        too_late = then and of_now and asked.end < history.read.end - _LONG_AGO_SECONDS
        return found.graded(Certainty.POSSIBLE) if too_late else found
    if any(map(asked.overlaps, seen)):
        aged = finding.certainty is Certainty.POSSIBLE and cause.id in _DOUBTED_ONLY_FOR_AGE
        return found.graded(Certainty.LIKELY) if aged else found
    if seen[-1].end < asked.start:
        return found._replace(finding=finding._replace(fits=()))
    # It came later. "I updated yesterday, and now it crashes" names a time that is not the crash's.
    return found.graded(Certainty.POSSIBLE) if asks_about(complaint, ENDINGS) else found


def _the_ending(history: History, complaint: Complaint) -> tuple[PastBoot, Period] | None:
    """A reboot is the last one, however it went. A freeze is the last boot that ended badly."""
    endings = [each for each in history.boots.endings() if history.boots.is_asked_about(each[1])]
    bad = [each for each in endings if each[0].ending != CLEAN and "rebooted" not in complaint.topics]
    return next(iter(bad or endings), None)


def _by_the_ending(found: Found, seen: list[Period], history: History, complaint: Complaint) -> Found:
    """A fault explains a boot's abrupt end only if it came just before it, or a later boot reports it."""
    cause, finding = found
    if not ((ending := _the_ending(history, complaint)) and seen and cause.id in MAY_END_A_BOOT):
        return found
    boot, end = ending
    before = [each.start for each in seen if 0 <= end.start - each.start <= _LAST_MINUTES]
    if before and boot.ending != CLEAN:
        told = ("journalctl", _("the boot ended {time} later, with no shutdown", time=span(end.start - before[-1])))
        finding = finding._replace(
            evidence=[told, *finding.evidence],
            certainty=Certainty.LIKELY,
            fits=(*ENDINGS, *(finding.fits or cause.fits)),
        )
        return Found(cause._replace(explains=(*cause.explains, "unclean-shutdown")), finding)
    # A freeze that passed leaves a clean shutdown later on, which says nothing against it.
    unrelated = seen[-1].end < end.start and (boot.ending != CLEAN or "rebooted" in complaint.topics)
    return found.graded(Certainty.POSSIBLE) if unrelated else found


def _more_evidence(found: Found, events: list[TimelineEvent], history: History) -> Iterator[tuple[str, object]]:
    # Only the newest crash of a day has had its stack read.
    for place in [each.details for each in events if "library" in each.details][-1:]:
        site = _("at the top of the stack: {library}", library=place["library"])
        if "package" in place:
            site = _("{site}, of the package {package}", site=site, package=place["package"])
        yield "journal", site
    if found.cause.id == "unclean-shutdown" and (end := found.finding.since):
        before = history.during(Period(end - _LAST_MINUTES, end))
        for each in [one for one in before if one.role is Role.TROUBLE and one.kind in _GRAVE][-1:]:
            yield "journal", _("{time} before its end: {event}", time=span(end - each.at), event=each.text)


def in_its_time(found: Found, history: History, complaint: Complaint) -> Found:
    """The finding, with what the past adds to its evidence, and as sure as its times allow."""
    events = occurrences(found, history)
    evidence = [*found.finding.evidence, *_more_evidence(found, events, history)]
    found = found._replace(finding=found.finding._replace(evidence=evidence))
    finding, seen = found.finding, [Period(each.at, each.at) for each in events]
    if finding.since is not None and finding.last is not None and found.cause.id in ("unclean-shutdown", "resume-hung"):
        seen = [Period(finding.since, finding.last)]
    # A program that outgrew its own limit left the machine's memory alone.
    of_the_machine = [] if any("withinLimit" in each.details for each in events[-1:]) else seen
    if (
        asks_about(complaint, ENDINGS)
        and (tied := _by_the_ending(found, of_the_machine, history, complaint)) is not found
    ):
        if tied.finding.certainty is Certainty.LIKELY:
            return tied
        found = tied
    return _by_the_time_asked(found, seen, history, complaint)


def _areas(complaint: Complaint) -> list[str]:
    """ "Since the update" brings in the area of packages, though it only says when."""
    return [each for each in complaint.areas if each != "packages" or "after-update" not in complaint.topics]


def _what_changed(history: History, complaint: Complaint, period: Period) -> tuple[Message, list[TimelineEvent]]:
    start, end = (to_the_minute(each, history.calendar.zone) for each in period)
    if _areas(complaint):
        suspects = suspects_during(history, Trouble(_areas(complaint), complaint.names), period)
        events = [each.event._replace(text=_("{changes}.", changes=each.what[:6])) for each in suspects]
        if events:
            return _("These changes could bear on it. They are suspects, not proof:"), events
        return _("The records show no change that bears on it since {start}.", start=start), []
    only_changes = any(word.startswith(("chang", "cambi")) for word in complaint.words)
    events = [each for each in history.during(period) if each.role is Role.CHANGE or not only_changes]
    if not history.boots.asked or complaint.troubled or says_it_worked(complaint.text):
        events = [each for each in events if each.role is not Role.ROUTINE]
    if not events:
        return _("The records show no change from {start} to {end}.", start=start, end=end), []
    return _("What the records show from {start} to {end}:", start=start, end=end), events


def _around(history: History, complaint: Complaint) -> tuple[Message, list[TimelineEvent]]:
    """The events that a question about a boot's end, or about sleep, is answered from."""
    period, kinds = history.boots.asked or history.read, {"sleep"}
    if asks_about(complaint, ENDINGS):
        kinds = {"boot", "shutdown", "kernel", "hardware", "gpu", "oom", "crash", "package"} | kinds
        if ending := _the_ending(history, complaint):
            period = Period(ending[1].start - _LAST_MINUTES, ending[1].end)
    events = [each for each in history.during(period) if each.kind in kinds]
    if not events and kinds == {"sleep"}:
        return _("The records show no sleep in that time."), []
    if not events:
        return _("The records show no reboot, sleep or fault in that time."), []
    return _("What the records show:"), events


def look_back(causes: list[Found], history: History, complaint: Complaint) -> Hindsight:
    onsets = {}
    for each in causes:
        if onset := onset_of(each, history):
            onsets[each.cause.id, each.finding.about] = onset
    asked, now = history.boots.asked, history.read.end
    heading, events, period = None, list[TimelineEvent](), asked or Period(now - _LATELY_SECONDS, now)
    explained = bool(causes) and (causes[0].finding.certainty is Certainty.CERTAIN or bool(onsets))
    if asks_about(complaint, ENDINGS | SLEEPS):
        if history.boots.boots:
            heading, events = _around(history, complaint)
    elif PAST in complaint.topics or (asked and _areas(complaint) and not explained):
        heading, events = _what_changed(history, complaint, Period(period.start, now) if _areas(complaint) else period)
    return Hindsight(onsets, heading, told(events, history))
