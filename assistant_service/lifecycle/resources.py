"""What the assistant costs just now. Looking starts nothing, and keeps nothing awake."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from assistant_service.core.paths import Paths
from assistant_service.core.processes import recall
from assistant_service.lifecycle.gateway import running

_NAMES = ("horneroctl", "hornero-assistant")


@dataclass(frozen=True)
class Cost:
    """One process. A child has its parent's `role`, and `cpu_percent` is of one core."""

    role: str
    pid: int
    name: str
    resident_bytes: int
    threads: int
    cpu_percent: float
    cpu_seconds: float
    age_seconds: float


def measure(env: Mapping[str, str], seconds: float) -> list[Cost]:
    """Watch our processes for `seconds`. One that ends meanwhile is left out."""
    roles = _roles(env)
    if not roles:
        return []
    for process in roles:
        with suppress(psutil.Error):
            process.cpu_percent()  # the next call gives the use since this one
    time.sleep(seconds)
    costs = []
    for process, role in roles.items():
        with suppress(psutil.Error), process.oneshot():
            if process.status() != psutil.STATUS_ZOMBIE:
                costs.append(_cost(process, role))
    return costs


def _cost(process: psutil.Process, role: str) -> Cost:
    times = process.cpu_times()
    return Cost(
        role,
        process.pid,
        process.name(),
        process.memory_info().rss,
        process.num_threads(),
        round(process.cpu_percent(), 1),
        round(times.user + times.system, 2),
        round(max(0, time.time() - process.create_time()), 1),
    )


def _roles(env: Mapping[str, str]) -> dict[psutil.Process, str]:
    """A detached gateway is the service's child, so the later role wins. What the window opens is not ours."""
    paths = Paths(env)
    roles: dict[psutil.Process, str] = {}
    service, gateway = recall(paths.service_record), running(env)
    for role, pid in (("service", service and service.pid), ("gateway", gateway and gateway[1])):
        with suppress(psutil.Error):
            if pid:
                main = psutil.Process(pid)
                roles |= dict.fromkeys([main, *main.children(recursive=True)], role)
    return roles | dict.fromkeys(open_windows(paths.home), "window")


def open_windows(home: Path) -> Iterator[psutil.Process]:
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            words = [word.rpartition("/")[2] for word in process.cmdline() if not word.startswith("-")]
            opened = words[2:] == ["assistant", "companion"] and words[0].startswith("python") and words[1] in _NAMES
            if opened and process.uids().effective == os.geteuid() and Paths(process.environ()).home == home:
                yield process
