"""Moments that a random campaign seldom hits, each brought about on purpose."""

import signal
import time

import pytest

from support.home import eventually, finish

TEXT = " ".join(f"word{number}" for number in range(40))
APPLYING = [{"calls": [["gtk_apply", {"name": "Nord"}]]}, {"text": "Done."}]


@pytest.fixture
def desk(live):
    live.home.write(".themes/Nord/gtk-3.0/gtk.css", "")
    live.configure({"capabilities.change-appearance": True})
    return live


def abandon(assistant, stream):
    """Nobody is left who would start another service."""
    stream.process.kill()
    finish(stream.process)
    assistant.kill(assistant.services())


def test_a_card_that_expired_while_no_service_ran_is_denied_by_the_next(desk):
    desk.configure({"approvals.expirySeconds": 2})
    stream = desk.begin(APPLYING)
    stream.until("approval")
    abandon(desk, stream)
    time.sleep(2)
    assert desk.must("events", stream.run_id, "--json", "--stream").data["text"] == "Done."
    assert not (desk.home.path / ".config/gtk-3.0/settings.ini").exists()


def test_a_question_replaces_a_gateway_that_is_on_its_way_out(live):
    stream = live.begin([{"text": TEXT, "delay": 0.05}])
    stream.until("delta")
    [leaving] = live.gateways()
    leaving.send_signal(signal.SIGTERM)  # it closes its port, and stays until the model has finished
    eventually(lambda: all(each.status != "LISTEN" for each in leaving.net_connections()))
    assert live.ask([{"text": "Back."}]).data["text"] == "Back."
    stream.end()


def test_the_next_client_completes_an_abandoned_run_and_then_no_process_is_left(live):
    stream = live.begin([{"text": TEXT, "delay": 0.05}])
    stream.until("delta")
    abandon(live, stream)
    live.configure({"gateway.idleSeconds": 1})
    assert live.must("events", stream.run_id, "--json").data["text"] == TEXT
    eventually(lambda: not live.home.processes(), 60)
