import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant_service.questions.complaint import Complaint, understand
from assistant_service.questions.scoring import LIKELY, RELATED
from assistant_service.questions.topics import TOPICS
from assistant_service.questions.vocabulary import vocabulary


def tools(text):
    return [call.tool for call in understand(text).calls]


def test_an_empty_text_is_no_complaint():
    assert understand("") == Complaint()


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
    assert tools(question) == expected


def test_a_question_at_either_end_of_a_long_paste_is_found_at_once():
    paste = "lorem ipsum dolor sit amet consectetur " * 30_000
    start = time.process_time()
    assert tools(f"why is my disk full? {paste}")[0] == tools(f"{paste} why is my disk full?")[0] == "system_disk"
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    "piece", ["a", "a.", "a-", "/", "'/a", "a://", "1", ":1", " ", "\ufdfa", "\ud800", "no app not work slow crash "]
)
def test_a_text_that_repeats_itself_is_read_at_once(piece):
    start = time.process_time()
    understand(piece * 100_000)
    assert time.process_time() - start < 1


@settings(max_examples=200, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(sorted(vocabulary().known))
        | st.text(st.characters(), max_size=12)
        | st.text("a1./:~-_'\ud800", max_size=12),
        max_size=30,
    )
)
def test_whatever_is_said_at_most_three_areas_and_three_tools_come_back(words):
    complaint = understand(" ".join(words))
    assert len({call.tool for call in complaint.calls}) == len(complaint.calls) <= 3
    assert bool(complaint.calls) == complaint.about_this_machine
    assert all(bool(call.arguments) == (call.tool == "package_info") for call in complaint.calls)
    assert len(set(complaint.areas)) == len(complaint.areas) <= 3
    assert {TOPICS[topic].area for topic in complaint.topics} - {""} == set(complaint.areas)
    assert list(complaint.topics.values()) == sorted(complaint.topics.values(), reverse=True)


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Is Firefox installed?", "firefox"),
        ("what version of python3.11 do I have", "python3.11"),
        ("¿Tengo instalado gcc-libs?", "gcc-libs"),
        ("qué versión de mesa tengo", "mesa"),
        ("how big is the package g++", "g++"),
        ("is zip installed", "zip"),
        ("kernel version", None),
        ("what version of ubuntu is this", None),
        ("is the dishwasher installed", None),
        ("is --help installed", None),
        ("what is love", None),
    ],
)
def test_a_question_that_names_one_package_looks_it_up(question, name):
    looked_up = [call.arguments for call in understand(question).calls if call.tool == "package_info"]
    assert looked_up == ([{"name": name}] if name else [])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("modprobe: FATAL: Module vboxdrv not found in directory /lib/modules/6.9.1-arch1-1", "package_history"),
        ("borgmatic[812]: repokey archive chunker: partition /srv/vault unwritable", "system_disk"),
        ("\x1b[31mNo space\x1b[0m left on device", "system_disk"),
        ("revísame la máquina", "system_checkup"),
        ("what themes have i got", "theme_list"),
        ("it rebooted on its own last night, why", "system_logs"),
    ],
)
def test_pasted_output_and_spanish_commands_are_understood_among_strange_words(question, expected):
    assert tools(question)[0] == expected


@pytest.mark.parametrize(
    ("text", "topic"),
    [("No space left on device in my mail folder", "disk"), ("why does syncer keep restarting?", "services")],
)
def test_a_strange_word_does_not_get_a_complaint_declined(text, topic):
    complaint = understand(text)
    assert complaint.about_this_machine
    assert next(iter(complaint.topics)) == topic


def test_no_space_left_may_also_be_the_limit_on_file_watches():
    assert list(understand("No space left on device").topics) == ["disk", "file-watches"]


def test_a_complaint_that_fits_no_topic_gets_a_checkup():
    complaint = understand("my computer is possessed")
    assert (list(complaint.topics), complaint.areas) == (["checkup"], ())


def test_a_declined_text_still_has_its_areas():
    complaint = understand("my car battery is flat")
    assert (complaint.about_this_machine, complaint.calls, complaint.areas[0]) == (False, (), "power")


