"""Settings in real files and real gsettings. What needs hardware or polkit has a stand-in here, and is in the lab."""

import json
import os
import signal
import subprocess
import sys

import pytest

from assistant_service.core.errors import AssistantError
from assistant_service.gate.change_record import Record
from assistant_service.store.changes import Changes

ENTRY = "[Desktop Entry]\nType=Application\nName=A\nExec=true\n"
# As the lab's systemd 257 and NetworkManager 1.52 print them.
REFUSALS = {
    "Failed to set ntp: Interactive authentication required.": "polkit.no-agent",
    "Failed to set ntp: Access denied": "polkit.refused",
    "Error: Failed to modify connection 'Home': Insufficient privileges": "polkit.refused",
}


def states(desktop):
    return [each.state for each in Changes(desktop.database).newest_first()]


def timedatectl(desktop, setting='echo "$2" | sed s/true/yes/ > "$HOME/calls"'):
    desktop.home.write("calls", "no\n")
    show = 'case "$3" in *CanNTP) echo yes;; *) cat "$HOME/calls";; esac'
    desktop.home.program("timedatectl", f'if [ "$1" = show ]; then {show}; else {setting}; fi')


@pytest.mark.parametrize("said", REFUSALS)
def test_a_password_that_is_not_given_is_named_and_recorded_as_nothing_done(desktop, said):
    timedatectl(desktop, f'echo "{said}" >&2; exit 1')
    done = desktop.apply("time_sync_set", state="on")
    assert (done.code, states(desktop)) == (REFUSALS[said], ["failed"])
    assert "Nothing was changed" in done.message and "Home" not in done.message


def test_an_undo_whose_password_is_refused_leaves_the_change_standing(desktop):
    timedatectl(desktop)
    assert desktop.apply("time_sync_set", state="on").ok
    timedatectl(desktop, "echo 'Access denied' >&2; exit 1")
    desktop.home.write("calls", "yes\n")
    with pytest.raises(AssistantError) as refusal:
        desktop.undo()
    assert (refusal.value.code, states(desktop)) == ("polkit.refused", ["applied"])


def test_a_kill_half_way_is_recorded_as_interrupted_and_undone_by_another_process(desktop):
    timedatectl(desktop, 'echo yes > "$HOME/calls"; kill -KILL $PPID')
    assert desktop.home.run("system", "set", "time-sync", "on", "--yes").status == -signal.SIGKILL
    assert states(desktop) == ["interrupted"]
    timedatectl(desktop)
    desktop.home.write("calls", "yes\n")
    assert desktop.home.run("assistant", "undo", "--yes").status == 0
    assert (desktop.read("calls"), states(desktop)) == (b"false\n", ["undone"])


def test_a_change_that_the_released_journal_could_hold_keeps_its_format(desktop):
    released = {
        "version": 1,
        "lines": [["gsettings gtk-theme", "Day", "Night"]],
        "undoable": True,
        "reverse": [],
        "edits": [{"key": "gtk-theme", "before": "Day", "unset": True, "after": "Night"}],
    }
    assert json.loads(json.dumps(Record.load(released).stored())) == released


def test_a_default_application_is_one_that_is_installed_and_the_file_comes_back_exactly(desktop):
    desktop.home.write(".local/share/applications/a-reader.desktop", ENTRY + "MimeType=application/x-test;\n")
    desktop.home.write(
        ".config/mimeapps.list", "# mine\r\n[Default Applications]\r\napplication/x-test=gone.desktop;\r\n"
    )
    before = desktop.snapshot()
    assert (
        desktop.apply("default_app_set", type="application/x-test", application="gone").code == "application.not-found"
    )
    assert desktop.apply("default_app_set", type="application/x-test").ok
    assert "a-reader.desktop" in desktop.home.run("mime", "application/x-test", program="gio").out.splitlines()[0]
    desktop.undo()
    assert desktop.snapshot() == before


