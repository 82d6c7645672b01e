import click

from horneroctl.dispatch import root
from support.home import REPOSITORY


def test_man_shows_every_command_option_and_example_as_it_is_typed(home):
    ran = home.run("--warnings=w", "-l", REPOSITORY / "docs/hornero-assistant.1", program="man")
    assert (ran.status, ran.err) == (0, "")
    page = " ".join(ran.out.split())

    def check(command, path):
        context = click.Context(command)
        if isinstance(command, click.Group):
            for name in command.list_commands(context):
                check(command.get_command(context, name), f"{path} {name}")
            return
        options = [each.opts[0] for each in command.params if isinstance(each, click.Option) and not each.hidden]
        for text in (path, *options, *command.examples):
            assert " ".join(text.split()) in page

    check(root, "horneroctl")
