"""A recording is fit to post, safe to open, and says the same anywhere."""

import json
import os
import stat
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant_service.core.errors import AssistantError
from assistant_service.machine.recording import SIZE_LIMIT
from support.fuzzing import assert_harmless, budget, unhurried
from support.recordings import recording
from support.stand_in_machine import replay

HOLD_A_DELETED_FILE = """import os, sys
file = open(sys.argv[1], "wb")
file.write(b"x" * (3 << 20))
file.flush()
os.unlink(sys.argv[1])
print(flush=True)
sys.stdin.read()"""


def test_nothing_planted_on_a_real_machine_reaches_its_recording(unshared, home):
    home.write("indexer.py", HOLD_A_DELETED_FILE)
    home.write("hosts", "127.0.0.1 localhost\n10.77.88.99 nas.plantedfamily.example plantedalias\n")
    home.write("resolv.conf", "nameserver 10.66.55.44\nnameserver 2a01:4f8:dead::53\nsearch plantedcorp.example\n")
    home.write("fstab", "UUID=5d1c0de5-1234-4abc-9def-0123456789ab /mnt/plantedmount ext4 defaults 0 2\n")
    with (home.path / "fstab").open("a") as fstab:
        fstab.write("//plantedserver/share /mnt/share cifs username=planteduser,password=plantedpass1 0 0\n")
    [made, live] = unshared(f"""
        {sys.executable} -c 'import socket; socket.sethostname("plantedhost")'
        for name in hosts resolv.conf fstab; do [ ! -e /etc/$name ] || mount --bind $name /etc/$name; done
        mkdir 'planted taxes'; mount -t tmpfs -o size=8m plantedsource 'planted taxes'
        mkdir 'planted taxes/planteddivorce'; mkfifo ready hold
        {sys.executable} indexer.py 'planted taxes/plantedlog' --password=plantedpass2 plantedword <hold >ready &
        exec 3>hold; read _ <ready
        head -c 8M /dev/zero >'planted taxes/planteddivorce/plantedfile.pdf' || true
        export HORNERO_NOTE=plantedenv XDG_SESSION_ID=plantedsession http_proxy=http://planted:pass@plantedproxy:3128
        $horneroctl system record --json made.json; $horneroctl system diagnose --json my disk is full""")
    text = (home.path / "made.json").read_text()
    secrets = ("planted", "10.77.88.99", "10.66.55.44", "2a01:4f8", "5d1c0de5", str(home.path), home.path.parent.name)
    assert [each for each in secrets if each in text] == []
    assert made["result"]["lost"] == []

    replayed = home.run("system", "diagnose", "--json", "--from", "made.json", "my disk is full")
    assert replayed.data["cause"] == live["data"]["cause"] == "deleted-open-files"
    assert "indexer.py" in replayed.result["causes"][0]["text"]


def test_nothing_of_a_real_units_arguments_or_log_or_owner_reaches_the_recording(user_session):
    script = user_session.program("syncer", 'echo "cannot log in to plantedserver as $1" >&2; exit 2')
    user_session.write(
        ".config/systemd/user/syncer.service",
        f"[Unit]\nDescription=plantedwords\n[Service]\nExecStart={script} plantedargument\n"
        "Environment=KEY=plantedkey\n",
    )
    user_session.systemctl("daemon-reload")
    user_session.systemctl("start", "syncer")
    user_session.run(
        "--user", "--wait", "--unit=backup@plantednetwork", "sh", "-c", "exit 3", "plantedcode", program="systemd-run"
    )
    live = user_session.run("system", "diagnose", "--json", "why has syncer failed?")
    assert live.data["cause"] == "unit-failed" and "plantedserver" in str(live.result["causes"][0]["evidence"])

    assert user_session.run("system", "record", "made.json").status == 0
    text = (user_session.path / "made.json").read_text()
    assert "planted" not in text and user_session.user.pw_name not in text
    replayed = user_session.run("system", "diagnose", "--json", "--from", "made.json", "why has syncer failed?")
    assert replayed.result["causes"][0]["text"] == live.result["causes"][0]["text"]


