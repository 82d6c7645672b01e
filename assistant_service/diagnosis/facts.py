"""Facts about one machine, each read once, on a thread of its own."""

import threading
import time
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from assistant_service.core.errors import AssistantError
from assistant_service.core.i18n import Message, _
from assistant_service.core.parallel import start_thread
from assistant_service.machine.machine import Machine
from assistant_service.questions.complaint import Complaint
from assistant_service.sources.past.events import Lookback
from assistant_service.sources.source import SOURCES, Input, Probing, Unavailable, inputs_of

T = TypeVar("T")
_PENDING = object()
_NO_COMPLAINT = Complaint()
ON_REQUEST = _("Some causes are looked for only when you say what is wrong.")


def late(fact: Any) -> Unavailable:
    return Unavailable(_("There was no answer in time about {subject}.", subject=SOURCES[fact].subject), "tool.timeout")


def _as_unavailable(fact: Any, error: Exception) -> Unavailable:
    subject = SOURCES[fact].subject
    if isinstance(error, Unavailable):
        return error
    if not isinstance(error, AssistantError):
        # Its own words may quote what it was reading.
        return Unavailable(
            _("What was read about {subject} made no sense ({error}).", subject=subject, error=type(error).__name__)
        )
    if error.code == "exec.timeout":
        return late(fact)
    if error.code == "bus.missing":
        return Unavailable(_("D-Bus is unavailable: there is no system bus."))
    if error.code == "recording.incomplete":
        return Unavailable(_("The recording holds nothing about {subject}.", subject=subject))
    return Unavailable(
        _("Nothing is known about {subject}. {why}", subject=subject, why=error.what), error.code, error.fix
    )


class Facts:
    """`may_read` is asked about each source's tool. A thread that hangs is left behind, so it is a daemon."""

    def __init__(
        self,
        machine: Machine,
        complaint: Complaint = _NO_COMPLAINT,
        may_read: Callable[[str], bool] = lambda tool: True,
        *,
        probing: bool = False,
    ) -> None:
        self.machine = machine
        self.complaint = complaint
        self.probing = probing
        self._may_read = cache(may_read)
        self._starting = threading.Lock()
        self._endings: dict[Any, threading.Event] = {}
        self._known: dict[Any, Any] = {Machine: machine, Complaint: complaint, Probing: Probing(probing)}
        self._known[Lookback] = Unavailable(ON_REQUEST)
        self._looking_back: dict[Lookback, Facts] = {}

    def looking_back(self, lookback: Lookback) -> "Facts":
        """The same facts, and those of the past, which are not read otherwise."""
        with self._starting:
            if lookback not in self._looking_back:
                facts = Facts(self.machine, self.complaint, self._may_read, probing=self.probing)
                read = {fact: each for fact, each in self._known.items() if each is not _PENDING}
                facts._known |= {fact: each for fact, each in read.items() if not isinstance(each, Unavailable)}
                facts._known[Lookback] = lookback
                self._looking_back[lookback] = facts
            return self._looking_back[lookback]

    def start(self, facts: Iterable[Any]) -> None:
        for fact in facts:
            with self._starting:
                if fact in self._known:
                    continue
                self._known[fact], self._endings[fact] = _PENDING, threading.Event()
            start_thread(self._read, fact)

    def wait(self, facts: Iterable[Any], seconds: float | None) -> list[Any]:
        """Those that are still pending after `seconds`."""
        facts = list(facts)
        self.start(facts)
        until = time.monotonic() + (seconds or 0)
        for fact in (each for each in facts if self._known[each] is _PENDING):
            self._endings[fact].wait(None if seconds is None else until - time.monotonic())
        return [each for each in facts if self._known[each] is _PENDING]

    def get(self, fact: type[T], deadline: float) -> T:
        """Raises Unavailable. `deadline` is on the monotonic clock."""
        self.wait([fact], deadline - time.monotonic())
        value: T = self.so_far(Input(fact, optional=False))
        return value

    def so_far(self, wanted: Input) -> Any:
        """Without waiting or starting anything: what is pending counts as late."""
        value = self._known.get(wanted.fact, _PENDING)
        if value is not _PENDING and not isinstance(value, Unavailable):
            return value
        if wanted.optional:
            return None
        raise value if isinstance(value, Unavailable) else late(wanted.fact)

    def subjects(self, facts: Iterable[Any]) -> list[Message]:
        return [SOURCES[each].subject for each in facts]

    def _read(self, fact: Any) -> None:
        source = SOURCES[fact]
        try:
            if source.tool and not self._may_read(source.tool):
                raise Unavailable(
                    _("The person's policy keeps {tool} from the model.", tool=source.tool), "policy.denied"
                )
            inputs = inputs_of(source.read)
            self.wait((each.fact for each in inputs), None)
            value = source.read(*map(self.so_far, inputs))
        except Exception as error:
            value = _as_unavailable(fact, error)
        self._known[fact] = value
        self._endings[fact].set()
