"""Finding the hermes program, and learning whether it will do."""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from assistant_service.core import exec
from assistant_service.core.environment import for_hermes
from assistant_service.core.errors import AssistantError
from assistant_service.core.fixes import SETUP
from assistant_service.core.paths import Paths
from assistant_service.core.settings import HERMES_PATH, Settings
from assistant_service.core.text import one_line

STUDIED = "0.19.0"
OLDEST = "0.18.1"
# The extra is the smallest that brings aiohttp, without which the gateway stays alive and never listens.
INSTALL = f"uv tool install --force --python 3.13 'hermes-agent[homeassistant]=={STUDIED}'"
_PROVIDER_EXTRAS = {"boto3": "bedrock"}  # the others are named after their library

_ASK_ITS_PYTHON = (
    "import importlib.metadata as m, importlib.util as u, json;"
    "print(json.dumps([m.version('hermes-agent'), u.find_spec('aiohttp') is not None]))"
)
# Installers write the interpreter's path on the first line, or on the second when it is long or has a space.
_INTERPRETER = re.compile(rb"""\A\#!(?:/bin/sh\n'''exec'\ ["']?)?(/[^\n"']*/python[0-9.]*)\b""", re.VERBOSE)


@dataclass(frozen=True)
class Hermes:
    path: str
    version: str


def candidates(settings: Settings, env: Mapping[str, str]) -> list[str]:
    """The recorded program first. A unit's PATH lacks ~/.local/bin, and no PATH has quickstart's folder."""
    usual = (Paths(env).home / ".local/bin/hermes", Paths(env).data_home / "hornero-assistant/hermes/bin/hermes")
    found = [settings[HERMES_PATH], exec.find_program("hermes", env), *map(str, usual)]
    return list(dict.fromkeys(path for path in found if path and os.access(path, os.X_OK) and Path(path).is_file()))


def find_hermes(settings: Settings, env: Mapping[str, str]) -> str:
    if found := candidates(settings, env):
        return found[0]
    raise AssistantError("hermes.missing", "Hermes Agent is not installed: no hermes program was found.", INSTALL)


def choose_hermes(settings: Settings, env: Mapping[str, str]) -> Hermes:
    """The first program that will do; failing that, what is wrong with the first."""
    problems = []
    for path in candidates(settings, env) or [find_hermes(settings, env)]:
        try:
            return inspect_hermes(path, env)
        except AssistantError as problem:
            problems.append(problem)
    raise problems[0]


def inspect_hermes(path: str, env: Mapping[str, str]) -> Hermes:
    version, has_aiohttp = _from_its_python(path, env) or (_from_its_banner(path, env), True)
    require_version(version)
    if not has_aiohttp:
        raise without_aiohttp()
    return Hermes(path, version)


def without_aiohttp() -> AssistantError:
    return AssistantError("hermes.no-aiohttp", "Hermes is installed without aiohttp, so it cannot listen.", INSTALL)


def without_library(library: str) -> AssistantError:
    """Hermes would install it by itself, had the overlay not forbidden downloads."""
    what = f"This provider needs the library {library}, and Hermes was installed without it."
    with_extra = INSTALL.replace("]", f",{_PROVIDER_EXTRAS.get(library, library)}]")
    return AssistantError("hermes.no-library", what, f"{with_extra} && {SETUP} --hermes ~/.local/bin/hermes")


def require_version(version: str) -> None:
    if _numbers(version) and _numbers(version) < _numbers(OLDEST):
        what = f"Hermes {one_line(version, 40)} is too old: the assistant needs {OLDEST} or later."
        raise AssistantError("hermes.too-old", what, INSTALL, data={"hermesVersion": version})


def version_warning(version: str) -> str | None:
    if (0, 20, 6) <= _numbers(version) <= (0, 21, 3):
        return f"Hermes {version} blocks every approval, so the assistant can read but not change anything."
    return None


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"[0-9]{1,9}", version)[:3])


def _from_its_python(path: str, env: Mapping[str, str]) -> tuple[str, bool] | None:
    """Twenty times quicker than `hermes --version`, which also asks the network about updates."""
    try:
        with Path(path).open("rb") as file:
            found = _INTERPRETER.match(file.read(4096))
        if not found:
            return None
        answer = exec.run([os.fsdecode(found[1]), "-c", _ASK_ITS_PYTHON], for_hermes(env), seconds=20)
        version, has_aiohttp = json.loads(answer.stdout)
    except (OSError, ValueError, AssistantError):
        return None
    return str(version), bool(has_aiohttp)


def _from_its_banner(path: str, env: Mapping[str, str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:  # Hermes writes logs into whichever home it is given
        home = Path(scratch, "profiles", "version")
        home.mkdir(parents=True)
        try:
            answer = exec.run([path, "--version"], for_hermes(env) | {"HERMES_HOME": str(home)}, seconds=30)
        except AssistantError as error:
            raise AssistantError("hermes.broken", error.what, INSTALL) from error
    if answer.status == 0 and (found := re.search(r"[0-9]+\.[0-9]+\.[0-9]+", answer.stdout)):
        return found[0]
    said = one_line((answer.stderr or answer.stdout).strip().rpartition("\n")[2])
    raise AssistantError("hermes.broken", f"{path} does not tell its version ({said or 'no output'}).", INSTALL)
