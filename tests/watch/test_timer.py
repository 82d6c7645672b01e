"""Watch under a real `systemd --user`, with real dunst."""

import json

from support.home import eventually
from support.notification_server import dunst, virtual_screen
from support.session_bus import Bus, running

TIMER, UNIT = "hornero-watch.timer", "hornero-watch.service"
UNITS = ".config/systemd/user"


def watch(home, *arguments):
    return home.run("assistant", "watch", *arguments, "--json")


def test_the_timer_tells_of_a_failed_unit_once_and_disable_and_remove_end_it(user_session):
    home = user_session
    home.write(f"{UNITS}/{TIMER}.d/soon.conf", "[Timer]\nOnActiveSec=1ms\nAccuracySec=1ms\n")
    home.write(f"{UNITS}/backup.service", "[Service]\nType=oneshot\nExecStart=/bin/false\n")
    home.write(f"{UNITS}/hornero-hermes.service", "[Service]\nType=oneshot\nExecStart=/bin/false\n")
    home.systemctl("start", "backup", "hornero-hermes")
    # The machine that runs the tests may have troubles of its own.
    home.write(".config/hornero/assistant.json", '{"watch": {"muted": "disk-full,inodes-full,filesystem-read-only"}}')
    with virtual_screen(home) as screen, dunst(home, screen) as server:
        assert watch(home, "enable", "--yes").data["enabled"] == "true"
        server.await_count(1)
        eventually(lambda: home.systemctl("is-active", UNIT) == "inactive")
        server.control("close-all")
        shown = home.run("history", program="dunstctl").out
        assert "backup.service" in shown and "horneroctl system diagnose failed services" in shown

        home.systemctl("start", UNIT)
        assert server.shown() == 0

    with running(home, None, "assistant", "status", "--follow") as bar:
        line = json.loads(bar.stdout.readline())
    assert (line["alt"], "backup.service" in line["tooltip"]) == ("finding", True)
    status = watch(home).result
    assert ([each["id"] for each in status["notified"]], status["samples"] > 0) == (["unit-failed"], True)
    assert home.systemctl("is-enabled", TIMER) == "enabled"
    assert [each for each in home.processes() if "python" in each.name()] == []

    assert home.run("assistant", "disable", "--yes").status == 0
    assert (home.systemctl("is-active", TIMER), home.systemctl("is-enabled", TIMER)) == ("inactive", "disabled")

    assert watch(home, "enable", "--yes").status == 0
    assert home.run("assistant", "setup", "--remove", "--purge", "--yes").status == 0
    assert home.systemctl("show", TIMER, UNIT, "--value", "-p", "LoadState").split() == ["not-found"] * 2
    assert [path.name for path in home.path.rglob("*watch*")] == [f"{TIMER}.d"]


def test_a_click_on_its_notification_opens_the_finding_in_the_window(user_session):
    home = user_session
    home.write(f"{UNITS}/backup.service", "[Service]\nType=oneshot\nExecStart=/bin/false\n")
    home.systemctl("start", "backup")
    home.write(".config/hornero/assistant.json", '{"watch": {"muted": "disk-full,inodes-full,filesystem-read-only"}}')

    def commands():
        return [" ".join(each) for each in home.command_lines()]

    with virtual_screen(home) as screen, dunst(home, screen) as server:
        home.systemctl("set-environment", f"DISPLAY={screen['DISPLAY']}")
        assert watch(home, "enable", "--yes").status == 0
        home.systemctl("start", UNIT)
        server.await_count(1)
        eventually(lambda: any(each.endswith(" monitor") for each in commands()))
        server.click()
        eventually(lambda: Bus(home).has("org.hornero.Assistant"))
        assert any(each.endswith("companion --complaint failed services") for each in commands())
        assert not any("opener" in each for each in commands())


def test_it_is_off_by_default_and_without_systemd_enabling_changes_nothing(home):
    assert watch(home).data["enabled"] == "false"
    assert watch(home, "enable", "--yes").json["code"] == "systemd.missing"
    assert sorted(path.name for path in home.path.iterdir()) == ["bin", "run"]


def test_a_cause_is_muted_and_unmuted_by_its_id(home):
    mistyped = watch(home, "mute", "disk-ful", "--yes")
    assert (mistyped.status, "Did you mean disk-full?" in mistyped.text) == (2, True)
    assert watch(home, "mute", "disk-full", "--yes").data["muted"] == "disk-full"
    assert watch(home, "mute").data["muted"] == "disk-full"
    assert watch(home, "unmute", "disk-full", "--yes").data["muted"] == ""
