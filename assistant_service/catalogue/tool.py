"""What a tool is. Its command, its schema for the model and its documentation all derive from one declaration."""

import re
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from assistant_service.core import exec
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.errors import AssistantError, UsageError
from assistant_service.core.paths import Paths
from assistant_service.core.text import one_line


class Kind(StrEnum):
    READ = "read-only"
    CHANGE = "change"
    PROPOSAL = "proposal"


@dataclass(frozen=True)
class Parameter:
    """A required parameter is a positional argument of the command, any other an option, unless it is `model_only`.

    `asked_as` holds regular expressions for whole questions, in lower case and without accents, in which `NAME` stands
    for the value. They let the quick lane call a tool that needs this one argument.
    """

    name: str
    help: str
    example: str
    required: bool = True
    pattern: str = r"[^\x00-\x1f]{1,200}"
    choices: tuple[str, ...] = ()
    model_only: bool = False
    asked_as: tuple[str, ...] = ()

    def schema(self) -> Json:
        return {"type": "string", "description": self.help} | ({"enum": list(self.choices)} if self.choices else {})

    def check(self, value: object) -> str:
        if isinstance(value, str) and (value in self.choices if self.choices else re.fullmatch(self.pattern, value)):
            return value
        hint = "one of " + ", ".join(self.choices) if self.choices else f"for example {self.example!r}"
        raise UsageError("tool.invalid-argument", f"{one_line(repr(value), 80)} is not a valid {self.name} ({hint}).")


@dataclass(frozen=True)
class Context:
    """All that a tool may know of its caller. It never reads os.environ: the service's is not the desktop's."""

    env: Mapping[str, str]
    deadline: float
    cancel: threading.Event = field(default_factory=threading.Event)
    root: Path = Path("/")  # where /proc, /sys, /etc and /var are looked for
    may_include: Callable[[str], bool] = field(default=lambda tool: True)  # for a tool that gathers others' results

    @property
    def paths(self) -> Paths:
        return Paths(self.env)

    def run(self, *argv: str, seconds: float) -> exec.Completed:
        return exec.run(argv, self.env, seconds=min(seconds, self.deadline - time.monotonic()), cancel=self.cancel)

    def output(self, *argv: str, seconds: float = 3) -> str | None:
        """What a program printed, or None if it is missing, fails or hangs: for a source that a tool can do without."""
        try:
            done = self.run(*argv, seconds=seconds)
        except AssistantError:
            return None
        return done.stdout if done.status == 0 else None

    def program(self, *names: str, override: str = "") -> str | None:
        """The first of `names` that is installed. The variable `override`, if set, is the only candidate."""
        chosen = self.env.get(override)
        return next(filter(None, (exec.find_program(name, self.env) for name in ([chosen] if chosen else names))), None)

    def file(self, override: str, default: Path) -> Path:
        return Path(self.env.get(override) or default)


@dataclass(frozen=True)
class Vocabulary:
    """How people ask for a tool, as terms with commas between them. `wording.py` explains a term.

    A `sure` term is about a computer wherever it stands. A `likely` one has other meanings too. A `related` one is a
    symptom that the tool may explain, so it ranks below the others.
    """

    sure: str = ""
    likely: str = ""
    related: str = ""


@dataclass(frozen=True)
class Tool:
    """`function(context, **arguments)` returns an Outcome whose message's first line can stand alone as a summary.

    `fast` marks a local tool that is fit to be fetched ahead of any question. `instead_of` names a tool whose
    answer this one includes, so that the router does not pick both.
    """

    name: str
    argv: tuple[str, ...]
    description: str
    capability: str
    function: Callable[..., Outcome]
    parameters: tuple[Parameter, ...] = ()
    kind: Kind = Kind.READ
    seconds: float = 10
    fast: bool = False
    instead_of: str = ""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    @property
    def command_parameters(self) -> list[Parameter]:
        return [each for each in self.parameters if not each.model_only]

    def schema(self) -> Json:
        parameters: Json = {"type": "object", "properties": {each.name: each.schema() for each in self.parameters}}
        if required := [each.name for each in self.parameters if each.required]:
            parameters["required"] = required
        return {"name": self.name, "description": self.description, "parameters": parameters}

    def check(self, arguments: object) -> dict[str, Any]:
        """The arguments, if they are what the declaration allows. Hermes checks nothing against the schema."""
        if not isinstance(arguments, dict):
            raise UsageError("tool.invalid-argument", f"The arguments of {self.name} must be an object.")
        if unknown := arguments.keys() - {each.name for each in self.parameters}:
            raise UsageError(
                "tool.invalid-argument", f"{self.name} takes no {one_line(', '.join(sorted(unknown)), 80)}."
            )
        checked = {}
        for parameter in self.parameters:
            if arguments.get(parameter.name) is not None:
                checked[parameter.name] = parameter.check(arguments[parameter.name])
            elif parameter.required:
                raise UsageError("tool.invalid-argument", f"{self.name} needs {parameter.name}.")
        return checked
