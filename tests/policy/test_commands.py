import re
import tomllib

import pytest

from assistant_service.core.errors import AssistantError
from assistant_service.gate.policy import forecast
from assistant_service.gate.policy.editing import with_sigil
from support.home import REPOSITORY
from support.sigil_stand_in import API_KEY

RULES = '[[rule]]\ntool = ["theme_show", "terminal"]\nany_argument = "dusk*"\naction = "deny"\n'


@pytest.fixture
def run(home):
    return lambda *words, **options: home.run("assistant", "policy", *words, **options)


def test_show_without_a_file_says_so_and_writes_nothing(run, paths):
    ran = run()
    assert ran.status == 0 and "no such file" in ran.out and "sends nothing" in ran.out
    assert not paths.config.exists() and not paths.state.exists()


def test_show_lists_rules_usage_and_what_leaves_but_never_the_key(run, sigil, policy):
    sigil.configure(RULES, '[[rule]]\ntool = "sytem_logs"\naction = "ask"', "[limits]\ncalls_per_hour = 9")
    policy.authorize("t", "system_info", {})
    ran = run("show", "--json")
    assert (ran.data["rules"], ran.data["sigil"], ran.result["limits"][0]["used"]) == ("2", "true", 1)
    assert f"Sent to {sigil.url}" in ran.json["message"] and "names none" in ran.result["rules"][1]["note"]
    assert API_KEY not in ran.text and len(sigil.requests) == 1


@pytest.mark.parametrize("words", [("show",), ("check", "system_info")])
def test_a_key_pasted_into_the_policy_is_refused_and_not_shown(run, write, words):
    write(f'[sigil]\napi_key = "{API_KEY}"')
    ran = run(*words, "--json")
    assert (ran.status, ran.json["code"], ran.data["line"]) == (1, "policy.broken", "2")
    assert API_KEY not in ran.text and "--key-stdin" in ran.text


@pytest.mark.parametrize(
    ("words", "decision", "code", "in_hook"),
    [
        (("theme_show", "id=dawn"), "allow", "policy.allowed", "allow"),
        (("theme_show", '{"id": "dusk-2"}'), "deny", "policy.denied", "deny"),
        (("theme_show",), "deny", "tool.invalid-argument", "deny"),
        (("system_network",), "deny", "tool.disabled", "deny"),
        (("terminal", "command=a=b"), "deny", "tool.unknown", "allow"),
    ],
)
def test_check_says_what_would_happen_and_leaves_no_trace(run, sigil, paths, words, decision, code, in_hook):
    sigil.configure(RULES, "[limits]\ncalls_per_hour = 1")
    ran = run("check", *words, "--json")
    assert (ran.status, ran.data["decision"], ran.data["reasonCode"]) == (0, decision, code)
    assert ran.data["hookDecision"] == in_hook
    assert not sigil.requests and not paths.state.exists()


@pytest.mark.parametrize("word", ["dusk", '{"id": '])
def test_check_refuses_arguments_that_it_cannot_read(run, word):
    assert run("check", "theme_show", word).status == 2


def test_check_sees_a_limit_that_is_reached(policy, paths, write):
    write("[limits]\ncalls_per_hour = 1")
    policy.authorize("t", "system_info", {})
    assert forecast.at_gate(paths, policy, "system_info", {}, {}).code == "policy.limit"


def test_check_sees_a_token_budget_that_is_spent_which_the_hook_does_not(policy, run, write):
    write("[limits]\ntokens_per_day = 10")
    assert run("check", "system_info", "--json").data["decision"] == "allow"
    policy.spend("t", "model", "provider", 9, 1)
    foreseen = run("check", "system_info", "--json").data
    assert (foreseen["decision"], foreseen["reasonCode"], foreseen["hookDecision"]) == (
        "deny",
        "policy.budget",
        "allow",
    )


def test_check_sees_that_sigil_has_no_key(policy, paths, sigil):
    (paths.config / "assistant-sigil.key").unlink()
    assert forecast.at_gate(paths, policy, "system_info", {}, {}).code == "sigil.no-key"


def test_an_allow_rule_skips_no_approval_and_enables_no_tool(run, home, write):
    write('[[rule]]\ntool = "*"\naction = "allow"')
    assert run("check", "color_scheme_set", "scheme=dark", "--json").data["reasonCode"] == "tool.disabled"
    home.run("assistant", "capability", "enable", "change-appearance", "--yes")
    foreseen = run("check", "color_scheme_set", "scheme=dark", "--json").data
    assert (foreseen["decision"], foreseen["hookDecision"]) == ("ask", "deny")
    assert not list(home.path.rglob("settings.ini"))


def test_check_judges_a_theme_that_is_not_installed_by_the_rules_and_says_that_it_is_missing(run, home, write):
    write('[[rule]]\ntool = "gtk_apply"\narguments.name = "Dusk"\naction = "deny"')
    home.run("assistant", "capability", "enable", "change-appearance", "--yes")
    assert run("check", "gtk_apply", "name=Dusk", "--json").data["reasonCode"] == "policy.denied"
    foreseen = run("check", "gtk_apply", "name=Dawn", "--json").data
    assert foreseen["decision"] == "ask" and "No GTK theme called Dawn" in foreseen["reason"]


def test_turning_sigil_on_says_what_leaves_and_waits_for_a_yes(run, write, paths, policy, stand_in):
    write("# mine\n" + RULES)
    words = ("sigil", "enable", "--url", stand_in.url, "--key-stdin")
    unconfirmed = run(*words, input=API_KEY)
    assert unconfirmed.status == 1 and "all its arguments" in unconfirmed.text
    assert list(paths.config.iterdir()) == [paths.policy] and "sigil" not in paths.policy.read_text()
    confirmed = run(*words, "--yes", input=API_KEY + "\r\n")
    assert "all its arguments" in confirmed.out and API_KEY not in confirmed.text + paths.policy.read_text()
    assert paths.policy.read_text().startswith("# mine\n" + RULES)
    assert policy.authorize("t", "system_info", {}).action == "allow" and len(stand_in.requests) == 1
    assert run("sigil", "disable", "--yes").status == 0
    assert policy.authorize("t", "system_info", {}).action == "allow" and len(stand_in.requests) == 1


def test_sigil_is_not_turned_on_without_a_key(run, paths, stand_in):
    ran = run("sigil", "enable", "--url", stand_in.url, "--yes")
    assert ran.status == 1 and "--key-stdin" in ran.err and not paths.policy.exists()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "[sigil]\nenabled = false\n"),
        ("# a", "# a\n\n[sigil]\nenabled = false\n"),
        ("[sigil]", "[sigil]\nenabled = false"),
        ("[sigil]\nenabled = true # why\n[limits]\n", "[sigil]\nenabled = false # why\n[limits]\n"),
        ("\ufeff[sigil] # a\r\n[limits]\r\n", "\ufeff[sigil] # a\r\nenabled = false\r\n[limits]\r\n"),
    ],
)
def test_an_edit_keeps_the_rest_of_the_file(before, after):
    assert with_sigil(before.encode(), {"enabled": False}).decode() == after


def test_an_inline_sigil_table_is_left_for_the_person_to_edit():
    with pytest.raises(AssistantError, match="by hand: enabled = false"):
        with_sigil(b'sigil = {agent_id = "a"}', {"enabled": False})


def test_the_manuals_examples_are_valid_policies(policy, write):
    examples = re.findall(r"```toml\n(.*?)```", (REPOSITORY / "docs/policy.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        write(example)
        assert len(policy.document().rules) == len(tomllib.loads(example).get("rule", []))
