import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcwidth import wcswidth

from horneroctl.terminal.markdown import MarkdownStream

ESCAPE = re.compile(r"\x1b\[([0-9;]*)m")
OFF = {22: {1, 2}, 23: {3}, 24: {4}, 29: {9}, 39: set(range(30, 38))}
ALARM = ("\x1b[1;31m", "\x1b[22;39m")


def render(*pieces, width=40, styled=True, colour=True):
    stream = MarkdownStream(lambda: width, styled, colour)
    fed = [stream.feed(piece) if isinstance(piece, str) else stream.feed(*piece) for piece in pieces]
    return "".join(fed) + stream.finish()


def lines(text, **options):
    return ESCAPE.sub("", render(text, **options)).splitlines()


def looks(output):
    """Each visible character with the attributes that a terminal would give it."""
    active, seen = set(), []
    for number, part in enumerate(ESCAPE.split(output)):
        if number % 2 == 0:
            seen += [(character, frozenset(active)) for character in part]
            continue
        for code in map(int, part.split(";")):
            active = active - OFF[code] if code in OFF else active | {code}
    return seen


def look_of(word, output):
    seen = looks(output)
    start = "".join(character for character, _ in seen).index(word)
    (look,) = {look for _, look in seen[start : start + len(word)]}
    return look


@pytest.mark.parametrize(
    "text",
    [
        "snake_case and _private or a_b_c",
        "2 * 3 * 4 and 2*3*4 and 2**8 or x**2",
        "delete *.log and *.tmp in /var/*/cache/* or /tmp/*",
        "<tag> and <b>x</b> & co &copy=1 &#27;",
        "an **unclosed marker and a ` tick",
        "pass *args and **kwargs to __init__",
        "items[0](x) and [ ] or [1] and wow!",
        r"C:\Users\me and ~/.config or ~5 ~~",
        "#hashtag",
        ">= 5 is fine",
        "| not a table",
        "1984. A year",
        "ls | wc counts them",
    ],
)
def test_what_only_resembles_markup_stays_as_written(text):
    assert lines(text, width=80) == [text]


def test_emphasis_and_code_lose_their_markers_and_gain_a_look():
    output = render("**bold *both*** *slant* _too_ ~~gone~~ `a*b` \\*x\\* 这是**重要**的 **`*.log`**", width=80)
    assert ESCAPE.sub("", output) == "bold both slant too gone a*b *x* 这是重要的 *.log\n"
    wanted = {"bold": {1}, "both": {1, 3}, "slant": {3}, "too": {3}, "gone": {9}, "a*b": {36}, "重要": {1}}
    assert {word: look_of(word, output) for word in wanted} == wanted


def test_a_bold_sentence_longer_than_the_look_ahead_is_still_bold():
    output = render("**Start " + "word " * 60 + "end** after")
    assert "*" not in output
    assert (look_of("end", output), look_of("after", output)) == ({1}, set())


def test_emphasis_closes_on_a_later_line_of_its_paragraph():
    output = render("- uses **11 GiB of\n  16 GiB**, *or\n  so* now")
    assert ESCAPE.sub("", output) == "• uses 11 GiB of\n  16 GiB, or\n  so now\n"
    assert [look_of(word, output) for word in ("11", "16", "so", "now")] == [{1}, {1}, {3}, set()]


@pytest.mark.parametrize("between", ["\n\n", "\n- ", "\n# ", "\n> ", "\n```\n", "\n| "])
def test_emphasis_does_not_reach_into_another_block(between):
    assert render(f"a **b{between}c** d").count("**") == 2


def test_a_heading_loses_its_closing_marks_and_keeps_any_other():
    shown = lines("## Memory ## \n# C#\n## Begin with #\n### Issue #3")
    assert shown[::2] == ["Memory", "C#", "Begin with #", "Issue #3"]


def test_a_table_needs_no_bars_at_its_edges():
    bare = "Process name | MiB\n:--- | --:\nthe browser, with all its tabs | 1200\n`a|b` | 7\nDone."
    barred = "| Process name | MiB |\n|:---|--:|\n| the browser, with all its tabs | 1200 |\n| `a|b` | 7 |\nDone."
    assert render(*bare) == render(barred)


