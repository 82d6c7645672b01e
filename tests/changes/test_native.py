"""HorneroOS's horneroctl cannot be built here: a script stands in, which records its calls."""

import shlex
import signal
from pathlib import Path

import pytest

from assistant_service.core.errors import AssistantError
from assistant_service.gate.undo import interrupted_changes

WORK = """
mkdir -p .config/gtk-3.0 .local/state/hornero/scheme .local/state/hornero/wallpaper
case "$2 $3" in
"theme apply") echo "{\\"theme\\": \\"$4\\"}" > .local/state/hornero/scheme/state.json
    echo "/walls/$4.png" > .local/state/hornero/wallpaper/path;;
"gtk apply") printf '[Settings]\\ngtk-theme-name=%s\\n' "$4" > .config/gtk-3.0/settings.ini;;
"gtk color-scheme") echo "{\\"gtkColorScheme\\": \\"$4\\"}" > .local/state/hornero/scheme/state.json;;
esac
"""


def native(desktop, script=WORK):
    start = '[ "$1" = --version ] && exec echo horneroctl 0.9\ncd "$HOME"\necho "$*" >> calls'
    desktop.home.program("horneroctl", f"{start}\n{script}")
    calls = desktop.home.write("calls", "")
    return lambda: [line.removesuffix(" --yes --json") for line in calls.read_text().splitlines()]


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("theme_apply", {"id": "night"}, ["theme apply night", "theme apply day --wallpaper /walls/mine.png"]),
        ("gtk_apply", {"name": "Night"}, ["gtk apply Night", "gtk apply Day"]),
        ("color_scheme_set", {"scheme": "dark"}, ["gtk color-scheme prefer-dark"]),
    ],
)
def test_on_horneroos_the_native_program_makes_the_change_and_undo_is_still_exact(desktop, tool, arguments, expected):
    calls = native(desktop)
    desktop.home.write(desktop.record, '{"theme": "day", "mine": 1}')
    desktop.home.write(desktop.gtk3, "# mine\n[Settings]\ngtk-theme-name=Day\n")
    desktop.home.write(".local/state/hornero/wallpaper/path", "/walls/mine.png")
    before, preview = desktop.snapshot(), desktop.preview(tool, **arguments)
    assert preview.undoable and calls() == []
    assert desktop.apply(tool, preview.state, **arguments).data["verified"] is True
    assert desktop.snapshot() != before
    desktop.undo()
    assert desktop.snapshot() == before and calls() == [f"appearance {each}" for each in expected]


def test_the_preview_says_when_there_is_no_pack_to_go_back_to(desktop):
    native(desktop)
    preview = desktop.preview("theme_apply", id="night")
    assert not preview.undoable and "cannot be undone" in preview.caution
    assert desktop.apply("theme_apply", id="night").ok
    with pytest.raises(AssistantError, match="cannot be undone"):
        desktop.undo()


def test_a_native_failure_is_rolled_back_and_told_without_the_home(desktop):
    native(desktop, WORK + """echo "{\\"ok\\": false, \\"message\\": \\"no $HOME/x\\"}" """)
    before = desktop.snapshot()
    outcome = desktop.apply("gtk_apply", name="Night")
    assert outcome.code == "native.failed" and "no ~/x" in outcome.message
    assert desktop.snapshot() == before


def test_a_native_success_that_changed_nothing_is_not_believed(desktop):
    native(desktop, "")
    outcome = desktop.apply("gtk_apply", name="Night")
    assert (outcome.code, outcome.data["verified"]) == ("change.unverified", False)


def test_a_wrapper_around_ourselves_is_not_taken_for_the_native_program(desktop):
    desktop.home.program("horneroctl", f'exec {shlex.quote(desktop.home.horneroctl)} "$@"')
    assert desktop.apply("gtk_apply", name="Night").ok and b"Night" in desktop.read(desktop.gtk4)


def test_a_crash_while_the_native_program_works_is_undone(desktop):
    native(desktop, WORK + "kill -KILL $PPID")
    before = desktop.snapshot()
    env = {"PATH": f"{desktop.home.bin}:{Path(desktop.home.horneroctl).parent}:/usr/bin:/bin"}  # no hand-over
    assert desktop.home.run("appearance", "gtk", "apply", "Night", "--yes", env=env).status == -signal.SIGKILL
    (half_made,) = interrupted_changes(desktop.database)
    desktop.undo(half_made.id)
    assert desktop.snapshot() == before
