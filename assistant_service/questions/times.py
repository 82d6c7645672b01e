"""Times as people say them, in English and Spanish. They are always about the past.

`parse` reads an option's whole value. `find` picks a time out of a sentence, and is stricter, since a figure there may
be a duration ("it lasts 2 hours") or part of a pasted log. dateparser would take longer to import than an answer may.
"""

import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta, tzinfo
from enum import StrEnum
from typing import NamedTuple, TypeVar

from assistant_service.core.errors import UsageError
from assistant_service.core.text import one_line
from assistant_service.core.timestamps import Period
from assistant_service.questions.spelling import folded

T = TypeVar("T")
EXAMPLES = "yesterday, last tuesday, 2h, 2026-03-04 18:00, the last update or last boot"
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_LONGEST_TEXT = 1600
_END_OF_A_LEAP_YEAR = 1_861_833_600

# Each table's keys are patterns, for text in lower case and without accents.
_UNITS = {
    "s|secs?|seconds?|seg(?:undos?)?": 1,
    "m|mins?|minutes?|minutos?": _MINUTE,
    "h|hs|hrs?|hours?|horas?": _HOUR,
    "d|days?|dias?": _DAY,
    "w|weeks?|semanas?": 7 * _DAY,
    "months?|mes(?:es)?": 30 * _DAY,
    "y|years?|anos?": 365 * _DAY,
}
_AMOUNTS = {
    "half an?|media": 0.5,
    "(?:a )?couple(?: of)?|un par de|two|dos": 2,
    "(?:a )?few|several|un[oa]s(?: poc[oa]s)?|vari[oa]s|three|tres": 3,
    "an?|one|una?": 1,
    "four|cuatro": 4,
    "five|cinco": 5,
    "six|seis": 6,
    "seven|siete": 7,
    "eight|ocho": 8,
    "nine|nueve": 9,
    "ten|diez": 10,
    "twelve|doce": 12,
    "fifteen|quince": 15,
    "twenty|veinte": 20,
    "thirty|treinta": 30,
}
_DAYS_AGO = {"day before yesterday|anteayer|antier|antes de ayer": 2, "yesterday|ayer": 1, "today|hoy": 0}
_NIGHTS_AGO = {"night before last|anteanoche|antes de anoche": 2, "last night|anoche": 1}
_WEEKDAYS = """monday|lunes tuesday|martes wednesday|miercoles thursday|jueves friday|viernes saturday|sabado
    sunday|domingo""".split()  # noqa: SIM905
_MONTHS = """jan(?:uary)?|ene(?:ro)? feb(?:ruary)?|febrero mar(?:ch)?|marzo apr(?:il)?|abr(?:il)? may|mayo
    june?|junio july?|julio aug(?:ust)?|agosto sep(?:t|tember)?|sep?tiembre oct(?:ober)?|octubre nov(?:ember)?|noviembre
    dec(?:ember)?|dic(?:iembre)?""".split()  # noqa: SIM905
# From and to which hour. A night runs into the next day.
_PARTS_OF_A_DAY = {
    "madrugada": (0, 7),
    "morning|manana": (4, 13),
    "afternoon": (12, 19),
    "tarde": (12, 21),
    "evening": (17, 24),
    "night|noche": (18, 32),
}


class Relation(StrEnum):
    DURING = "during"
    SINCE = "since"
    UNTIL = "until"


class Landmark(StrEnum):
    """A time that only the machine's records can tell."""

    UPDATE = "update"
    BOOT = "boot"
    PREVIOUS_BOOT = "previous-boot"


_LANDMARKS = {
    "(?:last|latest|most recent|ultima) (?:system )?(?:update|upgrade|actualizacion)": Landmark.UPDATE,
    "(?:previous|prior)[ -]boot|(?:arranque|inicio) (?:anterior|previo)": Landmark.PREVIOUS_BOOT,
    "(?:this|current) boot|(?:last|latest) (?:reboot|restart)|este arranque|ultimo reinicio": Landmark.BOOT,
}
# These are times only after "since" or "until".
_BARE_LANDMARKS = {
    "update|upgrade|actualizacion|(?:i|we) (?:last )?(?:updated|upgraded)|que actualice": Landmark.UPDATE,
    "(?:re)?boot|restart|arranque|reinicio|i (?:rebooted|restarted)|que reinicie": Landmark.BOOT,
}
# "In the last boot" is the one before this, but "since the last boot" is since this one began.
_LAST_BOOT = "last[ -]boot|ultimo (?:arranque|inicio)"


