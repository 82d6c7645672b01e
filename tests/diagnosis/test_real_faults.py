"""Faults made for real on this machine, in a namespace or a user session, and put to the installed command."""

import os
import signal
import sys
import textwrap

import pytest

from support import dead_server
from support.home import eventually, finish

SPIN = "print(flush=True)\nwhile True: pass"
UNITS = ".config/systemd/user"
WITH_A_DEAD_MOUNT = f"""mkdir nas; mkfifo ready; {sys.executable} {dead_server.__file__} "$PWD/nas" >ready & server=$!
trap 'kill $server' EXIT; read _ <ready\n"""
needs_fuse = pytest.mark.skipif(os.getuid() or not os.access("/dev/fuse", os.W_OK), reason="FUSE needs root")


def diagnose(home, *words):
    return home.run("system", "diagnose", "--json", *words)


def test_the_script_behind_an_interpreter_is_the_culprit_and_we_never_are(home, start):
    start(sys.executable, "-u", home.write("bin/indexer.py", SPIN), "--password=hunter22")

    def found():
        ran = diagnose(home, "indexer.py makes everything slow")
        assert "horneroctl is using" not in ran.out and "hunter22" not in ran.out
        return ran.data["cause"] == "cpu-hog" and ran.result["causes"][0]["text"].startswith("indexer.py is using")

    assert eventually(found)


def test_a_stopped_program_is_found_by_its_name_alone_even_by_the_quick_lane(home, start):
    program = start(sys.executable, home.write("zorblat.py", "print(flush=True); input()"))
    program.send_signal(signal.SIGSTOP)
    for ran in (
        diagnose(home, "zorblat is broken"),
        home.run("assistant", "ask", "--quick", "--json", "zorblat is broken"),
    ):
        assert ran.data["cause"] == "process-stopped" and f"kill -CONT {program.pid}" in ran.result["causes"][0]["next"]


def test_a_named_folder_is_judged_by_its_own_file_system(unshared):
    mail, other, quick = unshared("""
        mkdir Mail other; mount -t tmpfs -o size=8m,nr_inodes=50 tmpfs Mail; mount -t tmpfs -o size=1m tmpfs other
        mkdir -p Mail/inbox/cur; for n in $(seq 47); do : > Mail/inbox/cur/$n; done
        head -c 1M /dev/zero > other/blob
        $horneroctl system diagnose --json "No space left on device in my mail folder"
        $horneroctl system diagnose --json "cannot save in $PWD/other/new.txt"
        $horneroctl assistant ask --quick --json "No space left on device in my mail folder" """)
    assert [each["id"] for each in mail["result"]["causes"]] == ["inodes-full"]
    assert "~/Mail/inbox/cur" in mail["result"]["causes"][0]["text"]
    assert [each["id"] for each in mail["result"]["unrelated"]] == ["disk-full"]
    assert other["data"]["cause"] == "disk-full"
    assert quick["data"]["cause"] == "inodes-full" and "system_disk" in quick["data"]["tools"].split(",")
    assert quick["result"]["results"]["system_disk"]["filesystems"] and quick["result"]["findings"]


@needs_fuse
def test_a_program_stuck_on_a_dead_mount_is_named_and_the_command_still_ends(unshared, home):
    home.write("viewer.py", "import os; os.statvfs('nas')")
    alone, stuck, space = unshared(f"""{WITH_A_DEAD_MOUNT}
        $horneroctl system diagnose --json "the file manager hangs on ~/nas"
        {sys.executable} viewer.py >/dev/null 2>&1 & sleep 1
        $horneroctl system diagnose --json "my viewer is frozen"
        $horneroctl system space --json nas/photos || true""")
    assert "mount-not-answering" in [each["id"] for each in alone["result"]["causes"]]
    assert stuck["data"]["cause"] == "process-stuck-io"
    assert stuck["result"]["causes"][0]["text"].startswith("viewer.py is stuck waiting for ~/nas")
    assert "stat is stuck" not in stuck["message"]
    assert space["code"] == "space.not-answering"


@needs_fuse
def test_the_exec_boundary_leaves_behind_a_child_that_cannot_be_killed(unshared, home):
    code = """
        import json, os
        from assistant_service.core import exec
        from assistant_service.core.errors import AssistantError
        try:
            exec.run(["stat", "--file-system", os.path.abspath("nas")], os.environ, seconds=1)
        except AssistantError as error:
            children = open(f"/proc/self/task/{os.getpid()}/children").read().split()
            print(json.dumps([error.code, [open(f"/proc/{each}/stat").read().split()[2] for each in children]]))"""
    home.write("run.py", textwrap.dedent(code))
    assert unshared(f"{WITH_A_DEAD_MOUNT}{sys.executable} run.py") == [["exec.timeout", ["D"]]]