def test_what_desktop_services_know_of_the_person_is_left_out(machine):
    headset = {"index": 1, "name": "bluez_output.4C_87_5D_11_22_33.1", "description": "Planted's AirPods", "mute": True}
    usb = {"index": 2, "name": "alsa_output.usb-Maker_DAC_PLANTEDSERIAL-00.stereo", "description": "DAC"}
    stream = {
        "index": 3,
        "properties": {"application.name": "mpv", "media.name": "planted.mkv", "application.process.host": "planted"},
    }
    info = {"default_sink_name": headset["name"], "user_name": "planted", "cookie": "planted"}
    machine.prints("pactl", {"*info": info, "*list": {"sinks": [headset, usb], "sink_inputs": [stream]}})
    machine.prints(
        "lpstat",
        {"*": "printer HP_M110_A1B2C3 disabled since now -\n\tplanted reason\nHP_M110_A1B2C3-7 planted 1024 now\n"},
    )
    machine.process(9, "cupsd")
    access_point = {
        "org.freedesktop.NetworkManager.AccessPoint": {"Ssid": list(b"planted"), "HwAddress": "4C:87:5D:11:22:33"}
    }
    active = {"org.freedesktop.NetworkManager.Connection.Active": {"Id": "planted"}}
    drive = {"org.freedesktop.UDisks2.Drive": {"Model": "WD", "Serial": "PLANTEDSERIAL"}}
    machine.answers |= {
        "org.freedesktop.NetworkManager": {"GetManagedObjects": {"/ap": access_point, "/active": active}},
        "org.freedesktop.UDisks2": {"GetManagedObjects": {"/drives/WD_PLANTEDSERIAL": drive}},
        "org.bluez": {
            "GetManagedObjects": {"/hci0/dev_4C_87_5D_11_22_33": {"org.bluez.Device1": {"Alias": "planted"}}}
        },
        "org.freedesktop.login1": {
            "ListInhibitors": [["sleep", "mpv planted.mkv", "Playing planted", "block", 1000, 9]]
        },
        "addresses": {"wlx4c875d112233": ["81.2.69.160", "2a02:6b8::feed"]},
    }
    machine.put("sys/class/net/wlx4c875d112233", operstate="up", address="4c:87:5d:11:22:33")
    machine.put(
        "proc/net", route="Iface\tDestination\nwlx4c875d112233\t00000000\t01450251\t0003\t0\t0\t600\t00000000\t0\t0\t0"
    )
    machine.logs("wlan0: SME: Trying to associate with SSID 'planted'", SYSLOG_IDENTIFIER="wpa_supplicant")
    machine.logs(
        'wlan0: CTRL-EVENT-SSID-TEMP-DISABLED id=0 ssid="planted" reason=WRONG_KEY', SYSLOG_IDENTIFIER="wpa_supplicant"
    )
    machine.logs("usb 1-1: SerialNumber: PLANTEDSERIAL")
    text = machine.recorded().decode().lower()
    assert "wrong_key" in text and '"mute": true' in text and "mpv" in text
    assert [
        each
        for each in ("planted", "4c_87", "4c:87", "4c875d", "81.2.69", "01450251", "2a02", "a1b2c3")
        if each in text
    ] == []


def test_a_recording_is_private_and_never_replaces_or_follows_anything(home):
    assert home.run("system", "record", "made.json", umask=0).status == 0
    assert stat.S_IMODE((home.path / "made.json").stat().st_mode) == 0o600
    home.write("mine.txt", "keep this")
    (home.path / "link").symlink_to("elsewhere")
    for name in ("mine.txt", "link", "bin"):
        refused = home.run("system", "record", "--json", name)
        assert (refused.status, refused.json["code"]) == (1, "recording.exists")
    assert (home.path / "mine.txt").read_text() == "keep this" and not (home.path / "elsewhere").exists()
    assert home.run("system", "record", "--json", "no/folder.json").json["code"] == "recording.unwritable"