def _any(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


_AMOUNT = rf"(?:\d{{1,6}}(?:[.,]\d{{1,2}})? ?|{_any(_AMOUNTS)} )"
_SPAN = rf"(?:{_AMOUNT}{_any(_UNITS)}(?![a-z])(?: and | y | ?)){{1,3}}?"
_CLOCK = r"\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b| ?hs?\b)?|\d\d? ?[ap]\.?m\b|noon|midnight|mediodia|medianoche"
_AT = r"(?:at about|at around|at|around|about|(?:a |sobre |hacia |a eso de )?las?|al?)"
_HOUR_OF_DAY = rf"(?:{_AT} )?(?:{_CLOCK})|{_AT} \d\d?(?: oclock| hs?)?(?![.,:]?\d| ?%)"
_PART = rf"(?:(?:in the|at|(?:por|a|de|en) la) )?{_any(_PARTS_OF_A_DAY)}"
_NTH, _YEAR = r"(?<!\.)\d\d?(?:st|nd|rd|th)?", r"(?:,? (?:del? )?\d{4})?"
_DATE = rf"\d{{4}}[-/]\d\d?[-/]\d\d?|{_NTH} (?:of |de )?{_any(_MONTHS)}{_YEAR}|{_any(_MONTHS)} {_NTH}(?!:){_YEAR}"
_DAY_NAME = (
    rf"{_any(_DAYS_AGO)}|{_any(_NIGHTS_AGO)}|tonight|overnight|(?:this|esta) {_any(_PARTS_OF_A_DAY)}"
    rf"|(?:last |this |past |pasado |este )?{_any(_WEEKDAYS)}(?: pasado)?|{_DATE}"
)
_EXPRESSION = (
    r"\b(?:(?P<since>(?:ever )?since|after|from|desde|despues del?|a partir del?|tras) "
    r"|(?P<until>until|till|up to|before|hasta|antes del?(?! ayer| anoche)) "
    r"|(?P<during>on|in|over|during|en|durante) )?"
    r"(?:(?:the|my|el|la|los|las|mi) )??"
    rf"(?:(?P<landmark>{_any(_LANDMARKS)}|{_LAST_BOOT})|(?P<bare_landmark>{_any(_BARE_LANDMARKS)})"
    r"|(?P<recently>just now|(?:a moment|moments|a while) ago|hace un (?:rato|ratito|momento)|recien)"
    r"|(?P<calendar>(?:this|est[ae]) (?:weekend|week|month|year|fin de semana|semana|mes|ano)|weekend"
    r"|(?<!the )last (?:weekend|week|month|year)|(?:semana|mes|ano) pasad[oa]|fin de semana(?: pasado)?)"
    rf"|(?:for )?(?:the )?(?:last|past|ultim[oa]s?) (?P<last>{_SPAN}|hour|day|week|month|year|hora|dia|semana|mes|ano)"
    rf"|hace (?P<hace>{_SPAN})|(?P<lasting>for )?(?P<span>{_SPAN})(?P<ago>ago)?"
    rf"|(?:(?P<hour_first>{_HOUR_OF_DAY}) (?:on |del? |el )?)?(?P<day>{_DAY_NAME})"
    rf"(?: (?P<part>{_PART}))?(?:,? (?P<hour>{_HOUR_OF_DAY}))?(?: (?P<part_last>{_PART}))?"
    rf"|(?P<hour_alone>{_HOUR_OF_DAY})(?: (?P<part_alone>{_PART}))?)(?:(?<= )|(?![\w:]))"
)
# "It worked yesterday" tells of the last good day, so the trouble came after it began.
_WORKED = (
    r"\b(?:worked|working|fine|ok|okay|funcionaba|andaba|(?:iba|estaba) bien|started|began|empezo|comenzo)\b"
    r"(?! mal| lent)"
)
_STILL = r"\b(?:(?<!just )now|still|since then|ever since|ahora|todavia|sigue|desde entonces)\b"
_PAST_TENSE = r"\b(?:was|were|did|froze|hung|lagged|slowed|iba|estaba|estuvo|anduvo|fue|se (?:puso|colgo|trabo))\b"
_HABIT = r"\b(?:every|each|daily|always|cada|tod[oa]s|siempre)(?: \w+){0,2} $"
# Without one of these, a sentence has no time in it, and the long pattern need not be compiled.
_HINT = (
    r"day|night|noon|morning|evening|week|month|year|ago\b|just now|since|until|before|last|past|latest|recent|previous"
    r"|prior|(?:this|current) boot|after .{0,9}(?:up[dg]|boot|restart)|clock|\d:\d|\d ?[ap]\.?m|\d[-/]\d|las? \d"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|enero|abril|agosto|dic)\w* ?\d"
    r"|\d\w* (?:of |de )?[adefjmnos]\w\w"
    r"|hace|ayer|hoy|noche|manana|tarde|madrugada|mediodia|antier|semana|pasad|desde|despues|tras|hasta|antes|ultim"
    r"|recien|este (?:mes|ano)|arranque|inicio|lunes|martes|miercoles|jueves|viernes|sabado|domingo"
)


