import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from assistant_service.core.text import StreamCleaner, clean, reveal

PIECES = st.lists(st.text("\x1b[]0;m\\\x07\x9b\x9c\x9dP \n\ra\u202e", max_size=5), max_size=12)


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(PIECES)
def test_cleaning_does_not_depend_on_where_the_text_was_cut(pieces):
    cleaner = StreamCleaner()
    streamed = "".join(map(cleaner.feed, pieces)) + cleaner.finish()
    assert streamed == clean("".join(pieces))
    assert all(each == "\n" or unicodedata.category(each)[0] != "C" for each in streamed)


def test_ordinary_text_is_untouched():
    text = "añ\tb\n日本語 👩‍💻 [31m עברית"
    assert clean(text) == text


def test_an_escape_that_never_ends_does_not_swallow_the_reply():
    cleaner = StreamCleaner()
    assert cleaner.feed("\x1b]" + "a" * 3000) == "a" * 3000


def test_hidden_characters_are_spelled_out_for_an_approval():
    assert reveal("safe\u202etxt\x1b[2K\u200b") == "safe<U+202E>txt<U+001B>[2K<U+200B>"
