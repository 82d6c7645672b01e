"""The process that stays beside a detached on-demand gateway, where there is no systemd to restart the service.

Only the service stops an idle gateway. If it dies and no client starts another, the keeper does: that successor
completes the runs that were under way, and then leaves with the gateway. The keeper ends when the gateway does.
"""

import os
import select
import signal
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from assistant_service.core import exec
from assistant_service.core.environment import for_hermes, for_tools
from assistant_service.core.errors import AssistantError
from assistant_service.core.files import locked
from assistant_service.core.paths import Paths
from assistant_service.core.processes import Process, identify, recall
from assistant_service.core.settings import ENABLED, GATEWAY_IDLE, ON_DEMAND, settings_or_defaults

SERVICE_ARGV = (sys.executable, "-P", "-m", "assistant_service.daemon")
_GRACE_SECONDS = 10  # a client that is still there starts a successor first, from the person's own session
_LEAVING_SECONDS = 5
_STOP_SECONDS = 10
_SHORT_LIFE_SECONDS = 60
_SHORT_LIVES = 3


def start(env: Mapping[str, str]) -> None:
    """For the gateway that has just been recorded."""
    argv = [sys.executable, "-P", "-m", __name__]
    exec.start_detached(argv, for_tools(env) | for_hermes(env), Path("/"), Path(os.devnull))


def await_end(paths: Paths) -> None:
    """After its gateway has ended."""
    with suppress(AssistantError, OSError), locked(_lock(paths), _LEAVING_SECONDS):
        pass


def _lock(paths: Paths) -> Path:
    return paths.state / "assistant-keeper.lock"


def _keep(env: Mapping[str, str], gateway: Process) -> None:
    paths, short_lives = Paths(env), 0
    while gateway.alive:
        if service := recall(paths.service_record):
            short_lives = 0
            _await_any_end(gateway, service)
            continue
        _await_any_end(gateway, seconds=min(_GRACE_SECONDS, settings_or_defaults(paths)[GATEWAY_IDLE]))
        if recall(paths.service_record) or not gateway.alive:
            continue
        settings = settings_or_defaults(paths)
        if settings[ENABLED] and not settings[ON_DEMAND]:
            return  # the gateway is now meant to stay
        if not settings[ENABLED] or short_lives == _SHORT_LIVES:
            gateway.end(signal.SIGINT, _STOP_SECONDS)  # no service will
            return
        began = time.monotonic()
        with suppress(OSError):
            successor = exec.start_detached(SERVICE_ARGV, env, Path("/"), paths.service_output)
            _await_any_end(gateway, identify(successor.pid))
        short_lives = short_lives + 1 if time.monotonic() - began < _SHORT_LIFE_SECONDS else 0


def _await_any_end(*processes: Process, seconds: float | None = None) -> None:
    with ExitStack() as stack, suppress(ProcessLookupError):
        descriptors = []
        for process in processes:
            descriptors.append(os.pidfd_open(process.pid))
            stack.callback(os.close, descriptors[-1])
        if all(process.alive for process in processes):  # or an id may be another process's by now
            select.select(descriptors, [], [], seconds)


def main() -> None:
    paths = Paths()
    with locked(_lock(paths), _LEAVING_SECONDS):
        if gateway := recall(paths.gateway_record):
            _keep(os.environ, gateway)
        os._exit(0)  # with the lock still held, so that whoever waits for it finds no process


if __name__ == "__main__":
    main()
