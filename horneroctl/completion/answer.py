"""What may come next on a command line."""

import click
from click.shell_completion import CompletionItem, ShellComplete

from assistant_service.core.text import one_line
from horneroctl.cli import GLOBAL_FLAGS, Group


def answer(root: Group, words: list[str]) -> list[str]:
    """The last word is the unfinished one. Gives "files", or "words" and then each word, with a tab before its help."""
    *before, current = words or [""]
    end = before.index("--") if "--" in before else len(before)
    before = [word for word in before[:end] if word not in (*GLOBAL_FLAGS, "help")] + before[end:]
    try:
        items = _items(root, before, current)
    except Exception:  # a damaged file must not spill over the prompt
        items = []
    if any(item.type == "file" for item in items):
        return ["files"]
    offered = [item for item in items if item.value.isprintable()]
    return ["words", *(f"{item.value}\t{one_line(item.help, 100)}" if item.help else item.value for item in offered)]


def _items(root: Group, before: list[str], current: str) -> list[CompletionItem]:
    command: click.Command | None = root
    for word in before:
        if isinstance(command, Group):
            command = command.get_command(click.Context(command), word)
    if command is None:  # mistyped, or HorneroOS's
        return []
    if any(each.metavar == "FILE" and before[-1] in each.opts for each in command.params):
        return [CompletionItem(current, type="file")]
    return ShellComplete(root, {}, "horneroctl", "").get_completions(before, current)
