import pytest

from assistant_service.core.settings import Settings
from assistant_service.signals.desktop import as_desktop
from assistant_service.signals.markup import resolve_markup
from assistant_service.signals.rules import Rules
from assistant_service.signals.surfaces import as_markdown, as_rich_text
from horneroctl.terminal.signal_style import as_terminal, signal_style

TRUE_COLOUR = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
STOP = "[signal:stop]a[/signal]"


def chosen(**values):
    return Settings({f"signals.{key}": value for key, value in values.items()})


def resolved(text):
    return resolve_markup(text, Rules())


@pytest.mark.parametrize(
    ("environment", "settings", "expected"),
    [
        (TRUE_COLOUR, {}, "\x1b[38;2;255;69;58m\x1b[1;4ma\x1b[22;24m\x1b[39m (stop)"),
        (TRUE_COLOUR, {"theme": "day", "palette": "cvd"}, "\x1b[38;2;202;22;58m\x1b[1;4ma\x1b[22;24m\x1b[39m (stop)"),
        ({"TERM": "xterm-256color"}, {}, "\x1b[38;5;203m\x1b[1;4ma\x1b[22;24m\x1b[39m (stop)"),
        ({"TERM": "linux"}, {"words": "plain_only"}, "\x1b[91m\x1b[1;4ma\x1b[22;24m\x1b[39m"),
        (TRUE_COLOUR | {"NO_COLOR": "1"}, {"words": "plain_only"}, "\x1b[1;4ma\x1b[22;24m (stop)"),
        (TRUE_COLOUR, {"palette": "none", "words": "plain_only"}, "\x1b[1;4ma\x1b[22;24m (stop)"),
        ({"TERM": "dumb"}, {"words": "plain_only"}, "a (stop)"),
    ],
)
def test_a_terminal_gets_what_it_can_show_and_the_word_wherever_colour_is_missing(environment, settings, expected):
    assert as_terminal(resolved(STOP).pieces, chosen(**settings), environment) == expected


def test_each_level_turns_off_only_what_it_turned_on():
    offs = [signal_style(level, chosen(), TRUE_COLOUR).paint[1] for level in ("caution", "go", "whisper", "intent")]
    assert offs == ["\x1b[24m\x1b[39m", "\x1b[23m\x1b[39m", "\x1b[39m", "\x1b[22m\x1b[39m"]


def test_a_span_in_code_keeps_its_word_and_gets_no_style():
    reply, settings = resolved(f"`{STOP}`"), chosen(words="plain_only")
    assert as_terminal(reply.pieces, settings, TRUE_COLOUR) == "`a (stop)`"
    assert as_markdown(reply.pieces) == as_desktop(reply, settings) == "`a (stop)`"


def test_markdown_is_bold_for_all_but_a_whisper():
    text = f"{STOP} [signal:intent]b[/signal] [whisper:assumption]c[/whisper]"
    assert as_markdown(resolved(text).pieces) == "**a** (stop) **b** c (second look)"


def test_rich_text_escapes_the_whole_reply():
    assert as_rich_text(resolved("<img src=x>\n[signal:caution]a&<b>[/signal]").pieces, chosen()) == (
        '<span style="white-space:pre-wrap">&lt;img src=x&gt;<br>'
        '<span style="color:#FFCC00;text-decoration:underline">a&amp;&lt;b&gt;</span> (caution)</span>'
    )


def test_desktop_draws_the_phrase_in_katex_and_the_word_outside_it():
    assert as_desktop(resolved("[signal:caution]é $49, 5% a_b[/signal] or $3"), chosen()) == (
        r"$\color{#FFCC00}{\underline{\textsf{é \textdollar{}49, 5\% a\_b}}}$ (caution) or $3"
    )


@pytest.mark.parametrize(
    "phrase", ["`a`", "a *b*", "_a_", "a!", "a|b", "[a]", "--a", "a''", "λ", "磁", "a@b.org", "a≤", "¥5"]
)
def test_desktop_falls_back_to_bold_for_a_phrase_that_katex_would_misread(phrase):
    assert as_desktop(resolved(f"x [signal:stop]{phrase}[/signal]"), chosen()) == f"x **{phrase}** (stop)"


@pytest.mark.parametrize("before", ["5", "\\", "https://x.org/", "www.", "`\n\n", "<div>\n\n", "> - <!-- c\n\n"])
def test_desktop_falls_back_to_bold_after_text_that_would_break_the_math(before):
    assert as_desktop(resolved(before + STOP), chosen()) == before + "**a** (stop)"


@pytest.mark.parametrize("rest", ["$x$", "$TOKEN", "$$", "\\(", "\\[", "[/math]", "$\u0665", "$49 磁"])
def test_desktop_is_plain_in_a_reply_with_math_or_a_stray_dollar(rest):
    assert as_desktop(resolved(f"{STOP} {rest}"), chosen()) == f"a (stop) {rest}"
