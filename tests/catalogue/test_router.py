import time
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant_service.catalogue import lexicon
from assistant_service.catalogue.registry import catalogue
from assistant_service.catalogue.router import calls, route
from assistant_service.catalogue.tool import Kind
from assistant_service.catalogue.wording import split_words, terms, words_in

VOCABULARIES = [text for tool in catalogue().values() for text in astuple(tool.vocabulary)]


def names(question):
    return [call.tool.name for call in calls(question)]


def labelled():
    for block in Path(__file__).with_name("wordings.txt").read_text(encoding="utf-8").split("\n\n")[1:]:
        header, *questions = block.splitlines()
        yield from ((question, set(header.strip("[]").split())) for question in questions)


def test_nearly_all_questions_about_the_machine_reach_a_fitting_tool():
    asked = [(question, wanted) for question, wanted in labelled() if wanted]
    missed = [question for question, wanted in asked if wanted.isdisjoint(names(question))]
    assert len(missed) <= 0.02 * len(asked), missed


def test_nearly_all_other_questions_are_declined():
    asked = [question for question, wanted in labelled() if not wanted]
    taken = [question for question in asked if route(question)]
    assert len(taken) <= 0.03 * len(asked), taken


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("why is my system using so much memory?", ["system_memory"]),
        ("WHY IS MY MEMROY FULL", ["system_memory"]),
        ("the wifi is slow", ["system_network"]),
        ("which packages are outdated", ["package_check"]),
        ("how does human memory work", []),
        ("", []),
    ],
)
def test_a_plain_question_gets_only_what_it_needs(question, expected):
    assert names(question) == expected


def test_a_question_at_either_end_of_a_long_paste_is_found_at_once():
    paste = "lorem ipsum dolor sit amet consectetur " * 30_000
    start = time.process_time()
    assert names(f"why is my disk full? {paste}")[0] == names(f"{paste} why is my disk full?")[0] == "system_disk"
    assert time.process_time() - start < 1


@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(sorted(words_in(*VOCABULARIES))) | st.text(max_size=12), max_size=30))
def test_whatever_is_asked_at_most_three_tools_come_back_that_only_read_and_need_no_argument(words):
    tools = route(" ".join(words))
    assert len({tool.name for tool in tools}) == len(tools) <= 3
    assert all(tool.kind is Kind.READ and tool.check({}) == {} for tool in tools)


def test_every_declared_term_can_match():
    signs = [value for name, value in vars(lexicon).items() if name.isupper() and isinstance(value, str)]
    for text in (*VOCABULARIES, *lexicon.SHARED.values(), *signs):
        for word in (word for term in terms(text) for part in term for slot in part for word in slot):
            assert word[1:] in lexicon.SHARED if word.startswith("@") else split_words(word) == [word], word


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Is Firefox installed?", "firefox"),
        ("what version of python3.11 do I have", "python3.11"),
        ("¿Tengo instalado gcc-libs?", "gcc-libs"),
        ("qué versión de mesa tengo", "mesa"),
        ("how big is the package g++", "g++"),
        ("kernel version", None),
        ("what version of ubuntu is this", None),
        ("is the dishwasher installed", None),
        ("is --help installed", None),
        ("what is love", None),
    ],
)
def test_a_question_that_names_one_package_looks_it_up(question, name):
    looked_up = [call.arguments for call in calls(question) if call.tool.name == "package_info"]
    assert looked_up == ([{"name": name}] if name else [])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("modprobe: FATAL: Module vboxdrv not found in directory /lib/modules/6.9.1-arch1-1", "package_history"),
        ("borgmatic[812]: repokey archive chunker: partition /srv/vault unwritable", "system_disk"),
        ("revísame la máquina", "system_checkup"),
        ("what themes have i got", "theme_list"),
        ("it rebooted on its own last night, why", "system_logs"),
    ],
)
def test_pasted_output_and_spanish_commands_are_understood_among_strange_words(question, expected):
    assert names(question)[0] == expected