class When(NamedTuple):
    """A time as it was said. `parts` has the groups of the pattern that matched."""

    words: str
    relation: Relation
    landmark: Landmark | None
    parts: Mapping[str, str]

    def period(self, now: float, zone: tzinfo | None = None) -> Period:
        """What the words name, whatever their relation. Not for a landmark. With no `zone`, this process's is used."""
        try:
            return _period(self.parts, now, zone)
        except (ValueError, OverflowError, OSError) as error:
            raise UsageError("time.invalid", f"There is no such time as {self.words!r}.") from error

    def check(self) -> None:
        """Raises UsageError for a time that never comes, such as 31 February."""
        if not self.landmark:
            self.period(_END_OF_A_LEAP_YEAR)

    def loosely(self, now: float, zone: tzinfo | None = None) -> Period:
        """With the margin that memory needs: "at three" and "two hours ago" are not to the second."""
        start, end = self.period(now, zone)
        if start != end:
            return Period(start, end)
        counted = self.parts.keys() & {"span", "hace"}
        margin = max((now - start) / 2, 10 * _MINUTE) if counted else _HOUR
        return Period(start - margin, min(end + margin, now))


def _look_up(table: Mapping[str, T], words: str) -> T | None:
    return next((value for pattern, value in table.items() if re.search(rf"\b(?:{pattern})\b", words)), None)


def _position(patterns: list[str], words: str) -> int | None:
    return next((index for index, each in enumerate(patterns) if re.search(rf"\b(?:{each})\b", words)), None)


def _seconds(span: str) -> float:
    total = 0.0
    for amount, unit in re.findall(rf"({_AMOUNT})({_any(_UNITS)})(?![a-z])", span) or [("1", span)]:
        count = _look_up(_AMOUNTS, amount) or float(amount.replace(",", "."))
        total += count * (_look_up(_UNITS, unit) or 0)
    return total


def _date(words: str, today: date) -> date:
    figures = [int(each) for each in re.findall(r"\d+", words)]
    if len(figures) == 3:
        return date(*figures)
    if figures:
        month = (_position(_MONTHS, words) or 0) + 1
        year = figures[1] if len(figures) == 2 else today.year - ((month, figures[0]) > (today.month, today.day))
        return date(year, month, figures[0])
    if (weekday := _position(_WEEKDAYS, words)) is not None:
        return today - timedelta((today.weekday() - weekday) % 7 or 7 * bool(re.search("last|past|pasado", words)))
    ago = _look_up({**_NIGHTS_AGO, **_DAYS_AGO, "overnight": 1}, words)
    return today - timedelta(ago or 0)