def test_a_sentence_does_not_wait_to_be_told_from_a_table():
    assert MarkdownStream(lambda: 80, False, False).feed("Memory is quite fi") == "Memory is quite"
    assert MarkdownStream(lambda: 80, False, False).feed("Yes, it") == "Yes,"


def test_a_link_shows_its_text_and_its_whole_address():
    url = "https://example.org/wiki/Swap_(computing)?a_b=c_d"
    assert lines(f"See [the *wiki*]({url}).", width=30) == ["See the wiki", f"({url})."]
    assert lines(f"[{url}]({url})") == [url]


def test_an_address_keeps_the_text_colour_since_blue_is_lost_on_black():
    assert look_of("e.org", render("[wiki](https://e.org)")) == {4}


def test_words_appear_while_the_line_is_still_arriving():
    stream = MarkdownStream(lambda: 80, False, False)
    assert stream.feed("- Memory is fi") == "- Memory is"
    assert stream.feed("ne ") == " fine"


@pytest.mark.parametrize("opener", ["**", "*", "`", "[", "_", "[a](", "| ", "```", "```\n", "|a|\n|-|\n"])
def test_nothing_unclosed_holds_the_text_back_for_long(opener):
    stream = MarkdownStream(lambda: 80, True, True)
    shown = stream.feed(opener) + "".join(stream.feed("word ") for _ in range(500))
    assert shown.count("word") >= 499


def test_wrapped_lines_hang_under_their_item_and_quote():
    text = "1. one two three four\n  - five six seven eight\n10. nine\n\n> - ten eleven twelve\n>\n> end"
    assert lines(text, width=18) == [
        *("1. one two three", "   four", "   ◦ five six", "     seven eight", "10. nine", ""),
        *("│ ◦ ten eleven", "│   twelve", "│", "│ end"),
    ]


def test_an_inline_command_moves_to_the_next_line_whole():
    assert lines("Now please run `systemctl --user status`.", width=30) == [
        "Now please run",
        "systemctl --user status.",
    ]


@pytest.mark.parametrize("text", ["内存使用率很高。请关闭「浏览器」。" * 6, "cafe\u0301 " * 30, "👩‍💻 ❤️ 🇦🇷 👍🏽 " * 12])
def test_wide_and_combined_characters_fill_lines_without_overflowing(text):
    shown = lines(text, width=20)
    assert all(15 <= wcswidth(line) <= 20 for line in shown[:-1])
    assert "".join(shown).replace(" ", "") == text.replace(" ", "")
    assert not any(line.startswith(("。", "」", "\u0301", "\u200d", "🏽")) for line in shown)


def test_headings_stand_apart_and_blank_lines_do_not_pile_up():
    assert lines("\n\nintro\n## Title\n\n\n\ntext\n***\n\n", width=10) == ["intro", "", "Title", "", "text", "─" * 10]


def test_code_in_a_list_is_flush_left_unwrapped_and_exact():
    code = ["def f(**kw):", "\treturn '" + "x " * 40 + "'  ", "", "    # - not a list"]
    shown = lines("1. Run:\n   ```python\n" + "".join(f"   {line}\n" for line in code) + "   ```\n2. Done")
    assert shown[2:-2] == code
    assert (shown[0], shown[-1]) == ("1. Run:", "2. Done")


def test_a_longer_fence_holds_a_shorter_one():
    assert lines("````nosuchlanguage\n```\n**x**\n```\n````")[1:-1] == ["```", "**x**", "```"]


@pytest.mark.parametrize(
    ("language", "opening", "closing", "look"),
    [("python", 's = """a', '"""', {32}), ("js", "/* a", "*/", {2}), ("bash", "cat <<END", "END", {32})],
)
def test_a_string_or_comment_keeps_its_colour_over_many_lines(language, opening, closing, look):
    output = render(f"```{language}\n{opening}\n" + "filler\n" * 50 + f"if inside\n{closing}\nwhile outside\n```")
    assert (look_of("if inside", output), look_of("while", output)) == (look, {35})


def test_a_table_is_aligned_as_its_delimiter_row_says():
    text = "| Name | MiB |\n|---|--:|\n| 火狐 | 1200 |\n| `a|b` | 7 | extra |"
    assert lines(text) == ["Name │  MiB │", "─────┼──────┼──────", "火狐 │ 1200 │", "a|b  │    7 │ extra"]


