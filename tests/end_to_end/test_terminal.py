"""What a person sees and types, in tmux."""

from contextlib import closing

import pytest

from support.home import eventually
from support.terminal import Terminal

REPLY = "## Memory\n\n**Firefox** holds [signal:caution]most of it[/signal]. " + "More words follow here. " * 8 + "End."


@pytest.fixture
def terminal(live):
    with closing(Terminal(live.home, columns=60)) as opened:
        yield opened


def test_a_reply_is_drawn_and_wrapped_below_one_line_for_each_tool(live, terminal):
    live.model.script = [{"calls": [["system_memory", {}]]}, {"text": REPLY, "wait": 1}]
    terminal.command("horneroctl assistant ask Hello")
    terminal.await_text("[exit 0]")

    screen = terminal.screen()
    assert "Firefox holds most of it (caution)." in screen
    assert screen.count("system_memory") == 1
    assert not any(mark in screen for mark in ("**", "##", "[signal", "thinking"))
    assert "\x1b[4m" in terminal.screen("-e")


@pytest.mark.parametrize("env", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_without_colour_the_word_still_says_it(live, env):
    live.model.script = [{"text": REPLY}]
    with closing(Terminal(live.home, env=env)) as terminal:
        terminal.command("horneroctl assistant ask Hello")
        assert "most of it (caution)" in terminal.await_text("[exit 0]")
        drawn = terminal.screen("-e")
    assert not any(colour in drawn for colour in ("[38;", "[93m", "[36m", "[33m"))


def test_a_spinner_counts_the_seconds_of_a_slow_tool_and_ctrl_c_ends_it(live, terminal):
    slow = live.home.program("slow-checkupdates", "exec sleep 300")
    live.model.script = [{"calls": [["package_updates", {}]]}]
    terminal.type(f"trap : INT; export HORNERO_CHECKUPDATES_BIN={slow}")
    terminal.command("horneroctl assistant ask Hello")
    terminal.await_text("package_updates (can take about 30 s) ")
    terminal.press("C-c")
    assert "Stopped." in terminal.await_text("[exit 130]")


def test_chat_keeps_the_conversation_recalls_lines_and_survives_ctrl_c(live, terminal):
    terminal.command("horneroctl assistant chat")
    terminal.await_text("Ctrl-D")
    terminal.type("First words")
    terminal.await_text("Hello from the model.")
    terminal.await_text("\n>", times=2)
    live.model.script = [{"text": "endless " * 2000, "delay": 0.05}]
    terminal.press("Up", "Enter")
    terminal.await_text("endless")
    terminal.press("C-c")
    terminal.await_text("Stopped.")
    terminal.type("/exit")
    terminal.await_text("[exit 0]")
    asked = [message["content"] for message in live.model.requests[-1]["messages"][1:]]
    assert asked == ["First words", "Hello from the model.", "First words"]


@pytest.mark.parametrize("word", ["exit", "quit", "/quit"])
def test_a_word_for_leaving_ends_chat_and_is_no_question(live, word):
    ran = live.must("chat", input=f"How do I exit vim?\n{word}\nToo late\n")
    assert (ran.out, len(live.model.requests)) == ("Hello from the model.\n", 1)


def test_setup_shows_its_plan_offers_on_demand_and_takes_no_for_an_answer(assistant):
    with closing(Terminal(assistant.home)) as terminal:
        terminal.command("yes | horneroctl assistant setup")
        terminal.await_text("idleness stop it? [y/N]")
        terminal.type("y")
        assert "gateway.onDemand" in terminal.await_text("Go ahead? [y/N]")
        terminal.press("Enter")
        terminal.await_text("[exit 1]")
    assert not (assistant.home.path / ".config").exists()


def test_a_question_offers_to_start_a_stopped_gateway(assistant):
    assistant.set_up()
    with closing(Terminal(assistant.home)) as terminal:
        terminal.command("horneroctl assistant ask Hello")
        terminal.await_text("Start it? [y/N]")
        terminal.type("y")
        assert "Hello from the model." in terminal.await_text("[exit 0]")


def test_a_background_job_is_never_prompted(assistant):
    with closing(Terminal(assistant.home)) as terminal:
        terminal.command("horneroctl assistant setup & wait $!")
        assert "--yes" in terminal.await_text("[exit 1]")


def test_model_setup_opens_the_picker_of_hermes_on_our_profile(assistant):
    assistant.set_up(model=False)
    with closing(Terminal(assistant.home)) as terminal:
        terminal.type("horneroctl assistant model setup")
        terminal.await_text("Select provider")
        [picker] = [each for each in assistant.home.processes() if each.cmdline()[-1:] == ["model"]]
        assert picker.environ()["HERMES_HOME"] == str(assistant.profile)


def test_chat_wakes_an_on_demand_gateway_while_the_person_types(assistant):
    assistant.set_up("--on-demand")
    assert (assistant.run("chat", input="").status, assistant.home.processes()) == (0, [])
    with closing(Terminal(assistant.home)) as terminal:
        terminal.command("horneroctl assistant chat")
        eventually(assistant.gateways)
        assert assistant.model.requests == []
        terminal.type("Hello")
        terminal.await_text("Hello from the model.")
    assert (len(assistant.gateways()), len(assistant.model.requests)) == (1, 1)