def run_unit(session, name, service):
    session.write(f"{UNITS}/{name}.service", f"[Unit]\nStartLimitIntervalSec=0\n[Service]\n{service}\n")
    session.systemctl("daemon-reload")
    session.systemctl("start", name)


def test_a_crash_loop_is_found_between_two_crashes_with_the_last_ones_reason(user_session):
    script = 'echo >>~/runs; [ $(wc -l <~/runs) -gt 6 ] && exec sleep 600; echo "bad token" >&2; sleep .1; exit 3'
    run_unit(
        user_session, "syncer", f"ExecStart={user_session.program('syncer', script)}\nRestart=always\nRestartSec=0.3"
    )
    run_unit(user_session, "backup", "Type=oneshot\nExecStart=/bin/false")
    eventually(lambda: user_session.systemctl("show", "-P", "NRestarts", "syncer") == "6")
    assert user_session.systemctl("show", "-P", "Result", "syncer") == "success"

    ran = user_session.run("assistant", "ask", "--quick", "--json", "why does syncer keep restarting?")
    [cause] = ran.result["causes"]
    assert (cause["id"], cause["text"]) == (
        "unit-crash-loop",
        "The user unit syncer.service keeps failing: it exited with status 3.",
    )
    assert "bad token" in str(cause["evidence"])
    assert [each["id"] for each in ran.result["unrelated"]] == ["unit-failed"]
    assert {"unit": "syncer.service", "restarting": True, "reason": "it exited with status 3"} in ran.result["results"][
        "system_services"
    ]["user"]


def test_a_unit_that_is_masked_or_not_enabled_is_a_cause_only_when_it_is_named(user_session):
    user_session.write(
        f"{UNITS}/notes.service", "[Service]\nExecStart=/bin/sleep 600\n[Install]\nWantedBy=default.target\n"
    )
    user_session.systemctl("mask", "mailer.service")
    assert (
        diagnose(user_session, "my notes service only works when I start it by hand").data["cause"]
        == "unit-not-enabled"
    )
    assert diagnose(user_session, "the mailer service won't start").data["cause"] == "unit-masked"
    assert not {"unit-masked", "unit-not-enabled"} & {each["id"] for each in diagnose(user_session).result["causes"]}
    user_session.systemctl("enable", "--now", "notes")
    assert diagnose(user_session, "my notes service only works when I start it by hand").data["cause"] == ""


def test_a_sound_server_behind_a_socket_is_not_started_by_looking(user_session):
    user_session.write(f"{UNITS}/pipewire-pulse.socket", "[Socket]\nListenStream=%t/pulse/native\n")
    user_session.write(f"{UNITS}/pipewire-pulse.service", "[Service]\nExecStart=/bin/sleep 600\n")
    user_session.program("pactl", 'touch "$HOME/asked"')
    user_session.systemctl("daemon-reload")
    user_session.systemctl("start", "pipewire-pulse.socket")
    result = diagnose(user_session, "no sound").result
    assert not (user_session.path / "asked").exists()
    assert "sound-server-stopped" in result["ruledOut"] and "idle" in str(result["notChecked"])


def test_what_is_known_is_shown_while_a_slow_source_is_awaited(unshared, home):
    home.program("journalctl", 'while [ ! -e "$HOME/seen" ]; do sleep 0.1; done')
    [told] = unshared("""
        mkdir full; mount -t tmpfs -o size=4k tmpfs full; echo x > full/x; : > err
        $horneroctl system diagnose my disk is full >out 2>err &
        until grep -q 'Still reading' err; do sleep 0.1; done; [ ! -s out ]; touch seen; wait
        printf '"%s"' "$(head -n 1 err) $(head -n 1 out)" """)
    assert told.startswith("So far: ~/full is 100% full") and "cause: ~/full is 100% full" in told


def test_ctrl_c_ends_a_diagnosis_and_its_programs(home):
    home.program("pactl", 'echo $$ > "$HOME/pid"; exec sleep 60')
    asking, record = home.start("system", "diagnose", "no sound"), home.path / "pid"
    pid = eventually(lambda: record.exists() and record.read_text().strip())
    asking.send_signal(signal.SIGINT)
    assert finish(asking).status == 130
    eventually(lambda: not os.path.exists(f"/proc/{pid}/fd/1"))  # noqa: PTH110


def test_addresses_are_those_that_psutil_sees(home, unshared):
    home.write(
        "run.py",
        """import json, psutil
from assistant_service.machine import libc
theirs = {name: [a.address for a in found if a.family in (2, 10)] for name, found in psutil.net_if_addrs().items()}
print(json.dumps([libc.addresses()["lo"], theirs["lo"]]))""",
    )
    made = "ip link set lo up; ip addr add 10.1.2.3/24 dev lo; ip addr add fd00::17/64 dev lo"
    [[ours, theirs]] = unshared(f"unshare --net sh -c '{made}; {sys.executable} run.py'")
    assert ours == theirs and {"10.1.2.3", "fd00::17"} < set(ours)
