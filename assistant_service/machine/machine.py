"""What a source may ask of a machine, and the machine that answers for itself.

Each question has a key, under which a recording keeps its answer. A key leaves out what only shapes the answer
(`--option=value`), so that a later release can still replay an earlier one's recording. Where an answer can hold more
than the source needs, `keep` cuts it down for the recording, in a form that the source reads to the same result.
"""

import posixpath
import re
import threading
import time
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from copy import copy
from datetime import UTC, datetime, timedelta, timezone
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

from assistant_service.core.errors import AssistantError
from assistant_service.core.exec import Completed as Completed
from assistant_service.core.paths import Paths
from assistant_service.core.privacy import from_home
from assistant_service.core.timestamps import Calendar
from assistant_service.machine.disk_usage import DiskUsage, FolderItem
from assistant_service.machine.host import Host

T = TypeVar("T")
Hide = Callable[[str], str]  # gives the recording's stand-in for a private value
Keep = Callable[[T, Hide], T]
# People ask when the machine is slow, so a program is given long. The caller's deadline can only shorten this.
PATIENCE = 20


class Key(NamedTuple):
    kind: str
    subject: str
    sample: str = ""


class Identity(NamedTuple):
    pid: int
    uid: int
    ticks_a_second: int
    page_size: int
    kernel: str
    architecture: str


class Folders(NamedTuple):
    home: str
    config: str
    data: str
    state: str
    cache: str
    runtime: str


class Stat(NamedTuple):
    mode: int
    size: int
    allocated: int
    device: int
    inode: int
    links: int
    modified: int


class Permissions(NamedTuple):
    """`writable` and `executable` are for the person."""

    mode: int
    owner: int
    group: int
    writable: bool
    executable: bool


class UnixGroup(NamedTuple):
    """The person is `listed` once added to it, and it is `held` by the processes of their next login."""

    name: str
    listed: bool
    held: bool


class Elf(NamedTuple):
    needed: list[str]
    run_path: list[str]


class Log(NamedTuple):
    records: list[Any]
    unreadable: list[str]


class Skim(NamedTuple):
    """A wider selection of the journal that many questions share. If `pattern` is nowhere in it, the answer is none."""

    selection: tuple[str, ...]
    pattern: str


class Version(str):
    """What `keep` returns for a version, so that 1.2.3.4 is not masked as an address."""