def _time_of_day(words: str, hours: tuple[int, int] | None) -> timedelta:
    """Since the day began. `hours` are those of its part, so that "last night at 2" is after midnight."""
    named = _look_up({"noon|mediodia": 12, "midnight|medianoche": 0}, words)
    hour, minute, second = [*map(int, re.findall(r"\d+", words) or [str(named)]), 0, 0][:3]
    half = re.search(r"([ap])\.?m\b", words)
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half[1] == "p")
    time(hour, minute, second)  # raises if there is none such
    if hours:
        choices = (hour, hour + 24) if half or named is not None else (hour, hour + 12, hour + 24)
        hour = next((each for each in choices if hours[0] <= each <= hours[1]), hour)
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _calendar(words: str, today: date) -> tuple[date, date]:
    """The first day, and the day after the last."""
    back = bool(re.search("last|pasad", words))
    if re.search("weekend|fin de", words):
        saturday = today - timedelta((today.weekday() - 5) % 7 + 7 * (back and today.weekday() >= 5))
        return saturday, saturday + timedelta(2)
    if re.search("week|semana", words):
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(7)
    month = 1 if re.search("year|ano", words) else today.month
    first = today.replace(month=month, day=1)
    if not back:
        return first, today + timedelta(1)
    earlier = first - timedelta(1)
    return earlier.replace(month=1 if re.search("year|ano", words) else earlier.month, day=1), first


def _period(parts: Mapping[str, str], now: float, zone: tzinfo | None) -> Period:
    def moment(day: date, later: timedelta = timedelta()) -> float:
        """By the wall clock, so that a day on which it is set forward still ends at midnight."""
        return (datetime.combine(day, time(), zone) + later).timestamp()

    today = datetime.fromtimestamp(now, zone).date()
    if stamp := parts.get("stamp"):
        exact = datetime.fromtimestamp(float(stamp[1:]), zone) if stamp[0] == "@" else datetime.fromisoformat(stamp)
        return Period(*[exact.replace(tzinfo=exact.tzinfo or zone).timestamp()] * 2)
    if "now" in parts:
        return Period(now, now)
    if "recently" in parts:
        return Period(now - (3 * _HOUR if re.search("while|rat", parts["recently"]) else _HOUR), now)
    if "last" in parts:
        return Period(max(now - _seconds(parts["last"]), 0), now)
    if span := parts.get("span") or parts.get("hace"):
        return Period(*[max(now - _seconds(span), 0)] * 2)
    if "calendar" in parts:
        first, after = _calendar(parts["calendar"], today)
        return Period(moment(first), min(moment(after), now))
    words = parts.get("day", "")
    day = _date(words, today)
    part = " ".join(parts.get(name, "") for name in ("part", "part_last", "part_alone"))
    hours = _look_up(_PARTS_OF_A_DAY, f"{part} {re.sub('.*(night|noche)', 'night', words)}")
    if clock := parts.get("hour") or parts.get("hour_first") or parts.get("hour_alone"):
        start = end = _time_of_day(clock, hours)
    else:
        start, end = (timedelta(hours=each) for each in hours or (0, 24))
    # What has not come yet today is yesterday's, or last week's: "at 15:00" in the morning, "tonight" before dawn.
    if moment(day, start) > now and not re.search(r"\d|today|hoy", words):
        day -= timedelta(1 if _position(_WEEKDAYS, words) is None else 7)
    return Period(moment(day, start), max(min(moment(day, end), now), moment(day, start)))


def _when(found: re.Match[str], relation: Relation) -> When:
    parts = {name: words.strip() for name, words in found.groupdict().items() if words}
    relation = (
        Relation.SINCE if parts.keys() & {"since", "lasting"} else Relation.UNTIL if "until" in parts else relation
    )
    named = parts.get("landmark") or parts.get("bare_landmark", "")
    landmark = _look_up({**_LANDMARKS, **_BARE_LANDMARKS}, named)
    if re.fullmatch(_LAST_BOOT, named):
        landmark = Landmark.PREVIOUS_BOOT if relation is Relation.DURING else Landmark.BOOT
    return When(found[0].strip(), relation, landmark, parts)