def test_the_systems_autostart_entry_is_hidden_by_a_copy_and_switching_one_on_is_a_caution(desktop):
    desktop.env["XDG_CONFIG_DIRS"] = str(desktop.home.write("xdg/autostart/tray.desktop", ENTRY).parents[1])
    before = desktop.snapshot()
    assert desktop.apply("autostart_set", entry="tray", state="off").ok
    assert desktop.read(".config/autostart/tray.desktop").decode() == ENTRY + "Hidden=true\n"
    back_on = desktop.preview("autostart_set", entry="tray", state="on")
    assert back_on.caution and not back_on.plannable
    desktop.undo()
    assert desktop.snapshot() == before


def test_a_stale_proxy_is_taken_out_of_start_up_files_and_is_resolved_only_after_a_reboot(desktop):
    dead, other = "http://ana:hunter2@127.0.0.1:9", "export ALL_PROXY=socks5://gateway:1080\n"
    desktop.home.write(".profile", f'if true; then\n  export http_proxy="{dead}"\nfi\n{other}')
    desktop.home.write(".config/environment.d/proxy.conf", f"https_proxy={dead}\n")
    before = desktop.snapshot()
    ran = desktop.home.run("system", "fix", "proxy-stale", "--yes", "--json", env={"http_proxy": dead})
    assert (ran.status, ran.data["resolved"]) == (0, "reboot") and "hunter2" not in ran.text
    shell = desktop.home.run("-c", '. ./.profile && echo "$http_proxy|$ALL_PROXY"', program="sh")
    assert shell.out == "|socks5://gateway:1080\n"
    assert desktop.read(".config/environment.d/proxy.conf").startswith(b"# ")
    desktop.undo()
    assert desktop.snapshot() == before


def test_the_desktops_stale_proxy_and_a_listed_setting_are_changed_in_gsettings_and_undone(desktop, bus):
    def gsettings(*words):
        return desktop.home.run(*words, program="gsettings").out.strip()

    proxy = "org.gnome.system.proxy"
    for words in (f"{proxy} mode manual", f"{proxy}.http host localhost", f"{proxy}.http port 9"):
        gsettings("set", *words.split())
    assert desktop.home.run("system", "fix", "proxy-stale", "--yes", "--json").data["resolved"] == "true"
    assert gsettings("get", proxy, "mode") == "'none'"
    desktop.undo()
    assert gsettings("get", proxy, "mode") == "'manual'"

    assert desktop.apply("desktop_set", setting="text-scale", value="'; exec").code == "tool.invalid-argument"
    assert desktop.apply("desktop_set", setting="text-scale", value="1.25").ok
    assert desktop.gsettings("get", "text-scaling-factor") == "1.25"
    desktop.undo()
    assert b"text-scaling-factor" not in desktop.read(".config/dconf/user")


def test_on_horneroos_its_own_verb_unmutes_the_microphone(desktop):
    source = {"name": "mic", "index": 1, "description": "Microphone", "mute": "MUTE"}
    listed = json.dumps({"sources": [source]}).replace('"MUTE"', "'$(cat \"$HOME/muted\")'")
    desktop.home.write("muted", "true")
    desktop.home.program(
        "pactl",
        f"""case "$2 $3" in "info ") echo '{{"default_source_name": "mic"}}';;
        "list ") echo '{listed}';; *) exit 1;; esac""",
    )
    toggle = '[ "$*" = "hardware mic toggle --yes --json" ] && sed -i "s/true/false/;t;s/false/true/" "$HOME/muted"'
    desktop.home.program("horneroctl", toggle)
    assert desktop.apply("sound_mute", device="input", state="unmuted").ok and desktop.read("muted") == b"false"
    desktop.undo()
    assert desktop.read("muted") == b"true"


def test_a_diagnosis_loads_no_fix():
    code = "import sys, horneroctl.commands.diagnose; print('assistant_service.fixes.proposal' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ, text=True) == "False\n"
