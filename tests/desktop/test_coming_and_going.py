"""Activation, idleness, and life without a bus. No question is put, so no Hermes has to start."""

import shutil
import subprocess
import sys
from contextlib import closing, contextmanager

import psutil
import pytest
from gi.repository import Gio, GLib

from assistant_service.core.paths import Paths
from assistant_service.lifecycle.desktop_files import desktop_files
from support.assistant import Assistant
from support.home import Home, eventually, finish
from support.session_bus import NAME, Bus, json_lines, managed_bus, running, session_bus

UNIT = "hornero-assistant.service"
FILES = (
    f".local/share/dbus-1/services/{NAME}.service",
    ".local/share/applications/org.hornero.Assistant.desktop",
    ".local/share/icons/hicolor/scalable/apps/org.hornero.Assistant.svg",
)
DISABLED = ("AssistantDisabled", "The assistant is disabled.\nRun: horneroctl assistant enable --yes")


@pytest.fixture
def unmanaged(tmp_path):
    """On a bus with no systemd, in a home whose name needs quoting."""
    home = Home(tmp_path / "it's 100% $my \\home")
    with session_bus(home), closing(Assistant(home)) as made:
        yield made.set_up(model=False)


def dbus_check(assistant, **options):
    return next(
        each for each in assistant.run("doctor", "--json", **options).result["checks"] if each["name"] == "dbus"
    )


@contextmanager
def status_bar(home):
    path = home.path / "bar"
    with path.open("wb") as file, running(home, home.horneroctl, "assistant", "status", "--follow", stdout=file) as bar:
        yield bar, lambda: json_lines(path)


def test_systemd_starts_the_service_for_a_call_and_again_after_it_has_left_or_been_disabled(managed):
    bus, home = managed_bus(managed.home), managed.home
    managed.set_up(model=False).configure({"service.idleSeconds": 1})
    assert bus.read("ListRuns") == []
    assert home.systemctl("is-active", UNIT) == "active"
    eventually(lambda: home.systemctl("is-active", UNIT) == "inactive")
    assert bus.state() == "idle"

    managed.must("disable", "--yes")
    assert bus.error("ListRuns") == DISABLED
    eventually(lambda: home.systemctl("is-active", UNIT) == "inactive")


def test_a_call_that_comes_while_the_service_is_leaving_gets_its_successor(managed):
    bus, home = managed_bus(managed.home), managed.home
    managed.set_up("--on-demand", model=False).configure({"gateway.idleSeconds": 1})
    # A leaving service stops the gateway under this lock, so holding it keeps the service on its way out.
    lock = ("flock", managed.state / "assistant-lifecycle.lock", "cat")
    with running(home, *lock, stdin=subprocess.PIPE) as holder:
        bus.state()
        (first,) = managed.services()
        eventually(lambda: not bus.has())
        with bus.monitor() as traffic:
            caller = home.start(
                "--print-reply", f"--dest={NAME}", "/org/hornero/Assistant1", f"{NAME}.ListRuns", program="dbus-send"
            )
            eventually(lambda: traffic.messages("ActivationRequest"))
        assert first.is_running()
        holder.stdin.close()
        assert '"[]"' in finish(caller).out


def test_without_systemd_the_bus_starts_the_service_and_says_why_it_cannot_serve(unmanaged):
    bus = Bus(unmanaged.home)
    assert dbus_check(unmanaged)["status"] == "ok"
    assert bus.state() == "idle"
    name, message = bus.error("Ask", "string:Hello", "string:", "string:")
    assert (name, message.splitlines()[-1]) == ("GatewayNotRunning", "Run: horneroctl assistant gateway run")

    unmanaged.must("disable", "--yes")
    assert bus.error("ListPending") == DISABLED
    eventually(lambda: not unmanaged.services())
    with unmanaged.editing(".config/hornero/assistant.json") as settings:
        settings.write_text("{")
        assert bus.error("ListPending")[0] == "SettingsDamaged"
        eventually(lambda: not unmanaged.services())

    assert all((unmanaged.home.path / name).is_file() for name in FILES)
    unmanaged.must("setup", "--remove", "--yes")
    assert not (unmanaged.home.path / ".local/share").exists()
    assert bus.error("ListPending")[0] == "org.freedesktop.DBus.Error.ServiceUnknown"