@pytest.mark.parametrize(
    ("text", "troubled"),
    [
        ("how much RAM do I have", False),
        ("show me my disk usage", False),
        ("battery level", False),
        ("what is my ip address", False),
        ("is zram on?", False),
        ("¿cuánto espacio libre tengo?", False),
        ("is firefox out of date", False),
        ("why is my RAM full?", True),
        ("sound goes to the monitor", True),
        ("no tengo internet", True),
    ],
)
def test_asking_for_a_figure_is_not_trouble(text, troubled):
    assert understand(text).troubled is troubled


def test_words_are_folded_and_in_order():
    assert understand("¿Por qué WON'T it?").words == ("por", "que", "wont", "it")


@pytest.mark.parametrize(
    ("text", "area"),
    [
        ("after the update my hotkeys don't work", "display"),
        ("wifi works fine but bluetooth is dead", "bluetooth"),
        ("audio just quit on me all of a sudden", "sound"),
        ("the wifi is fine but there is no sound", "sound"),
        ("bluetooth works fine, but wifi keeps dropping", "network"),
        ("my clock jumped 3 hours ahead two days ago", "time"),
    ],
)
def test_the_thing_that_fails_comes_before_the_occasion_and_the_symptom(text, area):
    assert understand(text).areas[0] == area


def test_trouble_that_names_only_hardware_is_still_diagnosed():
    assert understand("something is off with the motherboard, it keeps beeping").calls_for_diagnosis


def test_words_that_point_to_several_areas_make_each_only_a_guess():
    complaint = understand("it keeps dropping out")
    assert len(complaint.areas) > 1
    assert set(complaint.topics.values()) == {RELATED}


@pytest.mark.parametrize("text", ["And then?", "Very well.", "Go on and on", "Let me see to that.", "the second one"])
def test_small_talk_reads_nothing_of_the_machine(text):
    assert not understand(text).about_this_machine


def test_two_troubles_in_one_complaint_both_count():
    topics = understand("no sound from the speakers, and the printer won't print").topics
    assert min(topics["sound"], topics["printing"]) >= LIKELY


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("graphics are glitchy", "graphics"),
        ("shift stays pressed", "input"),
        ("screen resolution is stuck low", "blurry"),
        ("no sound from my microphone", "microphone"),
    ],
)
def test_a_complaint_is_about_one_topic_though_it_has_the_terms_of_others(text, topic):
    topics = understand(text).topics
    assert next(iter(topics)) == topic and topics[topic] >= LIKELY
    assert "sound" not in topics


@pytest.mark.parametrize(
    ("topics", "texts"),
    [
        (
            ["system-crash"],
            "why did it freeze last night?|it froze yesterday|why did my laptop lock up|why did my laptop crash"
            "|por qué se colgó anoche|¿por qué se trabó?",
        ),
        (
            ["system-crash", "rebooted"],
            "why did it reboot?|why did it shut down last night|why did it turn off|who rebooted my computer"
            "|it rebooted overnight|por qué se reinició|por qué se apagó el martes",
        ),
        (["wakes"], "why did it wake up?|what woke it|por qué se despertó|qué lo despertó|se prendió sola"),
        (["sleep-drain"], "what drained the battery while it slept?|qué gastó la batería mientras dormía"),
        (
            ["what-changed"],
            "what changed?|what has changed since yesterday|what happened last night|what happened on tuesday"
            "|did anything change|it worked yesterday|timeline|qué cambió|qué pasó anoche|ayer andaba"
            "|what changed since 3 march at 15:00|qué cambió desde marzo",
        ),
    ],
)
def test_a_question_about_the_past_is_diagnosed_and_its_time_is_no_name(topics, texts):
    for complaint in map(understand, texts.split("|")):
        assert set(list(complaint.topics)[: len(topics)]) == set(topics), complaint
        assert complaint.calls_for_diagnosis, complaint
        assert not (complaint.names or complaint.unknown or complaint.ports), complaint
        assert bool(complaint.areas) == (topics != ["what-changed"]), complaint


@pytest.mark.parametrize(
    ("text", "area"),
    [
        ("it was slow 3 hours ago", "performance"),
        ("the laptop was hot an hour ago", "power"),
        ("everything lagged at 3pm", "performance"),
        ("se congeló hace una hora", "crashes"),
    ],
)
def test_saying_when_it_happened_says_nothing_about_the_clock(text, area):
    areas = understand(text).areas
    assert areas[0] == area and "time" not in areas
