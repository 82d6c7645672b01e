"""The gateway where there is no systemd user manager."""

import json
import signal
import socket
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support.assistant import PROFILE, Assistant, free_port
from support.home import Home, eventually, finish


@contextmanager
def serving(port, pages):
    """Another program on our port. It notes whether the key was sent to it."""
    keys = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            keys.extend(self.headers.get_all("Authorization", []))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(pages.get(self.path, "<html>")).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield keys
        finally:
            server.shutdown()


def test_start_says_to_use_gateway_run_which_then_serves_until_it_is_stopped(assistant):
    assert assistant.run("health", "--json").data["state"] == "disabled"
    assistant.set_up()
    for command in (["gateway", "start", "--yes"], ["ask", "Hello"]):
        ran = assistant.run(*command)
        assert (ran.status, "gateway run" in ran.err) == (1, True)

    assistant.run_gateway()

    status = assistant.must("gateway", "--json")
    assert status.json["command"] == "assistant gateway"
    assert (status.data["state"], status.data["unitState"]) == ("running-compatible", "no-systemd")
    assert assistant.must("health", "--json").data["hermesVersion"] == "0.19.0"
    assert assistant.must("ask", "Hello").out == "Hello from the model.\n"
    assert assistant.must("doctor", "--json").data["failed"] == ""
    assert "already running" in assistant.must("gateway", "start", "--yes").out
    assert assistant.run("gateway", "run", "--json").json["code"] == "gateway.already-running"
    assert len(assistant.gateways()) == 1
    assert "api_server" in assistant.must("gateway", "logs").out

    assistant.must("config", "set", "service.idleSeconds", "1", "--yes")
    eventually(lambda: not assistant.services())
    assistant.must("gateway", "stop", "--yes")
    assert finish(assistant.foreground).status == 0
    assert assistant.home.processes() == []


def test_ending_gateway_run_ends_hermes(assistant):
    assistant.set_up().run_gateway().foreground.send_signal(signal.SIGTERM)
    assert finish(assistant.foreground).status == 130
    assert assistant.home.processes() == []


def test_a_taken_port_offers_another_and_never_gets_the_key(assistant):
    assistant.set_up("--on-demand")
    with serving(assistant.port, {}) as keys:
        for command in ("gateway start --yes", "gateway run", "ask Hello", "health"):
            ran = assistant.run(*command.split(), "--json")
            assert (ran.json["code"], "--port" in ran.result.get("fix", ran.out)) == ("gateway.port-taken", True)
        assert assistant.run("gateway", "stop", "--yes", "--json").json["code"] == "gateway.foreign"
    assert keys == []
    assert assistant.gateways() == []


def test_a_listener_that_never_answers_is_no_hang(assistant):
    assistant.set_up()
    with socket.create_server(("127.0.0.1", assistant.port)):
        assert assistant.run("gateway", "run", "--json").json["code"] == "gateway.port-taken"


def test_negotiation_names_exactly_what_is_missing(assistant):
    assistant.set_up()
    features = {"run_submission": True, "run_events_sse": True, "run_stop": False, "run_approval_response": True}
    hermes = {"platform": "hermes-agent", "version": "0.19.0", "features": {**features, "approval_events": True}}
    with serving(assistant.port, {"/health": hermes, "/v1/capabilities": hermes}):
        ran = assistant.run("status", "--json")
    assert (ran.status, ran.data["protocol"], ran.data["missing"]) == (1, "incompatible", "run_stop,session_resources")


def test_somebody_elses_hermes_is_reported_and_never_touched(assistant, live):
    live.must("gateway", "start", "--yes")
    theirs = live.gateways()
    assistant.port = live.port
    assistant.set_up("--on-demand")

    started = assistant.run("gateway", "start", "--yes", "--json")
    assert (started.json["code"], started.data["state"]) == ("gateway.wrong-key", "running-incompatible")
    assert assistant.run("gateway", "stop", "--yes").status == 1
    assistant.must("disable", "--yes")

    assert live.gateways() == theirs


