"""Declaring a source: a function from a machine, and from other facts, to one fact."""

from collections.abc import Callable
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, Protocol, TypeVar, get_args, get_origin

from assistant_service.core.errors import AssistantError
from assistant_service.core.i18n import Message, Renderer
from assistant_service.core.translation import reader

F = TypeVar("F", bound=Callable[..., Any])
T_co = TypeVar("T_co", covariant=True)


class Unavailable(AssistantError):
    """A source is missing, denied or late. That is neither healthy nor broken."""

    def __init__(self, why: Message, code: str = "tool.unavailable", fix: str = "") -> None:
        super().__init__(code, Renderer(reader())(why), fix)
        self.why = why


class NotApplicable(Unavailable):
    """The person has not turned the source on. Its causes are neither ruled out nor reported as not checked."""


class IfNeeded(Protocol[T_co]):
    """A rule's input that is costly and seldom matters. It is read only if the rule calls for it.

    `only_when_asked` says that all it can lead to is a finding of that sort, so a checkup passes the cause over.
    """

    def __call__(self, *, only_when_asked: bool = False) -> T_co: ...


class Input(NamedTuple):
    """`X | None` is optional: it is None where X is unavailable."""

    fact: Any
    optional: bool
    if_needed: bool = False


class Probing(NamedTuple):
    """Whether the person has allowed packets to be sent. Like Machine, it is given and not read."""

    allowed: bool


class Source(NamedTuple):
    """A model learns nothing from it unless the person's policy lets the model use `tool`."""

    read: Callable[..., Any]
    subject: Message
    tool: str


SOURCES: dict[Any, Source] = {}


def source(subject: Message, *, tool: str) -> Callable[[F], F]:
    """The function's return type names the fact, and its parameters' types name what it needs."""

    def register(read: F) -> F:
        if SOURCES.setdefault(read.__annotations__["return"], Source(read, subject, tool)).read is not read:
            raise ValueError(f"{read.__name__} returns a type that another source returns")
        return read

    return register


def _input(kind: Any) -> Input:
    if get_origin(kind) is IfNeeded:
        return _input(get_args(kind)[0])._replace(if_needed=True)
    if isinstance(kind, UnionType):
        return Input(next(each for each in get_args(kind) if each is not NoneType), True)
    return Input(kind, False)


@cache
def inputs_of(function: Callable[..., Any]) -> list[Input]:
    return [_input(kind) for name, kind in function.__annotations__.items() if name != "return"]