@pytest.mark.parametrize("width", [16, 30, 60])
def test_a_wide_table_fits_the_width_and_keeps_every_word(width):
    text = "| Unit | State | Why |\n|-|-|-|\n| sshd | failed | " + "port taken " * 9 + "|\n| cups | fine | a<br>b |"
    shown = lines(text, width=width)
    assert max(map(wcswidth, shown)) <= width
    assert "".join(shown).count("taken") == 9


def test_a_long_table_is_shown_before_it_ends_under_one_header():
    stream = MarkdownStream(lambda: 40, False, False)
    shown = stream.feed("| Number |\n|-|\n" + "".join(f"| {number} |\n" for number in range(100)))
    assert "\n89\n" in shown
    assert (shown + stream.finish()).split() == ["Number", "------", *map(str, range(100))]


def test_paint_survives_wrapping_and_gives_bold_back():
    output = render("> **keep ", ("disk nearly full", ALARM), " after** `", ("code", ALARM), "`", width=14)
    assert [look_of(word, output) for word in ("disk", "full", "after", "code")] == [{1, 31}, {1, 31}, {1}, {36}]
    assert {look for character, look in looks(output) if character == "│"} == {frozenset({2})}


def test_paint_reaches_table_cells_but_not_code_blocks():
    output = render("|a|\n|-|\n| ", ("bad", ALARM), " |\n```\n", ("code", ALARM), "\n```")
    assert (look_of("bad", output), look_of("code", output)) == ({1, 31}, set())


def test_after_finish_the_stream_starts_a_fresh_document():
    stream = MarkdownStream(lambda: 40, False, False)
    assert stream.feed("```\nopen") + stream.finish() == "```\nopen\n```\n"
    assert stream.finish() == ""
    assert stream.feed("**new**") + stream.finish() == "new\n"


def test_plain_prose_loads_no_slow_library():
    script = (
        "import sys; from horneroctl.terminal.markdown import MarkdownStream as M; m = M(lambda: 20, True, True);"
        "m.feed('# Hi\\n- **café** — `ls` “ok”\\n'); m.finish();"
        "print([name for name in ('pygments', 'wcwidth', 'markdown_it') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


FRAGMENTS = [
    *'*_`~[]()!|\\&<>#-\t"',
    *(" ", " ", "\n", "\n", "\n\n", "**", "***", "~~", "```", "\n```sh\n", "\n- ", "\n  1. ", "\n> ", "\n# ", "    "),
    *("\n|x|y|\n|-|-:|\n|", "](http://e.org/", "&amp;", "<br>", "字", "。", "\u0301", "👩‍💻", "Q", "QQ", "Q Q"),
    *("\nx | y\n--|--\n", " ##", "**Q", "Q**", "\nQ"),
    *("Q " * 59, "Q" * 250, " " * 197, "Q " * 995),
]
DOCUMENTS = st.lists(st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from([None, None, ALARM])), max_size=30)
THOROUGH = settings(derandomize=True, deadline=None, database=None, max_examples=200)


@THOROUGH
@given(DOCUMENTS, st.integers(1, 9), st.integers(1, 70))
def test_the_output_does_not_depend_on_how_the_text_was_cut(document, step, width):
    joined = []
    for text, paint in document:
        joined.append((joined.pop()[0] + text, paint) if joined and joined[-1][1] == paint else (text, paint))
    pieces = [(text[at : at + step], paint) for text, paint in document for at in range(0, len(text), step)]
    assert render(*pieces, width=width) == render(*joined, width=width)


@THOROUGH
@given(DOCUMENTS, st.integers(1, 70), st.booleans(), st.booleans())
def test_no_word_is_lost_and_no_style_outlives_the_reply(document, width, styled, colour):
    output = render(*document, width=width, styled=styled, colour=colour)
    assert output.count("Q") >= sum(text.count("Q") for text, _ in document)
    assert looks(output + ".")[-1] == (".", set())
    assert output == "" or ESCAPE.sub("", output).endswith("\n")
    codes = {int(code) for escape in ESCAPE.findall(output) for code in escape.split(";")}
    assert codes <= ({1, 2, 3, 4, 9, 22, 23, 24, 29, *(range(31, 40) if colour else ())} if styled else set())
    assert "\x1b" not in ESCAPE.sub("", output)
