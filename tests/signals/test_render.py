import json

RENDER = ("assistant", "signals", "render")


def test_render_needs_no_setup_and_applies_the_markup_alone(home):
    text = "[signal:go;check=a]x[/signal] [signal:go;check=b]y[/signal] `rm -rf /`"
    ran = home.run(*RENDER, "--passed", "a", "--json", input=text)
    assert ran.data == {"text": "x (go) y `rm -rf /`", "surface": "plain"}
    assert [(span["start"], span["end"], span["tool"]) for span in ran.result["spans"]] == [(0, 1, "a")]


def test_render_passes_untagged_text_through_and_survives_bad_bytes(home):
    assert home.run(*RENDER, input=b"a[signal]\r\n\xff b").out == "a[signal]\r\n\ufffd b"


def test_the_terminal_surface_has_our_colours_and_none_of_the_reply_s_escapes(home):
    home.write(".config/hornero/assistant.json", json.dumps({"signals": {"theme": "day"}}))
    text = "\x1b]0;title\x07[signal:caution]a[/signal]"
    ran = home.run(*RENDER, "--surface", "terminal", "--json", input=text, env={"TERM": "xterm-256color"})
    assert ran.data["text"] == "\x1b[38;5;130m\x1b[4ma\x1b[24m\x1b[39m (caution)"


def test_render_refuses_more_than_a_reply_can_hold(home):
    ran = home.run(*RENDER, "--json", input=b"a" * (8 * 1024 * 1024 + 1))
    assert (ran.status, ran.json["code"]) == (1, "signals.too_large")