def parse(text: str, relation: Relation = Relation.DURING) -> When:
    """`relation` is the option's own, which holds unless the words have one. Raises UsageError."""
    words = " ".join(folded(text[:200]).replace("_", " ").split()).strip('".')
    if re.fullmatch(r"@\d{1,12}(?:\.\d+)?|\d{4}-\d\d-\d\d(?:t[\d:.]+| [\d:.]+(?= ?[z+-])) ?(?:z|[+-][\d:]+)?", words):
        return When(words, relation, None, {"stamp": re.sub(r" (?=[Z+-])", "", words.upper())})
    if words in ("now", "ahora"):
        return When(words, relation, None, {"now": words})
    # journalctl writes a span as -2h, and a shell makes last-tuesday easier to type than the two words.
    words = re.sub(r"^-|(?<=[a-z])-(?=[a-z])", " ", words).strip()
    words = next((day.partition("|")[0] for day in _WEEKDAYS if len(words) > 2 and day.startswith(words)), words)
    if found := re.fullmatch(_EXPRESSION, words):
        return _when(found, relation)
    shown = repr(one_line(text, 60))
    if re.search(r"\b\d\d?[/.-]\d\d?\b", words):
        raise UsageError("time.invalid", f"In {shown}, day and month may be either way round. Write 2026-03-04.")
    raise UsageError("time.invalid", f"{shown} is not a time that I know. Try {EXAMPLES}.")


def _is_a_time(found: re.Match[str]) -> bool:
    """In a sentence, figures and bare nouns need a word that makes a time of them, and a habit is none."""
    related = found["since"] or found["until"]
    if not related and re.search(_HABIT, found.string[: found.start()]):
        return False
    if found["bare_landmark"]:
        return bool(related) and found["since"] != "from"
    if found["span"]:
        days = bool(found["lasting"]) and _seconds(found["span"]) >= _DAY
        return bool(found["ago"]) or days or found["since"] in ("since", "desde")
    if clock := found["hour_alone"]:
        exact = re.search(_CLOCK, clock) or re.search("las |oclock", clock) or found["part_alone"]
        return bool(exact) and (bool(related) or not re.fullmatch(r"[\d:]+", clock))
    if found["day"] and re.match(r"\d{4}|may ", found["day"]):
        return bool(related or found["during"] or found[0].startswith("el "))
    return True


def _times_in(plain: str) -> list[re.Match[str]]:
    return list(filter(_is_a_time, re.finditer(_EXPRESSION, plain))) if plain and re.search(_HINT, plain) else []


def without_moments(text: str) -> str:
    """Words such as "two hours ago" and "at 3pm" say when it happened, and nothing about the clock."""
    plain = folded(text)
    if not re.search(r" ago\b|\bhace |\b(?:at|around|las?) \d", plain):
        return text
    rest, count = re.subn(rf"\b(?:{_SPAN}ago\b|hace {_SPAN}|(?:at|around|a las?) (?:{_CLOCK}))", " ", plain)
    return rest if count else text


def says_it_worked(text: str) -> bool:
    return bool(re.search(_WORKED, folded(text[:_LONGEST_TEXT])))


def is_in_the_past_tense(text: str) -> bool:
    return bool(re.search(_PAST_TENSE, folded(text[:_LONGEST_TEXT])))


def find(text: str) -> When | None:
    """The first time that a sentence names, or None. One that does not exist, such as 31 February, is passed over."""
    plain = " ".join(folded(text[:_LONGEST_TEXT]).split())
    for found in _times_in(plain):
        near = plain[max(found.start() - 30, 0) : found.end() + 30]
        when = _when(found, Relation.SINCE if re.search(_WORKED, near) else Relation.DURING)
        rest = plain[found.end() :].lstrip()
        lasting = (found["hace"] and rest.startswith("que ")) or re.search(_STILL, rest)
        if lasting or (when.relation is Relation.UNTIL and re.search(_WORKED, near)):
            when = when._replace(relation=Relation.SINCE)
        try:
            when.check()
        except UsageError:
            continue
        return when
    return None
