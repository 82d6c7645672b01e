"""Whatever text a reader is given, it answers or refuses in our own words, harmlessly and in linear time."""

import signal
import time
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant_service.core.errors import AssistantError
from support.fuzzing import AWKWARD, assert_harmless, budget, texts, unhurried
from support.text_readers import READERS

pytestmark = unhurried
LONG = 32_000


def answer(name, text, home):
    try:
        return READERS[name].read(text, home)
    except AssistantError as refusal:
        return str(refusal)


@contextmanager
def at_most(seconds):
    """Of processor time, which the machine's load leaves alone. It also interrupts a regular expression."""
    earlier = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail(f"still at work after {seconds} s"))
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def assert_linear(name, before, unit, after, home):
    def cost(size):
        start = time.process_time()
        with at_most(20):
            answer(name, before + unit * (size // len(unit)) + after, home)
        return time.process_time() - start

    # Eight times the text costs a quadratic reader 64 times as much. A fixed window can look so too, but not twice.
    if (long := cost(LONG)) > 0.1 and long > 24 * cost(LONG // 8):
        assert cost(LONG * 4) < 9 * long


@pytest.mark.parametrize("name", READERS)
def test_the_sample_is_one_that_the_reader_accepts(name, home):
    assert_harmless(READERS[name].read(READERS[name].sample, home))


@pytest.mark.parametrize("name", READERS)
@budget(40)
@given(data=st.data())
def test_any_text_is_read_or_refused_and_nothing_harmful_comes_out(name, home, data):
    assert_harmless(answer(name, data.draw(texts(READERS[name].words, READERS[name].sample)), home))


@pytest.mark.parametrize(
    ("name", "before", "unit", "after"),
    [
        ("shell_commands", "", ")", ""),
        ("shell_commands", "sh -c '", "$)", "'"),
        ("policy", "", "a.", "a = 1"),
        ("policy", "[", '"a".', "a]"),
        ("gtk_settings", "gtk-theme-name=a", " ", "b"),
        ("pacman_output", "a 1 -> 2\nName", " ", "a"),
        ("apt_output", "2024-01-02 03:04:05 upgrade ", "a", ""),
        ("dnf_output", "a.b ", "1", ""),
    ],
)
def test_what_once_took_quadratic_time_does_not(name, before, unit, after, home):
    size = LONG if name == "shell_commands" else 4 * LONG  # a longer script is not parsed at all
    with at_most(1):
        answer(name, before + unit * (size // len(unit)) + after, home)


@pytest.mark.parametrize(
    "markdown",
    ["&#x202e;a &#13;b &rlm;", "<http://e.org/%01a%06>", "![&#x202e;](a)", "|&#x202e;|\n|-|", "```&#x202e;\na"],
)
@pytest.mark.parametrize("name", ["window_markdown", "terminal_markdown"])
def test_no_spelling_brings_back_a_control_character_or_forges_a_signal(name, markdown, home):
    assert_harmless(shown := answer(name, markdown, home))
    assert "<span" not in str(shown)


@pytest.mark.parametrize("name", READERS)
@budget(2)
@given(data=st.data())
def test_no_repeated_words_make_a_reader_slow(name, home, data):
    sample, words = READERS[name].sample, st.sampled_from(READERS[name].words) | st.sampled_from(AWKWARD)
    at = data.draw(st.integers(0, len(sample)))
    before, unit = (data.draw(st.lists(words, min_size=least, max_size=2).map("".join)) for least in (0, 1))
    assert_linear(name, sample[:at] + before, unit, data.draw(st.sampled_from([sample[at:], "", "!"])), home)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("settings", "\n", "it is empty"),
        ("policy", '[[rule]]\ntool = "terminal."\naction = "deny"', "line 2: tool must be a name"),
        ("policy", f"# {'.' * 80}\n{'a.' * 80}a = 1", "line 2: a key has more than 16 dots"),
    ],
)
def test_a_refusal_names_its_cause(name, text, cause, home):
    assert cause in answer(name, text, home)
