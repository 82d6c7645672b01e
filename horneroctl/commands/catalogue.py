"""`system`, `appearance` and `package`: one command for each tool, derived from its declaration."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from assistant_service.catalogue.invoke import invoke
from assistant_service.catalogue.registry import catalogue
from assistant_service.catalogue.tool import Parameter, Tool
from assistant_service.core.envelope import Outcome
from assistant_service.core.environment import for_tools, network_settings
from horneroctl.cli import Command, Group, group, invocation

_GROUP_HELP = {
    ("system",): "Look at this machine.",
    ("appearance",): "Look at themes and GTK settings.",
    ("appearance", "theme"): "HorneroOS theme packs.",
    ("appearance", "gtk"): "GTK themes.",
    ("package",): "Look at packages and updates.",
}
_PATIENCE_SECONDS = 2


@contextmanager
def explaining_a_wait(tools: Sequence[Tool]) -> Iterator[None]:
    """If a slow tool does take a while, say so on stderr."""
    call, slow = invocation(), [tool for tool in tools if not tool.fast]
    timer = threading.Timer(_PATIENCE_SECONDS, lambda: print(f"Still at work. {slow[0].description}", file=sys.stderr))
    if slow and not (call.json or call.quiet):
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _example(tool: Tool) -> str:
    return " ".join([*tool.argv, *(each.example for each in tool.parameters if each.required)])


def _parameter(parameter: Parameter) -> click.Parameter:
    if parameter.required:
        return click.Argument([parameter.name])
    choices = f" One of {', '.join(parameter.choices)}." if parameter.choices else ""
    return click.Option([f"--{parameter.name}"], help=parameter.help + choices)


def _command(tool: Tool) -> Command:
    def run(**arguments: str | None) -> Outcome:
        with explaining_a_wait([tool]):
            return invoke(tool, tool.check(arguments), for_tools(os.environ) | network_settings(os.environ))

    return Command(
        tool.argv[-1],
        callback=run,
        params=[_parameter(each) for each in tool.parameters],
        help=tool.description,
        examples=[_example(tool), f"{_example(tool)} --json"],
    )


def _group(*path: str) -> Group:
    tools = [tool for tool in catalogue().values() if tool.argv[: len(path)] == path]
    made = group(path[-1], _GROUP_HELP[path], *map(_example, tools[:3]))
    for tool in tools:
        name = tool.argv[len(path)]
        if name not in made.commands:
            made.add_command(_command(tool) if tool.argv == (*path, name) else _group(*path, name))
    return made


system = _group("system")
appearance = _group("appearance")
package = _group("package")