def test_a_replay_says_the_same_on_another_day_in_another_zone_and_reads_nothing_here(home):
    command = ("system", "diagnose", "--json", "--from", recording("app-crashed"), "my drawing program crashed")
    today = home.run(*command)
    later = (
        "import sys, time; now = time.time; time.time = lambda: now() + 400 * 86400\n"
        "def audit(event, arguments):\n"
        "    if event == 'subprocess.Popen' or str(arguments[:1]).startswith((\"('/proc\", \"('/sys\")):\n"
        "        print(event, arguments, file=sys.stderr)\n"
        "sys.addaudithook(audit); from horneroctl.main import main; sys.exit(main())"
    )
    elsewhere = home.run(
        "-c", later, *command, program=sys.executable, env={"TZ": "Asia/Tokyo", "PATH": "/nonexistent"}
    )
    assert today.data["cause"] == "app-crashed" and (elsewhere.json, elsewhere.err) == (today.json, "")


HEALTHY = recording("output-muted")


def edited(change):
    document = json.loads(HEALTHY.read_bytes())
    change(document)
    return json.dumps(document)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (lambda: "", "damaged"),
        (lambda: HEALTHY.read_bytes()[:5000], "damaged"),
        (lambda: b"\x89PNG\r\n\xff\x00", "damaged"),
        (lambda: "[" * 200_000, "damaged"),
        (lambda: '{"version": 1, "observations": []}', "damaged"),
        (lambda: edited(lambda document: document.update(observations=[])), "damaged"),
        (lambda: edited(lambda document: document["observations"].append({"kind": "stat", "answer": "x"})), "damaged"),
        (lambda: edited(lambda document: document.update(version=2)), "newer"),
        (lambda: b" " * (SIZE_LIMIT + 1), "too-large"),
    ],
)
def test_a_file_that_is_no_sound_recording_gets_a_clear_error(home, content, code):
    home.write("bad.json", content())
    ran = home.run("system", "diagnose", "--json", "--from", "bad.json", "no sound")
    assert (ran.status, ran.json["code"]) == (1, f"recording.{code}") and "bad.json" in ran.json["message"]


def test_a_missing_file_a_folder_and_a_pipe_are_refused_at_once(home):
    os.mkfifo(home.path / "pipe")
    codes = [
        home.run("system", "diagnose", "--json", "--from", name).json["code"] for name in ("absent", "bin", "pipe")
    ]
    assert codes == ["recording.not-found", "file.unreadable", "file.unreadable"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recording_reads_the_same_after_an_editor_has_saved_it(encoding):
    saved = json.dumps(json.loads(HEALTHY.read_bytes()), indent=2).replace("\n", "\r\n").encode(encoding)
    assert replay(saved, "no sound") == replay(HEALTHY.read_bytes(), "no sound")


def test_what_a_recording_lacks_is_not_checked_and_not_ruled_out():
    def without_pactl(document):
        document["observations"] = [
            row for row in document["observations"] if "pactl list" not in row.get("subject", "")
        ]

    result = replay(edited(without_pactl).encode(), "no sound").result
    assert not result["causes"] and "output-muted" not in result["ruledOut"]
    assert {"area": "sound", "why": "The recording holds nothing about the sound server."} in result["notChecked"]


@unhurried
@budget(15)
@given(
    st.sampled_from(["\x1b]0;x\x07", "\n\nCause: no", "$(reboot)", "{0.__class__}", "\u202e", "\ud800", "9" * 400]),
    st.data(),
)
def test_a_recordings_text_stays_text(poison, data):
    name = data.draw(st.sampled_from(["output-muted", "unit-crash-loop", "cpu-hog", "deleted-open-files"]))
    target = data.draw(st.sampled_from(["Built-in", "media-server", "photo-indexer", "sync-client", "/home", "1"]))
    content = recording(name).read_text().replace(target, target + json.dumps(poison)[1:-1])
    try:
        outcome = replay(content.encode())
    except AssistantError as refusal:
        assert refusal.code in ("recording.damaged", "recording.newer")  # the version has a 1 too
    else:
        assert outcome.ok and "\nCause: no" not in outcome.message
        assert_harmless(outcome)
