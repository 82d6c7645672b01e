import threading

import psutil
import pytest

from assistant_service.core import exec
from assistant_service.core.errors import AssistantError
from support.home import eventually

ENV = {"PATH": "/usr/bin:/bin", "LANGUAGE": "fr", "LC_ALL": "fr_FR.UTF-8"}


def test_arguments_are_literal_and_the_locale_is_pinned():
    done = exec.run(
        ["sh", "-c", 'printf "%s|" "$0" "$LC_ALL" "$LANGUAGE"; printf "\\377" >&2; exit 3', "$(id);"], ENV, seconds=9
    )
    assert done == exec.Completed(3, "$(id);|C.UTF-8||", "\ufffd")


@pytest.mark.parametrize(("ending", "code"), [("wait", "timeout"), ("yes", "too-much-output"), ("wait", "cancelled")])
def test_a_limit_ends_the_whole_process_group(tmp_path, ending, code):
    cancel, record = threading.Event(), tmp_path / "pid"
    if code == "cancelled":
        threading.Timer(1, cancel.set).start()
    script = f"sleep 100 & echo $! > {record}; {ending}"
    with pytest.raises(AssistantError) as raised:
        exec.run(["sh", "-c", script], ENV, seconds=1 if code == "timeout" else 60, cancel=cancel)
    assert raised.value.code == f"exec.{code}"
    eventually(lambda: not is_running(int(record.read_text())))


def test_a_child_that_keeps_the_pipe_open_does_not_hold_us_up():
    assert exec.run(["sh", "-c", "sleep 100 & echo done"], ENV, seconds=60).stdout == "done\n"


def test_a_program_in_the_working_directory_is_not_found(home, monkeypatch):
    home.program("planted", "true")
    monkeypatch.chdir(home.bin)
    assert exec.find_program("planted", {"PATH": ".::/usr/bin"}) is None


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
