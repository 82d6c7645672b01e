"""Each way that the model or Hermes's configuration can be wrong ends in a sentence and a command."""

import pytest

from support.assistant import PROFILE

OVERLAY = ".config/hornero/hermes-overlay/config.yaml"


def assert_failed(ran, code, *words):
    assert (ran.status, ran.json["ok"], ran.json["code"]) == (1, False, code), ran.text
    for word in ("\nRun: ", *words):
        assert word in ran.json["message"]


@pytest.mark.parametrize(
    ("script", "code", "word"),
    [
        ([{"status": 401}], "provider.unauthorized", "401"),
        ([{"status": 500}], "provider.failed", "500"),
        ([{"text": ""}] * 9, "provider.empty-reply", "empty"),
        ([{"calls": [["terminal", {}]]}] * 9, "provider.invalid-call", "terminal"),
    ],
)
def test_a_provider_that_gives_no_answer_is_a_failure(live, script, code, word):
    ran = live.ask(script)
    assert_failed(ran, code, word)
    assert ran.data["text"] == ""


def test_a_silent_provider_is_given_up_on(live):
    live.ask([{"text": "Awake."}])
    live.configure({"ask.silenceSeconds": 2})
    assert_failed(live.ask([{"wait": 100, "text": "Late."}]), "provider.silent", "ask.silenceSeconds")


def test_a_slow_reply_that_keeps_coming_is_not_silence(live):
    live.ask([{"text": "Awake."}])
    live.configure({"ask.silenceSeconds": 4})
    assert live.ask([{"text": "abcdefghijkl", "chunk": 1, "delay": 0.5}]).data["text"] == "abcdefghijkl"


def test_a_model_with_little_context_is_explained(live):
    config = live.profile / "config.yaml"
    config.write_text(config.read_text().replace("128000", "8192"))
    assert_failed(live.ask([{"text": "Hi."}]), "provider.small-context", "64K", "OLLAMA_CONTEXT_LENGTH")
    assert "model" in live.run("doctor", "--json").data["failed"]


def test_no_provider_points_to_the_picker_and_the_quick_lane(live):
    live.ask([{"text": "Awake."}])
    (live.profile / "config.yaml").unlink()
    assert_failed(live.ask([]), "provider.missing", "model setup", "--quick")


@pytest.mark.parametrize(
    "config",
    [
        "model: {default: m, provider: copilot-acp}",
        "model: {default: m, provider: openai-codex, openai_runtime: codex_app_server}",
        "model: {default: m}\nfallback_providers: [{provider: GitHub-Copilot-ACP, model: m}]",
    ],
)
def test_a_provider_that_acts_outside_the_toolset_is_refused(live, config):
    live.ask([{"text": "Awake."}])
    live.home.write(f"{PROFILE}/config.yaml", config)
    assert_failed(live.ask([]), "provider.unsafe")
    assert live.run("health", "--json").data["state"] == "running-incompatible"


def test_a_toolset_enabled_between_two_questions_is_noticed_and_named(live):
    assert live.ask([{"text": "Fine."}]).status == 0
    with live.editing(OVERLAY) as overlay:
        overlay.write_text(overlay.read_text().replace("- no_mcp", "- no_mcp\n  - terminal", 1))
        live.model.requests.clear()
        assert_failed(live.ask([]), "gateway.extra-toolsets", "terminal", "setup --yes")
        assert live.run("status", "--json").data["protocol"] == "incompatible"
        assert live.model.requests == []
    assert live.ask([{"text": "Fine."}]).status == 0


def test_the_profile_cannot_enable_a_toolset_that_the_overlay_rules_out(live):
    with (live.profile / "config.yaml").open("a") as config:
        config.write("platform_toolsets: {api_server: [terminal]}\n")
    assert live.ask([{"text": "Fine."}]).status == 0
    assert "terminal" not in live.model.offered_tools()


def test_a_key_that_the_gateway_does_not_know_is_reported_without_showing_it(live):
    live.ask([{"text": "Awake."}])
    with live.editing(".config/hornero/assistant.key") as key:
        key.write_text("f" * 64)
        ran = live.ask([])
    assert_failed(ran, "gateway.wrong-key")
    assert "f" * 64 not in ran.text


def test_a_key_file_that_others_can_read_stops_every_question(live):
    with live.editing(".config/hornero/assistant.key") as key:
        key.chmod(0o644)
        assert_failed(live.ask([]), "key.exposed", "chmod 600")
        assert_failed(live.run("health", "--json"), "key.exposed")
        assert live.run("health", "--json").data["keyFileMode"] == "0644"


@pytest.mark.parametrize(
    "endpoint",
    ["http://example.invalid:8642", "https://127.0.0.1:1", "http://127.0.0.1@example.invalid", "http://127.0.0.1:1/x"],
)
def test_an_endpoint_that_is_not_loopback_is_never_used(live, endpoint):
    live.configure({"endpoint": endpoint})
    assert_failed(live.ask([]), "endpoint.not-loopback", "--port")
    assert live.run("status", "--json").data["endpointRejected"] == endpoint
