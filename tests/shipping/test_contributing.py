"""The example in CONTRIBUTING.md, added to a copy of the package."""

import json
import re

import pytest

from support.home import REPOSITORY

[(NAME, EXAMPLE)] = re.findall(
    r"(?s)Save this as `(.*?)`:\n\n```python\n(.*?)```", (REPOSITORY / "CONTRIBUTING.md").read_text()
)


@pytest.fixture
def tool_file(home, tmp_path, copy_source):
    home.env["PYTHONPATH"] = str(source := copy_source(tmp_path / "source"))
    return source / NAME


def test_one_file_gives_a_command_a_schema_a_listing_and_a_quick_answer(assistant, tool_file):
    home = assistant.home
    assert "system_clock" not in assistant.must("tools").out

    tool_file.write_text(EXAMPLE)

    assert home.run("system", "clock", "--zone", "utc", "--json").result["time"].endswith("+00:00")
    assert home.run("__complete", "--", "system", "clock", "--zone", "").out.split() == ["words", "local", "utc"]
    assert re.search(r"system_clock .* on +horneroctl system clock", assistant.must("tools").out)
    assert "The clock says" in assistant.must("ask", "--quick", "what is the system time?").out
    assistant.set_up(model=False)
    [registered] = (assistant.profile / "plugins/hornero").glob("*.json")
    [schema] = [each for each in json.loads(registered.read_text())["tools"] if each["name"] == "system_clock"]
    assert schema["parameters"]["properties"]["zone"]["enum"] == ["local", "utc"]


def test_a_tool_may_open_a_group_of_its_own(home, tool_file):
    tool_file.write_text(EXAMPLE.replace('("system", "clock")', '("system", "clock", "show")'))
    assert home.run("system", "clock", "show").out.startswith("The clock says")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ('"system_clock"', '"system_memory"', "declared twice"),
        ('"clock")', '"memory")', "declared twice"),
        ('"desktop"', '"time"', "must be one of desktop"),
    ],
)
def test_a_mistaken_declaration_is_refused_and_replaces_nothing(home, tool_file, old, new, told):
    tool_file.write_text(EXAMPLE.replace(old, new))
    ran = home.run("system", "memory")
    assert (ran.status, told in ran.err) == (1, True), ran.text
