"""Reading everything that any rule or the timeline needs, for a recording that any complaint can be put to."""

import time
from collections.abc import Callable
from typing import NamedTuple

from assistant_service.causes.cause import known_causes
from assistant_service.core.i18n import Message
from assistant_service.diagnosis.checking import Checked, check
from assistant_service.diagnosis.facts import Facts
from assistant_service.diagnosis.history import PAST_FACTS
from assistant_service.machine.machine import Live
from assistant_service.machine.recording import Recording, Replay
from assistant_service.sources.cpu import Cpu
from assistant_service.sources.disk_io import DiskIo
from assistant_service.sources.past.battery import ChargeHistory
from assistant_service.sources.past.events import usual_lookback
from assistant_service.sources.past.software import LastUpdate
from assistant_service.sources.source import inputs_of
from assistant_service.sources.space_users import Walks

_ALONE = (Cpu, DiskIo, Walks)
_REPLAY_SECONDS = 30


class Recorded(NamedTuple):
    """`lost` has the causes that were found on the machine and are not found in its recording."""

    content: bytes
    lost: list[str]


def record(live: Live, deadline: float, waiting: Callable[[list[Message]], None] = lambda subjects: None) -> Recorded:
    """The past is read last, in the second half of the time: on a slow machine it would make the present late."""
    causes, recording = list(known_causes().values()), Recording(live)
    facts, halfway = Facts(recording), (time.monotonic() + deadline) / 2

    def progress(checked: Checked, subjects: list[Message]) -> None:
        waiting(subjects)

    try:
        every = [each.fact for cause in causes for each in inputs_of(cause.rule)]
        before = check(facts, causes, halfway, alone=_ALONE, also=every, progress=progress)
        past = facts.looking_back(usual_lookback(recording.now))
        check(past, (), deadline, also=(*PAST_FACTS, LastUpdate, ChargeHistory), progress=progress)
    finally:
        live.cancel.set()
    content = recording.masked()
    after = check(Facts(Replay(content)), causes, time.monotonic() + _REPLAY_SECONDS)
    return Recorded(content, sorted({each.cause.id for each in before.found} - {each.cause.id for each in after.found}))