class Index:
    """Names to look one up in. A recording has their checksums, so that it does not list what is installed."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)

    def __contains__(self, name: str) -> bool:
        return name in self._names or f"#{checksum(name)}" in self._names

    def __len__(self) -> int:
        return len(self._names)


def checksum(name: str) -> str:
    """In a recording, in place of a name that may be looked up but not read."""
    return f"{zlib.crc32(name.encode(errors='replace')):08x}"


def _checksums(names: list[str], hide: Hide) -> list[str]:
    return sorted(f"#{checksum(name)}" for name in names)


def matches(pattern: str) -> Keep[str]:
    """Keeps what the pattern matches, a line for each."""
    return lambda text, hide: "".join(f"{found[0]}\n" for found in re.finditer(pattern, text, re.MULTILINE))


def _command(argv: Sequence[str]) -> str:
    return " ".join([posixpath.basename(argv[0]), *(word for word in argv[1:] if not re.match(r"--[\w-]+=", word))])


class Machine(ABC):
    _sample = ""

    @abstractmethod
    def observe(self, key: Key, ask: Callable[[Host], Any], keep: Keep[Any] | None) -> Any:
        """Raises AssistantError where there is no answer."""

    @abstractmethod
    def wait(self, seconds: float) -> None: ...

    def _ask(self, kind: str, subject: str, ask: Callable[[Host], Any], keep: Keep[Any] | None = None) -> Any:
        return self.observe(Key(kind, subject, self._sample), ask, keep)

    def sample(self, name: str) -> Self:
        """The same machine at a moment of its own, since a recording holds one answer for each key."""
        later = copy(self)
        later._sample = name
        return later

    @cached_property
    def identity(self) -> Identity:
        return Identity(*self.observe(Key("identity", ""), Host.identity, None))

    @cached_property
    def folders(self) -> Folders:
        return Folders(*self.observe(Key("folders", ""), Host.folders, None))

    @cached_property
    def now(self) -> float:
        """When the reading began, in seconds since 1970."""
        return float(self.observe(Key("clock", "now"), lambda host: time.time(), None))

    @cached_property
    def calendar(self) -> Calendar:
        """A recording has the zone's offset alone, since its name tells where the person lives."""

        def offset(host: Host) -> float:
            local = datetime.fromtimestamp(self.now, host.zone()).astimezone(host.zone())
            return (local.utcoffset() or timedelta()).total_seconds()

        try:
            return Calendar(self.now, timezone(timedelta(seconds=self.observe(Key("clock", "offset"), offset, None))))
        except (AssistantError, ValueError, OverflowError):
            return Calendar(self.now, UTC)

    def as_recorded(self, name: str, moment: float) -> float:
        """`moment` itself, but in a replay the one that was given while recording."""
        return float(self._ask("clock", name, lambda host: moment))

    def monotonic(self, moment: str) -> float:
        return float(self._ask("clock", moment, lambda host: time.monotonic()))

    def tilde(self, path: str) -> str:
        return from_home(path, self.folders.home)

    def variable(self, name: str, keep: Keep[str] | None = None) -> str:
        return str(self._ask("variable", name, lambda host: host.env.get(name, ""), keep))

    def read(self, path: str, keep: Keep[str] | None = None) -> str | None:
        text: str | None = self._ask("read", path, lambda host: host.read(path), keep)
        return text

    def tail(self, path: str, size: int, keep: Keep[str]) -> str | None:
        text: str | None = self._ask("tail", path, lambda host: host.tail(path, size), keep)
        return text

    def log(
        self,
        name: str,
        path: str,
        parse: Callable[[str], list[T]],
        enough: Callable[[list[T]], bool],
        keep: Keep[list[T]],
    ) -> Log | None:
        """The records of a log and its rotated parts, read back until they are `enough`. None if there is no log."""
        found = self._ask(
            "log", name, lambda host: host.log(path, parse, enough), lambda log, hide: [keep(log[0], hide), log[1]]
        )
        return found and Log(*found)

    def rows(self, name: str, path: str, query: str, *values: object, keep: Keep[list[Any]]) -> list[Any] | None:
        """From an SQLite database, which is left as it is. None if there is none, and an error if it cannot be read."""
        found: list[Any] | None = self._ask("rows", name, lambda host: host.rows(path, query, values), keep)
        return found

    def edited(
        self, name: str, folder: str, since: float, enters: str, wanted: str, keep: Keep[list[Any]]
    ) -> list[Any]:
        """See `records.edited`. No file is opened."""
        return list(self._ask("edited", name, lambda host: host.edited(folder, since, enters, wanted), keep))

    def extract_all(self, name: str, folder: str, pattern: str, parse: Callable[[str], list[str]]) -> list[str]:
        """As `extract`, from each file that matches. The files' names, which may be private, are not recorded."""

        def ask(host: Host) -> list[str]:
            return [each for file in host.names(folder, pattern) for each in parse(host.read(f"{folder}/{file}") or "")]

        return list(self._ask("values", name, ask))

    def content(self, path: str) -> bytes | None:
        """A file that a person may have saved, within the limit on those. It is never recorded."""
        text = self._ask("read", path, lambda host: host.content(path), lambda text, hide: "")
        return None if text is None else str(text).encode("latin-1")

    def stat(self, path: str) -> Stat | None:
        found = self._ask("stat", path, lambda host: host.stat(path))
        return found and Stat(*found)

    def exists(self, path: str) -> bool:
        return bool(self._ask("exists", path, lambda host: host.stat(path) is not None))

    def permissions(self, path: str) -> Permissions | None:
        found = self._ask("permissions", path, lambda host: host.permissions(path))
        return found and Permissions(*found)

    def account(self) -> str:
        return str(self._ask("account", "", lambda host: host.account()))

    def group(self, gid: int, public: Set[str]) -> UnixGroup | None:
        """A recording hides a name that is not in `public`."""

        def keep(found: list[Any], hide: Hide) -> list[Any]:
            return [found[0] if found[0] in public else hide(found[0]), *found[1:]]

        found = self._ask("group", str(gid), lambda host: host.group(gid), keep)
        return found and UnixGroup(*found)

    def root_owned(self, folder: str, depth: int) -> list[str]:
        """What root owns and the person may not write, relative to `folder`. A recording keeps each first name."""

        def keep(paths: list[str], hide: Hide) -> list[str]:
            return ["/".join([parts[0], *map(hide, parts[1:])]) for parts in (each.split("/") for each in paths)]

        return list(self._ask("root-owned", folder, lambda host: host.root_owned(folder, depth), keep))

    def index(self, folder: str) -> Index:
        return Index(self._ask("index", folder, lambda host: host.names(folder, "*"), _checksums))

    def commands(self, folder: str) -> Index:
        return Index(self._ask("commands", folder, lambda host: host.commands(folder), _checksums))

    def entries(self, variable: str, keep: Keep[list[str]] | None = None) -> list[str]:
        """Of a variable such as PATH. Each is masked by itself."""
        found = self._ask("entries", variable, lambda host: host.env.get(variable, "").split(":"), keep)
        return [each for each in found if each]

    def extract(self, path: str, parse: Callable[[str], list[str]], keep: Keep[list[str]] | None = None) -> list[str]:
        """Values from a file, which a recording holds in place of its text. A missing file is parsed as empty."""
        return list(self._ask("extract", path, lambda host: parse(host.read(path) or ""), keep))

    def elf(self, path: str) -> Elf | None:
        found = self._ask("elf", path, lambda host: host.elf(path))
        return found and Elf(*found)

    def clock_error(self) -> float | None:
        """In seconds. It grows to 16 while nothing corrects the clock."""
        found = self._ask("clock-error", "", lambda host: host.clock_error())
        return None if found is None else found / 1e6

    def link(self, path: str, keep: Keep[str] | None = None) -> str | None:
        target: str | None = self._ask("link", path, lambda host: host.link(path), keep)
        return target

    def resolve(self, path: str) -> str:
        return str(self._ask("link", f"{path}/.", lambda host: host.resolve(path)))

    def glob(self, folder: str, pattern: str = "*") -> list[str]:
        """Sorted. `folder` is literal, and `*` also matches a name that begins with a dot."""
        first, _, rest = pattern.partition("/")
        path = f"{folder.rstrip('/')}/{first}"
        if not re.search(r"[*?\[]", first):
            found = [path] if rest or self.exists(path) else []
        else:
            names = self._ask("names", path, lambda host: host.names(folder, first))
            found = [f"{folder.rstrip('/')}/{name}" for name in names]
        return [path for each in found for path in self.glob(each, rest)] if rest else found

    def has_any(self, folder: str, pattern: str) -> bool:
        """For a folder whose names are many, or private."""
        return bool(self._ask("exists", f"{folder}/{pattern}", lambda host: bool(host.names(folder, pattern))))

    def of_processes(
        self, file: str, pids: Iterable[int] | None = None, keep: Keep[str] | None = None, seconds: float | None = None
    ) -> dict[int, str]:
        """/proc/PID/`file` of each that can be read, of all by default, and of as many as `seconds` allow."""

        def keep_each(texts: dict[str, str], hide: Hide) -> dict[str, str]:
            return {pid: keep(text, hide) if keep else text for pid, text in texts.items()}

        texts = self._ask("processes", file, lambda host: host.of_processes(file, pids, seconds), keep_each)
        return {int(pid): text for pid, text in texts.items()}

    def descriptors(self, name: str, pattern: str, pids: Iterable[int] | None = None) -> list[tuple[int, int, str]]:
        """The pid, number and target of each open descriptor whose target matches. Other users' are hidden."""
        found = self._ask("descriptors", name, lambda host: host.descriptors(pids, pattern))
        return [(int(key.partition("/")[0]), int(key.partition("/")[2]), target) for key, target in found.items()]

    def statvfs(self, path: str, *, remote: bool, seconds: float) -> list[int] | None:
        figures: list[int] | None = self._ask("statvfs", path, lambda host: host.statvfs(path, remote, seconds))
        return figures

    def measure(
        self, folder: str, skip: Set[str], seconds: float, progress: Callable[[int, int], None] | None = None
    ) -> DiskUsage | None:
        found = self._ask("measure", folder, lambda host: host.measure(folder, skip, seconds, progress))
        return found and DiskUsage(
            [FolderItem(*each) for each in found[0]], [FolderItem(*each) for each in found[1]], *found[2:]
        )

    def program(self, *names: str, override: str = "") -> str | None:
        """The first of `names` that is installed. The variable `override`, if set, is the only candidate."""

        def find(host: Host) -> str | None:
            chosen = host.env.get(override)
            return next(filter(None, map(host.program, [chosen] if chosen else names)), None)

        found: str | None = self._ask("program", " ".join(names), find)
        return found

    def run(
        self,
        *argv: str,
        seconds: float = PATIENCE,
        env: Mapping[str, str] = {},
        keep: Keep[str] | None = None,
        errors: Keep[str] | None = None,
        key: str = "",
    ) -> Completed:
        """Raises if the program is missing or late.

        `key` stands for a long or varying `argv`. Of stderr a recording holds only what `errors` keeps.
        """

        def ask(host: Host) -> list[object]:
            done = host.run(argv, seconds, env)
            return [done.status, done.stdout, done.stderr]

        def keep_output(done: list[Any], hide: Hide) -> list[Any]:
            return [done[0], keep(done[1], hide) if keep else done[1], errors(done[2], hide) if errors else ""]

        return Completed(*self._ask("run", key or _command(argv), ask, keep_output))

    def output(
        self, *argv: str, seconds: float = 3, env: Mapping[str, str] = {}, keep: Keep[str] | None = None
    ) -> str | None:
        """What a program printed, or None if it is missing, fails or hangs: only for what a source can do without."""
        try:
            done = self.run(*argv, seconds=seconds, env=env, keep=keep)
        except AssistantError:
            return None
        return done.stdout if done.status == 0 else None

    def json(self, *argv: str, keep: Keep[Any], seconds: float = PATIENCE, env: Mapping[str, str] = {}) -> Any:
        """None if the program fails. Raises if it is missing or late."""
        return self._ask("json", _command(argv), lambda host: host.json(argv, seconds, env), keep)

    def call(self, service: str, path: str, interface: str, method: str, *arguments: str, keep: Keep[Any]) -> Any:
        """The first value of a reply on the system bus, or None if the service is not running. It takes strings."""
        words = (service, path, interface, method, *(["s" * len(arguments), *arguments] if arguments else []))
        subject = " ".join((service, method, *arguments))
        return self._ask("call", subject, lambda host: host.call(words, PATIENCE), keep)

    def journal(
        self,
        name: str,
        selection: Sequence[str],
        fields: Sequence[str],
        limit: int,
        keep: Keep[list[dict[str, str]]],
        skim: Skim | None = None,
    ) -> list[dict[str, str]]:
        """Newest first. `name` is the key, since a selection holds times."""

        def ask(host: Host) -> list[Any]:
            if skim and host.journal_lacks(skim.selection, skim.pattern, PATIENCE):
                return []
            return host.journal(selection, fields, limit, PATIENCE)

        return list(self._ask("journal", name, ask, keep))

    def knock(self, host: str, port: int, seconds: float) -> str:
        """Sends packets, as does `ask_dns`. See `packets` for the answers."""
        return str(self._ask("probe", f"{host} {port}", lambda own: own.knock(host, port, seconds)))

    def ask_dns(self, address: str, seconds: float) -> str:
        return str(self._ask("probe", address, lambda host: host.ask_dns(address, seconds)))

    def addresses(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = self._ask("addresses", "", lambda host: host.addresses())
        return found

    def listeners(self) -> list[tuple[str, int, str, int]] | None:
        found = self._ask("listeners", "", lambda host: host.listeners())
        return found and [tuple(each) for each in found]


class Live(Machine):
    """This machine, for `seconds`, as a desktop with the environment `env` sees it."""

    def __init__(self, env: Mapping[str, str], seconds: float, cancel: threading.Event | None = None) -> None:
        self.host = Host(env, time.monotonic() + seconds, cancel or threading.Event())

    @property
    def env(self) -> Mapping[str, str]:
        return self.host.env

    @property
    def cancel(self) -> threading.Event:
        return self.host.cancel

    @property
    def paths(self) -> Paths:
        return Paths(self.env)

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.now, self.host.zone())

    def observe(self, key: Key, ask: Callable[[Host], Any], keep: Keep[Any] | None) -> Any:
        return ask(self.host)

    def wait(self, seconds: float) -> None:
        self.cancel.wait(seconds)
