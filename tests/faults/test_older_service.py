"""An upgrade replaces the files on disk, and leaves the service and the commands that were running as they were."""

import json
import os
import sys
from contextlib import contextmanager

from support.assistant import Stream
from support.home import eventually, finish

OLDER = "import assistant_service, sys; assistant_service.__version__ = '0.0.9'"
TEXT = " ".join(f"word{number}" for number in range(60))


@contextmanager
def older_service(live):
    live.ask([{"text": "Awake."}])
    live.kill(live.services())
    service = live.home.start(
        "-c", f"{OLDER}; from assistant_service import daemon; daemon.main()", program=sys.executable
    )
    record = live.state / "assistant-service.pid"
    eventually(lambda: json.loads(record.read_text())["pid"] == service.pid)
    live.model.requests.clear()
    try:
        yield service
    finally:
        service.terminate()
        finish(service)


def older_command(live, *arguments):
    program = f"{OLDER}; from horneroctl.main import main; sys.exit(main())"
    return live.home.start("-c", program, "assistant", *arguments, program=sys.executable)


def test_an_idle_older_service_is_replaced_once_however_many_ask_at_once(live):
    with older_service(live) as service:
        live.model.script = [{"text": TEXT, "delay": 0.01}]
        together = [live.start("ask", "--json", "Hello") for _ in range(4)]

        assert [finish(each).data["text"] for each in together] == [TEXT] * 4
        assert (service.wait(30), len(live.services()), len(live.model.requests)) == (0, 1, 4)


def test_a_client_that_is_slow_to_replace_the_older_service_spares_its_successor(live):
    live.ask([{"text": "Awake."}])
    successor = live.services()
    late = "import os; from assistant_service.lifecycle.service import launch; launch(os.environ, replace=True)"
    assert live.home.run("-c", late, program=sys.executable).status == 0
    assert live.services() == successor


def test_a_busy_older_service_serves_both_versions_to_the_end_and_is_then_replaced(live):
    live.configure({"capabilities.change-appearance": True})
    live.home.write(".themes/Nord/gtk-3.0/gtk.css", "")
    with older_service(live) as service:
        live.model.script = [{"text": TEXT, "delay": 0.02, "calls": [["gtk_apply", {"name": "Nord"}]]}, {"text": "So."}]
        older = Stream(older_command(live, "ask", "--json", "--stream", "Hello"))
        older.until("delta")
        newer = Stream(live.start("events", older.run_id, "--json", "--stream"))
        request = newer.until("approval")["request"]
        live.must("approve", older.run_id, "approve", "--request", request)

        assert older.end()["data"]["text"] == newer.end()["data"]["text"] == f"{TEXT}\n\nSo."
        assert "Nord" in (live.home.path / ".config/gtk-3.0/settings.ini").read_text()
        assert (service.poll(), len(live.model.requests)) == (None, 2)

        assert live.ask([{"text": "New."}], "-c").data["text"] == "New."
        assert service.wait(30) == 0
        assert TEXT in json.dumps(live.model.requests[-1])


def test_a_command_from_before_the_upgrade_is_told_to_start_again(live):
    live.ask([{"text": "Awake."}])
    ran = finish(older_command(live, "ask", "--json", "Hello"))
    assert (ran.json["code"], "Start it again" in ran.json["message"]) == ("service.outdated", True)
    assert live.ask([{"text": "Still here."}]).data["text"] == "Still here."


def test_disable_ends_an_older_service_and_its_run(live):
    with older_service(live) as service:
        live.model.script = [{"text": TEXT * 50, "delay": 0.05}]
        older = Stream(older_command(live, "ask", "--json", "--stream", "Hello"))
        older.until("delta")

        live.must("disable", "--yes")

        assert (older.end()["ok"], service.wait(30), live.home.processes()) == (False, 0, [])
        assert live.run("events", older.run_id, "--json").json["code"] == "run.cancelled"


def test_setup_restarts_a_service_that_started_before_the_files_were_installed(live):
    live.ask([{"text": "Awake."}])
    [service] = live.services()
    live.must("setup", "--yes")
    assert live.services() == [service]
    os.utime(live.state / "assistant-service.pid", (0, 0))
    assert "Restart the service" in live.must("setup", "--yes").out
    assert (len(live.services()), service in live.services()) == (1, False)
    assert live.ask([{"text": "Again."}]).data["text"] == "Again."