def test_a_stale_record_does_not_make_another_process_ours(assistant):
    assistant.set_up()
    bystander = assistant.home.start("100", program="sleep")
    record = {"pid": bystander.pid, "birth": "an earlier boot/1", "note": "detached"}
    for name in ("gateway", "service"):
        assistant.home.write(f".local/state/hornero/assistant-{name}.pid", json.dumps(record))
    assistant.must("disable", "--yes")
    assert bystander.poll() is None
    bystander.kill()
    finish(bystander)


@pytest.mark.parametrize("body", ["exec sleep 100", "echo 'It broke.'; exit 1"])
def test_a_gateway_that_never_listens_is_given_up_on_and_not_left_behind(tmp_path, body):
    with closing(Assistant(Home(tmp_path / "home"))) as assistant:
        (assistant.home.bin / "hermes").unlink()
        assistant.home.program("hermes", f'[ "$1" = --version ] && echo 0.19.0 && exit; {body}')
        assistant.set_up("--on-demand").configure({"gateway.startSeconds": 1})
        ran = assistant.run("gateway", "start", "--yes", "--json")
        assert (ran.json["code"], ran.result["fix"]) == ("gateway.not-started", "horneroctl assistant gateway logs")
        assert assistant.home.processes() == assistant.services()


def test_after_the_port_changes_a_gateway_in_the_foreground_is_named_and_a_detached_one_moves(assistant):
    assistant.set_up("--on-demand").run_gateway().must("setup", "--port", free_port(), "--yes")
    assert assistant.ask([]).json["code"] == "gateway.moved"
    assert assistant.foreground.poll() is None
    assistant.must("gateway", "stop", "--yes")
    assistant.must("gateway", "start", "--yes")
    assistant.configure({"endpoint": f"http://127.0.0.1:{free_port()}"})
    assert (assistant.ask([{"text": "Moved."}]).data["text"], len(assistant.gateways())) == ("Moved.", 1)


def test_an_interrupted_start_on_demand_still_ends_when_idle(assistant):
    assistant.set_up("--on-demand").configure({"gateway.idleSeconds": 2})
    starting = assistant.start("gateway", "start", "--yes")
    eventually((assistant.state / "assistant-gateway.pid").exists)
    starting.send_signal(signal.SIGINT)
    assert finish(starting).status == 130
    eventually(lambda: not assistant.home.processes())


def test_disable_says_so_when_it_has_lost_track_of_a_gateway(assistant):
    assistant.set_up("--on-demand").must("gateway", "start", "--yes")
    for record in assistant.state.glob("*.pid"):
        record.unlink()
    assert "was left alone" in assistant.must("disable", "--yes").out
    assert assistant.services() == []


def test_with_a_broken_plugin_no_question_is_sent_and_setup_mends_it(assistant):
    assistant.set_up("--on-demand")
    assistant.home.write(f"{PROFILE}/plugins/hornero/__init__.py", "raise RuntimeError('broken')\n")
    assert assistant.ask([{"calls": [["system_memory", {}]]}]).json["code"] == "gateway.no-plugin"
    assert assistant.model.requests == []

    assert "Restart the gateway" in assistant.must("setup", "--yes").out

    assert assistant.ask([{"text": "Mended."}]).data["text"] == "Mended."


def test_a_plugin_older_than_the_catalogue_means_a_restart(assistant):
    assistant.set_up("--on-demand")
    manifest = json.loads((assistant.profile / "plugins/hornero/catalogue.json").read_text())
    manifest["tools"] = [tool for tool in manifest["tools"] if tool["name"] != "system_disk"]
    assistant.home.write(f"{PROFILE}/plugins/hornero/catalogue.json", json.dumps(manifest))
    ran = assistant.ask([])
    assert (ran.json["code"], "system_disk" in ran.json["message"]) == ("gateway.stale-plugin", True)
