import itertools
import os
import signal
import subprocess
import sys

import pytest

from assistant_service.core.errors import AssistantError
from assistant_service.gate.undo import interrupted_changes
from assistant_service.store import changes
from assistant_service.store.changes import Changes, ChangeState
from support.home import eventually, finish

# The real command, forked once for each number that it reads, and killed as it reaches that write of its own.
KILLED_AT_A_WRITE = """
import os, signal, sys
import horneroctl.commands.catalogue, horneroctl.commands.undo
from assistant_service.store.changes import Changes
from horneroctl.dispatch import dispatch

def count(event, arguments):
    global left
    if event == "subprocess.Popen":
        writes = arguments[1][1] in ("set", "reset")
    else:
        on_a_file = event in ("os.mkdir", "os.rmdir", "os.rename", "os.remove", "open")
        path = str(arguments[0]) if on_a_file else ""
        writes = event == "journal" or (path.startswith(os.environ["HOME"]) and (
            event in ("os.mkdir", "os.rename") or (event == "open" and arguments[2] & os.O_WRONLY)
            or (event in ("os.rmdir", "os.remove") and os.path.exists(path))))
    if writes and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

move = Changes.move
Changes.move = lambda *arguments: (sys.audit("journal"), move(*arguments))
for line in sys.stdin:
    left, *words = line.split()
    left = int(left)
    if not (child := os.fork()):
        sys.addaudithook(count)
        os._exit(dispatch([*words, "--yes", "--quiet"]))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture
def killed_at(desktop, bus):
    desktop.home.write(desktop.gtk3, "[Settings]\ngtk-theme-name=Day\n", 0o644)
    desktop.gsettings("set", "gtk-theme", "Day")
    runner = desktop.home.start("-c", KILLED_AT_A_WRITE, program=sys.executable, stdin=subprocess.PIPE, bufsize=0)

    def run(write, command):
        runner.stdin.write(f"{write} {command}\n".encode())
        status = int(runner.stdout.readline())
        assert status in (0, -signal.SIGKILL)
        return status != 0

    yield run
    finish(runner)


def test_a_change_that_is_killed_at_any_write_is_reported_and_undone(desktop, killed_at):
    before = desktop.snapshot()
    for write in itertools.count():
        if not killed_at(write, "appearance gtk apply Night"):
            break
        (half_made,) = interrupted_changes(desktop.database)
        desktop.undo(half_made.id)
        assert (desktop.snapshot(), desktop.gsettings("get", "gtk-theme")) == (before, "'Day'"), write
    assert write >= 9 and interrupted_changes(desktop.database) == []


def test_an_undo_that_is_killed_at_any_write_can_be_repeated(desktop, killed_at):
    before = desktop.snapshot()
    for write in itertools.count():
        assert desktop.apply("gtk_apply", name="Night").ok
        if not killed_at(write, "assistant undo"):
            break
        assert len(interrupted_changes(desktop.database)) == (write > 0)
        desktop.undo()
        assert (desktop.snapshot(), desktop.gsettings("get", "gtk-theme")) == (before, "'Day'"), write
    assert write >= 8 and desktop.snapshot() == before


def test_a_change_at_work_is_not_taken_for_a_crash_and_ctrl_c_rolls_it_back(desktop, bus):
    desktop.home.program("gsettings", '[ "$1" = set ] && exec sleep 60\nexec /usr/bin/gsettings "$@"')
    before = desktop.snapshot()
    applying = desktop.home.start("appearance", "gtk", "apply", "Night", "--yes")
    eventually((desktop.path / ".gtkrc-2.0").exists)
    assert interrupted_changes(desktop.database) == []
    assert Changes(desktop.database).newest_first()[0].state is ChangeState.APPLYING
    os.kill(applying.pid, signal.SIGINT)
    assert finish(applying).status == 130 and desktop.snapshot() == before


def test_changes_are_undone_last_first_and_each_once(desktop):
    run, before = desktop.home.run, desktop.snapshot()
    first, second = (desktop.apply("gtk_apply", name=name).data["change"] for name in ("Day", "Night"))
    assert run("assistant", "undo", "--list", "--json").data["ids"] == f"{second},{first}"
    dry = run("assistant", "undo", "--dry-run", "--json")
    assert dry.data["change"] == second and "~/.gtkrc-2.0 gtk-theme-name: Night → Day" in dry.json["message"]
    assert run("assistant", "undo", "--json").json["code"] == "confirmation.required"
    assert run("assistant", "undo", first, "--yes", "--json").json["code"] == "undo.changed-since"
    assert [desktop.undo().data["change"] for _ in range(2)] == [second, first]
    assert desktop.snapshot() == before
    for id, words in ((first, "already been undone"), (None, "no change to undo"), ("nope", "No change has the id")):
        with pytest.raises(AssistantError, match=words):
            desktop.undo(id)


def test_undo_in_a_new_home_creates_nothing(home):
    assert home.run("assistant", "undo", "--yes", "--json").json["code"] == "undo.nothing"
    assert not (home.path / ".local").exists()


def relink(desktop):
    file = desktop.path / desktop.gtk3
    file.symlink_to(file.rename(desktop.path / "moved.ini"))


@pytest.mark.parametrize(
    "meddle",
    [
        lambda desktop: desktop.home.write(desktop.gtk3, desktop.read(desktop.gtk3) + b"# mine\n"),
        lambda desktop: (desktop.path / desktop.gtk4).unlink(),
        lambda desktop: (desktop.path / ".gtkrc-2.0").chmod(0o644),
        lambda desktop: desktop.gsettings("set", "gtk-theme", "Day"),
        relink,
    ],
)
def test_undo_touches_nothing_once_the_target_has_been_changed(desktop, bus, meddle):
    desktop.apply("gtk_apply", name="Night")
    meddle(desktop)
    before = desktop.snapshot(), desktop.gsettings("get", "gtk-theme")
    with pytest.raises(AssistantError) as refusal:
        desktop.undo()
    assert refusal.value.code == "undo.changed-since"
    assert (desktop.snapshot(), desktop.gsettings("get", "gtk-theme")) == before


def test_undo_does_not_do_half_its_work_where_the_bus_is_out_of_reach(desktop, bus):
    desktop.apply("gtk_apply", name="Night")
    refused = desktop.home.run("assistant", "undo", "--yes", "--json", env={"DBUS_SESSION_BUS_ADDRESS": None})
    assert refused.json["code"] == "undo.no-gsettings" and b"Night" in desktop.read(desktop.gtk3)


def test_a_new_folder_stays_if_something_else_has_been_put_in_it(desktop):
    desktop.apply("gtk_apply", name="Night")
    bookmarks = desktop.home.write(".config/gtk-3.0/bookmarks", "")
    desktop.undo()
    assert list(bookmarks.parent.iterdir()) == [bookmarks] and not (desktop.path / ".config/gtk-4.0").exists()


def test_a_record_of_version_1_stays_readable_and_a_newer_one_is_refused(desktop):
    file = desktop.home.write(".gtkrc-2.0", "new")
    before, after = ({"target": str(file), "content": content, "mode": 0o600} for content in ("b2xk", "bmV3"))
    edit = {"label": "gtkrc", "path": str(file), "folders": [], "before": before, "after": after}
    record = {"version": 1, "lines": [["gtkrc", "old", "new"]], "undoable": True, "reverse": [], "edits": [edit]}
    old, new = (Changes(desktop.database).begin("test", "gtk_apply", {}, record | {"version": n}) for n in (1, 99))
    with pytest.raises(AssistantError, match="newer"):
        desktop.undo(new.id)
    desktop.undo(old.id)
    assert file.read_text() == "old"


def test_the_journal_forgets_its_oldest_changes(desktop, monkeypatch):
    monkeypatch.setattr(changes, "MOST_CHANGES", 3)
    monkeypatch.setattr(changes, "MOST_BYTES", 100)
    journal = Changes(desktop.database)
    ids = [journal.begin("test", "gtk_apply", {}, {}).id for _ in range(5)]
    assert [each.id for each in journal.newest_first()] == ids[:1:-1]
    large = journal.begin("test", "gtk_apply", {}, {"lines": ["x" * 200]})
    assert [each.id for each in journal.newest_first()] == [large.id]
