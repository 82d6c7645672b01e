"""`horneroctl completion`."""

from importlib.resources import files

import click

from assistant_service.core.envelope import Outcome
from horneroctl.cli import command
from horneroctl.handover import program_name


@command(
    "completion",
    "completion bash > ~/.local/share/bash-completion/completions/horneroctl",
    "completion zsh > ~/.zfunc/_horneroctl",
    "completion fish > ~/.config/fish/completions/horneroctl.fish",
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> Outcome:
    """Print the script that makes Tab complete commands, options and values in that shell."""
    template = files("horneroctl.completion").joinpath(f"script.{shell}").read_text(encoding="utf-8")
    script = template.replace("@PROGRAM@", program_name())
    return Outcome(script.rstrip("\n"), {"shell": shell}, {"shell": shell, "script": script})
