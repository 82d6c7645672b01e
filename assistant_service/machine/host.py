"""The system that we run on. Every answer is plain data, fit to be written to a recording."""

import fnmatch
import grp
import json
import os
import pwd
import re
import stat
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from typing import Any

from assistant_service.core import exec
from assistant_service.core.errors import AssistantError
from assistant_service.core.files import read_bounded, read_tail
from assistant_service.core.parallel import in_parallel
from assistant_service.core.paths import Paths
from assistant_service.core.translation import tr
from assistant_service.machine import disk_usage, elf, records
from assistant_service.machine.journalctl import Journalctl

_LONGEST_FILE = 32 * 1024 * 1024
_NOBODY_THERE = r"does not exist|not provided by any|not activatable|NameHasNoOwner|ServiceUnknown"
_SYSTEM_BUS = "/run/dbus/system_bus_socket"
_STUCK_SECONDS = 0.5
_MOST_LOOKED_AT = 300

# When each unanswered question was put. Asking again would leave one more stuck thread or child in a service.
_asked: dict[str, float] = {}


class Host:
    """`env` is the desktop's, never os.environ: the service's own is another."""

    def __init__(self, env: Mapping[str, str], deadline: float, cancel: threading.Event) -> None:
        self.env = env
        self.deadline = deadline
        self.cancel = cancel
        self._journalctl = Journalctl(lambda argv, seconds: self.run(argv, seconds, {}))

    def locate(self, path: str) -> str:
        """Every file is opened by the name that this returns."""
        return path

    def identity(self) -> list[object]:
        system = os.uname()
        ticks, page = os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")
        return [os.getpid(), os.getuid(), ticks, page, system.release, system.machine]

    def folders(self) -> list[str]:
        paths = Paths(self.env)
        runtime = self.env.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
        return [
            *map(str, (paths.home, paths.config_home, paths.data_home, paths.state_home, paths.cache_home)),
            runtime,
        ]

    def read(self, path: str) -> str | None:
        """Drivers fail a read with any errno, and a process can end at any moment: all of that is a missing file."""
        try:
            descriptor = os.open(self.locate(path), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        except (OSError, ValueError):  # the second for a path with a NUL
            return None
        try:
            content = bytearray()
            while len(content) < _LONGEST_FILE and (piece := os.read(descriptor, 65536)):
                content += piece
            return content.decode(errors="replace")
        except OSError:
            return None
        finally:
            os.close(descriptor)

    def tail(self, path: str, size: int) -> str | None:
        return read_tail(Path(self.locate(path)), size)

    def log(self, path: str, parse: Callable[[str], list[Any]], enough: Callable[[list[Any]], bool]) -> Any:
        """Its records, and the names of the parts that could not be read. None if no part could."""
        text, found, unreadable = "", None, list[str]()
        for file in records.rotations(Path(self.locate(path))):
            newer = text
            try:
                for tail in self._unpacked(file) if file.suffix == ".zst" else records.growing_tails(file):
                    if enough(found := parse(text := f"{tail}\n{newer}")):
                        return [found, unreadable]
            except (OSError, AssistantError):
                unreadable.append(file.name)
            if len(text) >= records.LONGEST_LOG:
                break
        return None if found is None else [found, unreadable]

    def _unpacked(self, file: Path) -> list[str]:
        """Python has no zstd before 3.14."""
        argv, seconds = ("zstd", "--decompress", "--stdout", "--", str(file)), self.deadline - time.monotonic()
        done = exec.run(argv, self.env, seconds=seconds, cancel=self.cancel, limit=records.LONGEST_LOG)
        if done.status:
            raise OSError(done.stderr)
        return [done.stdout]

    def rows(self, path: str, query: str, values: tuple[object, ...]) -> list[Any] | None:
        if not self.stat(path):
            return None
        import sqlite3

        try:
            return records.select(Path(self.locate(path)), query, values)
        except sqlite3.Error as error:
            raise AssistantError("file.unreadable", tr("{name} cannot be read.", name=Path(path).name)) from error

    def edited(self, folder: str, since: float, enters: str, wanted: str) -> list[tuple[str, int, int]]:
        return records.edited(self.locate(folder), since, enters, wanted)

    def zone(self) -> tzinfo | None:
        """The desktop's TZ, or None where this process's own zone will do."""
        if (name := self.env.get("TZ", "")) == os.environ.get("TZ", ""):
            return None
        from zoneinfo import ZoneInfo

        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(name.removeprefix(":"))
        return None

    def content(self, path: str) -> str | None:
        """Bytes, as Latin-1. An error names the file but not its folder, which may name the person."""
        file = Path(self.locate(path))
        try:
            content = read_bounded(file)
        except AssistantError as error:
            raise AssistantError(error.code, error.what.replace(str(file), file.name)) from error
        return None if content is None else content.decode("latin-1")

    def names(self, folder: str, pattern: str) -> list[str]:
        try:
            return sorted(fnmatch.filter(os.listdir(self.locate(folder)), pattern))  # noqa: PTH208
        except (OSError, ValueError):
            return []

    def link(self, path: str) -> str | None:
        try:
            return os.readlink(self.locate(path))  # noqa: PTH115 - a Path for each descriptor would double a scan's time
        except (OSError, ValueError):
            return None

    def resolve(self, path: str) -> str:
        return os.path.realpath(path)

    def stat(self, path: str) -> list[int] | None:
        try:
            found = os.stat(self.locate(path))  # noqa: PTH116
        except (OSError, ValueError):
            return None
        sizes = found.st_size, found.st_blocks * 512
        return [found.st_mode, *sizes, found.st_dev, found.st_ino, found.st_nlink, int(found.st_mtime)]

    def permissions(self, path: str) -> list[Any] | None:
        """Mode, owner and group, and whether we may write and execute it: access(2) knows of ACLs and of noexec."""
        file = self.locate(path)
        try:
            found = os.stat(file)  # noqa: PTH116
        except (OSError, ValueError):
            return None
        return [found.st_mode, found.st_uid, found.st_gid, os.access(file, os.W_OK), os.access(file, os.X_OK)]

    def account(self) -> str:
        with suppress(KeyError):
            return pwd.getpwuid(os.getuid()).pw_name
        return ""

    def group(self, gid: int) -> list[Any] | None:
        try:
            found = grp.getgrgid(gid)
        except KeyError:
            return None
        return [found.gr_name, self.account() in found.gr_mem, gid in (os.getgid(), *os.getgroups())]

    def root_owned(self, folder: str, depth: int) -> list[str]:
        """Links are not followed, and a mount point is not entered."""
        found = []
        with suppress(OSError, ValueError), os.scandir(self.locate(folder)) as entries:
            for _count, each in zip(range(_MOST_LOOKED_AT), entries, strict=False):
                with suppress(OSError):
                    if each.is_symlink():
                        continue
                    if each.stat().st_uid == 0 and not os.access(each.path, os.W_OK):
                        found += [] if os.path.ismount(each.path) else [each.name]
                    elif depth > 1 and each.is_dir() and not os.path.ismount(each.path):
                        found += [f"{each.name}/{one}" for one in self.root_owned(f"{folder}/{each.name}", depth - 1)]
        return sorted(found)

    def commands(self, folder: str) -> list[str]:
        """Outside /usr/bin: only what can be run, and is not /usr/bin's file of that name over again."""
        if folder == "/usr/bin":
            return self.names(folder, "*")

        def is_own(path: str, twin: str) -> bool:
            with suppress(OSError):
                if os.path.samefile(path, twin):  # noqa: PTH121
                    return False
            return os.access(path, os.X_OK)

        here, system = self.locate(folder), self.locate("/usr/bin")
        names = self.names(folder, "*") if is_own(here, system) else []
        return [name for name in names if is_own(f"{here}/{name}", f"{system}/{name}")]

    def elf(self, path: str) -> list[list[str]] | None:
        with suppress(OSError, ValueError):
            real = Path(self.locate(path)).resolve()
            if real.is_file():
                with real.open("rb") as file:
                    found = elf.dependencies(file)
                origin = str(real.parent)
                return found and [found[0], [re.sub(r"\$\{?ORIGIN\}?", lambda _: origin, each) for each in found[1]]]
        return None

    def clock_error(self) -> int | None:
        from assistant_service.machine import libc

        return libc.clock_error()

    def of_processes(self, file: str, pids: Iterable[int] | None, seconds: float | None) -> dict[str, str]:
        """With `seconds`, at least the first is tried, and one that blocks on its process's memory is left behind."""
        found: dict[str, str] = {}
        until = time.monotonic() + (seconds or 0)

        def read_all() -> None:
            for pid in self._pids() if pids is None else pids:
                if (text := self.read(f"/proc/{pid}/{file}")) is not None:
                    found[str(pid)] = text
                if seconds is not None and time.monotonic() > until:
                    return

        if seconds is None:
            read_all()
        else:
            in_parallel({file: read_all}, seconds + _STUCK_SECONDS)
        return dict(found)

    def descriptors(self, pids: Iterable[int] | None, pattern: str) -> dict[str, str]:
        wanted, found = re.compile(pattern), {}
        for pid in self._pids() if pids is None else pids:
            with suppress(OSError):
                for number in os.listdir(self.locate(f"/proc/{pid}/fd")):  # noqa: PTH208
                    if (target := self.link(f"/proc/{pid}/fd/{number}")) and wanted.search(target):
                        found[f"{pid}/{number}"] = target
        return found

    def _pids(self) -> list[str]:
        return [name for name in os.listdir(self.locate("/proc")) if name.isdecimal()]  # noqa: PTH208

    def statvfs(self, path: str, remote: bool, seconds: float) -> list[int] | None:
        """Block size, blocks, free, available, inodes and free inodes. Raises if the mount does not answer."""
        now = time.monotonic()
        if now - _asked.setdefault(path, now) < seconds:
            try:
                answer = self._statvfs_in_a_child(path, seconds) if remote else self._statvfs_here(path, seconds)
            except TimeoutError:
                if remote:  # its child has been killed, so the next question starts afresh
                    _asked.pop(path, None)
            else:
                _asked.pop(path, None)
                return answer
        raise AssistantError("mount.timeout", tr("The mount did not answer."))

    def _statvfs_here(self, path: str, seconds: float) -> list[int] | None:
        def ask() -> list[int] | None:
            try:
                if not stat.S_ISDIR(os.stat(self.locate(path)).st_mode):  # noqa: PTH116
                    return None
                got = os.statvfs(self.locate(path))
            except (OSError, ValueError):
                return None
            finally:
                _asked.pop(path, None)
            return [got.f_frsize, got.f_blocks, got.f_bfree, got.f_bavail, got.f_files, got.f_ffree]

        if answers := in_parallel({path: ask}, seconds):
            return answers[path]
        raise TimeoutError

    def _statvfs_in_a_child(self, path: str, seconds: float) -> list[int] | None:
        """Once a FUSE server has taken a request, the thread that waits cannot be killed, and we could never exit."""
        argv = ("stat", "--file-system", "--format=%S %b %f %a %c %d", "--", self.locate(path))
        try:
            done = exec.run(argv, {"PATH": f"{os.defpath}:{self.env.get('PATH', '')}"}, seconds=seconds)
        except AssistantError as error:
            if error.code == "exec.timeout":
                raise TimeoutError from error
            return self._statvfs_here(path, seconds)
        except ValueError:  # a path with a NUL
            return None
        if re.search(r"not connected|Stale file handle|Host is down|timed out", done.stderr):
            raise TimeoutError
        return list(map(int, done.stdout.split())) if re.fullmatch(r"(?:\d+\s){6}", done.stdout) else None

    def measure(
        self, folder: str, skip: Set[str], seconds: float, progress: Callable[[int, int], None] | None
    ) -> disk_usage.DiskUsage | None:
        until = min(time.monotonic() + seconds, self.deadline)

        def go_on(files: int, size: int) -> bool:
            if progress:
                progress(files, size)
            return time.monotonic() < until and not self.cancel.is_set()

        return disk_usage.measure(self.locate(folder), {self.locate(each) for each in skip}, go_on)

    def program(self, name: str) -> str | None:
        return exec.find_program(name, self.env)

    def run(self, argv: Sequence[str], seconds: float, env: Mapping[str, str]) -> exec.Completed:
        seconds = min(seconds, self.deadline - time.monotonic())
        return exec.run(argv, {**self.env, **env}, seconds=seconds, cancel=self.cancel)

    def json(self, argv: Sequence[str], seconds: float, env: Mapping[str, str]) -> Any:
        """The first value that a program prints; None if it fails or prints something else."""
        done = self.run(argv, seconds, env)
        try:
            return None if done.status else json.JSONDecoder().raw_decode(done.stdout.lstrip())[0]
        except (ValueError, RecursionError):
            return None

    def call(self, words: Sequence[str], seconds: float) -> Any:
        """None if the service is not running. It is never started, and nobody is asked for a password."""
        options = ("--json=short", "--auto-start=no", "--allow-interactive-authorization=no")
        no_bus = AssistantError("bus.missing", tr("There is no system bus."))
        if not (self.env.get("DBUS_SYSTEM_BUS_ADDRESS") or self.stat(_SYSTEM_BUS)):
            raise no_bus
        done = self.run(("busctl", *options, "call", *words), seconds, {})
        if done.status == 0:
            return json.loads(done.stdout, object_hook=_without_types)[0]
        if re.search(_NOBODY_THERE, done.stderr):
            return None
        if "Failed to connect" in done.stderr:
            raise no_bus
        raise AssistantError("bus.refused", tr("{words} refused to answer.", words=words[0]))

    def journal(self, selection: Sequence[str], fields: Sequence[str], limit: int, seconds: float) -> list[Any]:
        return self._journalctl.entries(selection, fields, limit, seconds)

    def journal_lacks(self, selection: tuple[str, ...], pattern: str, seconds: float) -> bool:
        return self._journalctl.lacks(selection, pattern, seconds)

    def knock(self, host: str, port: int, seconds: float) -> str:
        from assistant_service.machine import packets

        return packets.knock(host, port, seconds)

    def ask_dns(self, address: str, seconds: float) -> str:
        from assistant_service.machine import packets

        return packets.ask_dns(address, seconds)

    def addresses(self) -> dict[str, list[str]]:
        from assistant_service.machine import libc

        return libc.addresses()

    def listeners(self) -> list[list[Any]] | None:
        """Protocol, port, address and pid, which is 0 for another user's."""
        import socket

        import psutil  # here, since it is slow to import

        try:
            sockets = psutil.net_connections("inet")
        except (psutil.Error, OSError):
            return None
        return [
            ["tcp" if each.type == socket.SOCK_STREAM else "udp", each.laddr.port, each.laddr.ip, each.pid or 0]
            for each in sockets
            if each.laddr and (each.status == psutil.CONN_LISTEN or (each.type == socket.SOCK_DGRAM and not each.raddr))
        ]


def _without_types(value: dict[str, Any]) -> Any:
    """busctl wraps a reply and each variant in it."""
    return value["data"] if value.keys() == {"type", "data"} else value
