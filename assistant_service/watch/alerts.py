"""Which causes are worth a notification, and telling each thing once."""

import re
from collections.abc import Sequence

from assistant_service.causes.cause import Cause, Level, causes_tagged
from assistant_service.core.i18n import Renderer, _, ngettext
from assistant_service.core.settings import WATCH_MUTED, Settings, load_settings
from assistant_service.diagnosis.checking import Checked, Found, check
from assistant_service.diagnosis.facts import Facts
from assistant_service.diagnosis.ranking import explains
from assistant_service.machine.machine import Live
from assistant_service.sources.journal import DAY
from assistant_service.sources.space_users import FullDiskUsers, Walks
from assistant_service.watch.notified import Notified, WatchedTrouble, read_notified, write_notified
from assistant_service.watch.notifying import notification_server
from assistant_service.watch.worst import Worst, write_worst

STATUS = "horneroctl assistant watch status"
# What stays wrong until someone acts, and is cheap to check. Being offline, muted or busy is no news to the person.
# Causes of one trouble are the same thing when they have the same subject. Then comes the complaint that shows them.
_WATCHED = (
    ("space", "disk space", ("disk-full", "disk-filling", "inodes-full", "btrfs-metadata-full", "boot-partition-full")),
    ("file system", "disk errors", ("filesystem-errors", "filesystem-read-only")),
    ("drive", "disk errors", ("disk-failing", "disk-io-errors")),
    ("unit", "failed services", ("unit-exec-missing", "unit-crash-loop", "unit-failed")),
    ("program", "crashes", ("app-crashed", "compositor-crashed", "library-missing", "oom-killed")),
    ("leak", "memory", ("memory-growing",)),
    ("hardware", "the system crashed", ("hardware-error",)),
    ("kernel", "the system crashed", ("kernel-oops",)),
    ("battery", "battery", ("battery-worn",)),
)
_TROUBLE_OF = {id: trouble for trouble, _words, ids in _WATCHED for id in ids}
_OURSELVES = r"hornero-(?:watch|assistant|hermes)\b|horneroctl$|assistant_service\."
# What differs between two starts of one program: app-firefox-4211.scope, run-r3f9c….service, sshd@12-….service.
_ONE_START = r"^run-.*|(?<=@)\d[^.]*|-(?=[a-f]*\d)[0-9a-f]{3,}$"
_FORGET_SECONDS = 7 * DAY
_MOST_AT_ONCE = 3
_MOST_A_DAY = 10


def watched_causes() -> list[Cause]:
    return causes_tagged(*_TROUBLE_OF)


def muted_causes(settings: Settings) -> list[str]:
    return re.findall(r"[^\s,]+", settings[WATCH_MUTED])


def _complaint_for(cause: Cause) -> str:
    return next(words for _trouble, words, ids in _WATCHED if cause.id in ids)


def command_for(cause: Cause) -> str:
    return f"horneroctl system diagnose {_complaint_for(cause)}"


def _thing(found: Found) -> WatchedTrouble:
    trouble, names = _TROUBLE_OF[found.cause.id], list(filter(None, found.finding.about)) or [""]
    if trouble not in ("unit", "program"):
        # Not a file system's number, which may be another after a reboot.
        return WatchedTrouble(trouble, next((each for each in names if each.startswith(("/", "~"))), names[0]), "")
    program, unit = (re.sub(_ONE_START, "", re.sub(r"\.(?:service|scope)$", "", names[end])) for end in (0, -1))
    return WatchedTrouble(trouble, unit if trouble == "unit" else program, unit)


def _is_alarming(found: Found) -> bool:
    finding = found.finding
    ours = any(re.match(_OURSELVES, name) for name in finding.about)
    return not (ours or finding.level is Level.NOTICE or finding.only_when_asked)


def _still_remembered(told: list[Notified], checked: Checked, now: float) -> list[Notified]:
    """A thing is news again only after a week in which it was not there at any level, so nothing flaps."""
    there, unknown = set(map(_thing, checked.found)), {cause.id for cause, _why in checked.not_checked}
    renewed = (
        each._replace(seen=now) if each.thing.is_among(there) or each.cause in unknown else each for each in told
    )
    return [each for each in renewed if now - each.seen < _FORGET_SECONDS]


def news(checked: Checked, told: Sequence[Notified], muted: Sequence[str]) -> list[Found]:
    """The gravest first. Nothing that is a symptom of another finding, or the same thing as one that is muted."""
    alarming = sorted(filter(_is_alarming, checked.found), key=lambda each: each.finding.level is not Level.CRITICAL)
    known = {each.thing for each in told} | {_thing(each) for each in alarming if each.cause.id in muted}
    new = []
    for each in alarming:
        names = set(filter(None, each.finding.about))
        explained = any(explains(one, each) for one in alarming if not names.isdisjoint(one.finding.about))
        if not (explained or _thing(each).is_among(known)):
            known.add(_thing(each))
            new.append(each)
    return new


def _notices(new: list[Found], fresh: list[Notified], say: Renderer) -> list[tuple[str, str, str]]:
    if len(new) > _MOST_AT_ONCE:
        summary = say(ngettext("Watch found {count} problem", "Watch found {count} problems", len(new)))
        return [(summary, f"{fresh[0].text}\n{say(_('To see them all: {command}', command=STATUS))}", "")]
    return [
        (
            say(_("Watch found {cause}", cause=found.cause.title)),
            f"{told.text}\n{say(_('To see it: {command}', command=told.command))}",
            _complaint_for(found.cause),
        )
        for found, told in zip(new, fresh, strict=True)
    ]


def look_and_notify(machine: Live, deadline: float) -> None:
    """With no notification server, as before the desktop is up, the news waits for the next look."""
    paths, now, say = machine.paths, machine.now, Renderer(machine.env)
    muted = muted_causes(load_settings(paths))
    checked = check(Facts(machine), watched_causes(), deadline, without=[Walks, FullDiskUsers], unasked=True)
    worst = (
        Worst(finding.level.value, say(cause.title), say(finding.text), command_for(cause))
        for cause, finding in news(checked, (), muted)
    )
    write_worst(paths, next(worst, None))
    told = _still_remembered(before := read_notified(paths), checked, now)
    had_enough = len({each.at for each in told if 0 <= now - each.at < DAY}) >= _MOST_A_DAY
    new = [] if had_enough else news(checked, told, muted)
    server = notification_server(machine.env) if new else None
    fresh = [
        Notified(*_thing(each), each.cause.id, now, now, say(each.finding.text), command_for(each.cause))
        for each in new
    ]
    if server is None:
        if before:
            write_notified(paths, told)
    elif write_notified(paths, [*told, *fresh]):
        for notice in _notices(new, fresh, say):
            server.notify(*notice)