def test_doctor_warns_of_a_service_that_was_started_outside_this_session(unmanaged):
    unmanaged.run("ask", "Hello", env={"DBUS_SESSION_BUS_ADDRESS": None})
    check = dbus_check(unmanaged)
    assert (check["status"], "outside this desktop session" in check["detail"]) == ("warning", True)
    assert Bus(unmanaged.home).error("ListRuns")[0] == "ServiceElsewhere"

    unmanaged.must("disable", "--yes")
    unmanaged.must("enable", "--yes")
    unmanaged.run("ask", "Hello")
    assert (dbus_check(unmanaged)["status"], len(unmanaged.services())) == ("ok", 1)


def test_a_status_bar_starts_nothing_keeps_nothing_awake_and_sleeps(unmanaged):
    unmanaged.configure({"service.idleSeconds": 1})
    with status_bar(unmanaged.home) as (bar, lines):
        assert eventually(lines) == [
            {"text": "idle", "alt": "idle", "class": "idle", "tooltip": "The assistant is idle."}
        ]
        assert not unmanaged.services()
        process = psutil.Process(bar.pid)
        before = process.num_ctx_switches().voluntary
        with pytest.raises(subprocess.TimeoutExpired):
            bar.wait(0.5)
        assert process.num_ctx_switches().voluntary - before <= 1

        Bus(unmanaged.home).state()
        eventually(lambda: process.net_connections("unix"))
        eventually(lambda: not unmanaged.services())
        unmanaged.must("disable", "--yes")
        eventually(lambda: [line["class"] for line in lines()] == ["idle", "disabled"])


def test_a_status_bar_waits_for_setup_and_ends_when_nobody_reads(assistant):
    bar = assistant.start("status", "--follow")
    assert b"it has not been set up" in bar.stdout.readline()
    assert not (assistant.home.path / ".config").exists()
    assistant.home.write(".config/hornero/assistant.json", '{"enabled": true}')
    assert any(b'"idle"' in line for line in bar.stdout)
    bar.stdout.close()
    assert (bar.wait(30), bar.stderr.read()) == (0, b"")


def test_without_pygobject_or_a_bus_the_socket_still_serves_and_doctor_warns(unmanaged):
    home = unmanaged.home
    broken = {"PYTHONPATH": str(home.write("broken/gi.py", "raise ImportError('no gi')").parent)}
    assert "python3-gi" in dbus_check(unmanaged, env=broken)["detail"]
    for env in (broken, {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={home.path.parent}/gone"}):
        assert dbus_check(unmanaged, env=env)["status"] == "warning"
        with running(
            home, sys.executable, "-m", "assistant_service.daemon", env=env, stderr=subprocess.STDOUT
        ) as service:
            assert service.stdout.readline().startswith(b"WARNING")
            assert unmanaged.run("ask", "--json", "Hello").json["code"] == "gateway.not-running"
            assert [each.pid for each in unmanaged.services()] == [service.pid]


def test_the_launcher_entry_starts_this_horneroctl_wherever_it_is(tmp_path, monkeypatch):
    (folder := tmp_path / 'my "odd" $place\\').mkdir()
    shutil.copy("/bin/true", folder / "hornero-assistant")
    monkeypatch.setattr(sys, "executable", str(folder / "python"))
    (entry := tmp_path / "entry.desktop").write_bytes(desktop_files(Paths())[-2].content)

    _, words = GLib.shell_parse_argv(Gio.DesktopAppInfo.new_from_filename(str(entry)).get_commandline())
    assert words == [str(folder / "hornero-assistant"), "assistant", "companion"]
