"""What the fuzz tests share. HORNERO_FUZZ=100 gives them a hundred times the examples, and a fresh seed."""

import os
import re
from dataclasses import fields, is_dataclass

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

# Read now, since each test starts by cleaning the environment.
SCALE = int(os.environ.get("HORNERO_FUZZ") or 1)
unhurried = pytest.mark.timeout(240 * SCALE)

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
AWKWARD = [
    *(" ", "\n", "\t", "\r", "\r\n", "\0", "\x0b", "\x1c", "\x85", "\u2028", "\x1b[2J", "\x1b]0;", "\x9b", "\u202e"),
    *("\ufeff", "\udcff", "é", "字", "İ", "²", "٣", "\u0301", "a", "0", "-1", "1e999", "9" * 30, "9" * 5000),
    *"\"'\\.:=-",
]


def budget(examples):
    return settings(
        max_examples=examples * SCALE,
        derandomize=SCALE == 1,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def texts(words, sample=""):
    """Runs of a format's own words and of awkward ones, alone or in place of parts of a good sample."""
    word = st.sampled_from(words or AWKWARD) | st.sampled_from(AWKWARD)
    parts = re.findall(r"\w+|\W", sample)

    def spliced(edits):
        edited = list(parts)
        for at, dropped, added in edits:
            edited[at : at + dropped] = added
        return "".join(edited)

    edit = st.tuples(st.integers(0, len(parts)), st.sampled_from([0, 1, 1, 2, 5, 999]), st.lists(word, max_size=3))
    loose = st.lists(word, max_size=40).map("".join)
    return st.one_of(*[st.lists(edit, min_size=1, max_size=3).map(spliced)] * 3, loose) if sample else loose


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


ODD_VALUES = st.recursive(
    st.sampled_from([None, True, False, 0, -1, 2**63, 10**30, 1.5, float("inf"), float("nan"), "", "\ud800", *AWKWARD]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(AWKWARD), inner, max_size=3),
    max_leaves=4,
)


@st.composite
def damaged(draw, document):
    """A JSON value with a part dropped or replaced, at any depth."""
    if not (isinstance(document, dict | list) and document):
        return draw(ODD_VALUES)
    copy = document.copy()
    key = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    how = draw(st.integers(0, 4))
    if how == 0:
        del copy[key]
    else:
        copy[key] = draw(ODD_VALUES if how == 1 else damaged(copy[key]))
    return copy


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif is_dataclass(value):
        yield from strings_in([getattr(value, each.name) for each in fields(value)])
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from strings_in(each)


def assert_harmless(value):
    assert [text[:200] for text in strings_in(value) if CONTROL.search(text)] == []
