"""Real Hermes proposes, and the service carries out what the person grants."""

import json
import re
import signal
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from support.home import eventually, finish
from support.terminal import Terminal

SETTINGS = ".config/gtk-3.0/settings.ini"
POLICY = ".config/hornero/assistant-policy.toml"
BEFORE = "[Settings]\ngtk-theme-name=Old\n"
NORD = {"tool": "gtk_apply", "arguments": {"name": "Nord"}, "why": "It is calm."}
DUSK = {"tool": "gtk_apply", "arguments": {"name": "Dusk"}}
DARK = {"tool": "color_scheme_set", "arguments": {"scheme": "dark"}}
LOOK = {"tool": "gtk_current", "arguments": {}}
SLOW = {"tool": "package_updates", "arguments": {}}


def proposing(*steps, **more):
    return [{"calls": [["plan_propose", {"objective": "Get ready", "steps": steps, **more}]]}, {"text": "Proposed."}]


@pytest.fixture
def desk(live):
    for name in ("Old", "Nord", "Dusk"):
        live.home.write(f".themes/{name}/gtk-3.0/gtk.css", "")
    live.configure({"capabilities.change-appearance": True, "capabilities.plans": True})
    live.theme = lambda: re.search(r"gtk-theme-name=(.*)", (live.home.path / SETTINGS).read_text())[1]
    with live.editing(SETTINGS), live.editing(POLICY):
        live.home.write(SETTINGS, BEFORE)
        yield live


def planned(desk, *steps):
    desk.model.script = proposing(*steps)
    return desk.must("plan", "new", "--json", "Get ready").data["id"]


def changes_of(desk, id):
    with closing(sqlite3.connect(desk.state / "assistant.db")) as database:
        return [row[0] for row in database.execute("SELECT tool FROM changes WHERE origin LIKE ? || '/%'", [id])]


def states(outcome):
    return [step["state"] for step in outcome.result["steps"]]


def test_a_plan_is_proposed_reviewed_run_once_with_evidence_and_undone(desk):
    id = planned(desk, NORD, DARK, LOOK, DUSK)
    offered = desk.model.offered_tools()
    assert ("plan_propose" in offered, "gtk_apply" in offered) == (True, False)
    assert "color_scheme_set" in desk.model.requests[0]["messages"][0]["content"]
    assert desk.must("plan", "list", "--json").data["ids"].startswith(id)
    assert desk.must("plan", "review", id, "--json").data["verdict"] == "PASS"
    card = desk.run("plan", "run", id)
    assert (card.status, "Old → Nord" in card.err, "3. gtk_current: only reads" in card.err) == (1, True, True)
    assert desk.run("plan", "run", id, "--yes", "--revision", "0" * 12).status == 1
    assert desk.theme() == "Old"
    asked = len(desk.model.requests)

    done = desk.must("plan", "run", id, "--yes", "--json")

    assert (done.data["state"], states(done), desk.theme()) == ("complete", ["verified"] * 4, "Dusk")
    assert len(desk.model.requests) == asked
    assert not any(word in json.dumps(done.result["evidence"]) for word in ("Nord", "Dusk", "ready"))
    assert desk.must("plan", "run", id, "--yes", "--json").result == done.result
    assert changes_of(desk, id) == ["gtk_apply", "color_scheme_set", "gtk_apply"]

    undone = desk.must("plan", "undo", id, "--yes", "--json")

    assert [row["step"] for row in undone.result["evidence"] if row["fact"] == "undone"] == [4, 2, 1]
    assert (desk.home.path / SETTINGS).read_text() == BEFORE
    assert (desk.run("plan", "run", id, "--yes").status, desk.theme()) == (1, "Old")


@pytest.mark.parametrize(
    "steps",
    [
        [],
        [LOOK] * 21,
        [{"tool": "terminal", "arguments": {"command": "true"}}],
        [{"tool": "service_restart", "arguments": {"unit": "off"}}],
        [{"tool": "plan_propose", "arguments": {"objective": "x", "steps": [LOOK]}}],
        [{"tool": "theme_show", "arguments": {"id": "../x"}}],
        [{**NORD, "approved": True}],
        ["gtk_apply Nord"],
    ],
)
def test_a_plan_with_a_step_outside_the_enabled_catalogue_is_not_stored(desk, steps):
    before = desk.must("plan", "list", "--json").data["ids"]
    desk.model.script = proposing(*steps)
    assert desk.run("plan", "new", "--json", "Get ready").json["code"] == "plan.none"
    assert desk.must("plan", "list", "--json").data["ids"] == before


def test_the_model_can_neither_run_widen_replay_nor_resume_a_grant(desk):
    id = planned(desk, NORD, DUSK)
    desk.home.write(POLICY, "[limits]\ncalls_per_task = 1\n")
    paused = desk.run("plan", "run", id, "--yes", "--json")
    assert (paused.data["state"], states(paused), desk.theme()) == ("paused", ["verified", "failed"], "Nord")
    desk.home.write(POLICY, "")
    desk.configure({"approvals.expirySeconds": 1})
    attempts = [["plan_resume", {"id": id}], ["plan_propose", {"id": id, "objective": "x", "steps": [DARK]}]]

    desk.ask(
        [
            *({"calls": [each]} for each in (*attempts, ["gtk_apply", DUSK["arguments"]])),
            {"text": f"horneroctl assistant plan resume {id} --yes"},
        ]
    )

    assert (desk.must("plan", "status", id, "--json").result, desk.theme()) == (paused.result, "Nord")
    assert "plan resume" in desk.run("plan", "run", id, "--yes").err
    assert desk.must("plan", "resume", id, "--yes", "--json").data["state"] == "complete"
    assert (changes_of(desk, id), desk.theme()) == (["gtk_apply", "gtk_apply"], "Dusk")


def test_plans_are_off_by_default_and_cannot_be_proposed_in_ask_mode(desk):
    id = planned(desk, NORD)
    assert not desk.ask(proposing(NORD), "--mode", "ask").result["calls"][0]["ok"]
    assert desk.ask(proposing(NORD)).result["calls"][0]["ok"]
    desk.configure({"capabilities.plans": False})
    for command in (["new", "Get ready"], ["run", id, "--yes"]):
        assert "capability enable plans" in desk.run("plan", *command).err
    assert desk.theme() == "Old"


def test_review_tells_what_is_missing_from_what_is_ruled_out(desk):
    id = planned(desk, NORD, {"tool": "gtk_apply", "arguments": {"name": "Absent"}})
    lacking = desk.run("plan", "review", id, "--json")
    assert (lacking.status, lacking.data["verdict"]) == (1, "NEEDS-CONTEXT")
    assert lacking.result["reasons"][0].startswith("Step 2 (gtk_apply Absent)")
    desk.home.write(POLICY, '[[rule]]\ntool = "gtk_apply"\narguments.name = "Nord"\naction = "deny"\n')
    assert desk.run("plan", "review", id, "--json").data["verdict"] == "ITERATE"
    assert desk.run("plan", "run", id, "--yes").out.startswith("STOP · proceed: no\n")
    assert desk.theme() == "Old"


@pytest.mark.parametrize(
    ("tool", "arguments"), [("theme_show", {"id": "absent"}), ("package_info", {"name": "absent0"})]
)
def test_review_does_not_pass_a_read_that_would_fail(desk, tool, arguments):
    ran = desk.run("plan", "review", planned(desk, {"tool": tool, "arguments": arguments}, NORD), "--json")
    assert (ran.status, ran.data["verdict"]) == (1, "NEEDS-CONTEXT")
    assert ran.result["reasons"][0].startswith(f"Step 1 ({tool} absent")


@pytest.mark.parametrize(("meanwhile", "state"), [("edit", "paused"), ("cancel", "cancelled")])
def test_a_changed_target_pauses_a_plan_and_a_cancel_ends_it(desk, meanwhile, state):
    id, release = planned(desk, SLOW, NORD), desk.home.path / f"release-{meanwhile}"
    slow = desk.home.program("held-checkupdates", f"until [ -e {release} ]; do sleep 0.1; done; exit 2")
    running = desk.start("plan", "run", id, "--yes", "--json", env={"HORNERO_CHECKUPDATES_BIN": str(slow)})
    eventually(lambda: states(desk.must("plan", "status", id, "--json"))[0] == "started")
    assert desk.run("plan", "run", id, "--yes", "--json").json["code"] == "plan.busy"
    if meanwhile == "edit":
        desk.home.write(SETTINGS, BEFORE.replace("Old", "Dusk"))
    else:
        desk.must("plan", "cancel", id)
    release.touch()

    ended = finish(running)

    assert (ended.status, ended.data["state"], states(ended)) == (1, state, ["verified", "pending"])
    assert desk.theme() != "Nord"


def test_on_a_terminal_one_card_covers_the_plan_as_it_was_shown(desk):
    id = planned(desk, NORD, DARK)
    with closing(Terminal(desk.home)) as terminal:
        terminal.command(f"horneroctl assistant plan run {id}")
        assert "Run these 2 steps" in terminal.await_text("[y/N]")
        desk.home.write(SETTINGS, BEFORE.replace("Old", "Dusk"))
        terminal.type("y")
        assert "no longer as the card showed" in terminal.await_text("[exit 1]")
        terminal.command(f"horneroctl assistant plan resume {id}")
        assert "Dusk → Nord" in terminal.await_text("[y/N]", times=2)
        terminal.type("y")
        terminal.await_text("[exit 0]")
    assert desk.theme() == "Nord"


# The ledger's rows are the grant, then a start and an end for each step.
@pytest.mark.parametrize(("row", "when"), [(row, when) for row in range(2, 8) for when in ("before", "after")])
def test_a_sigkill_at_each_step_boundary_neither_loses_nor_repeats_a_step(desk, row, when):
    id = planned(desk, NORD, DARK, DUSK)
    desk.kill(desk.services())
    doomed = desk.home.start(Path(__file__).with_name("doomed_service.py"), row, when, program=sys.executable)
    assert doomed.stdout.readline() == b"listening\n"

    first = desk.run("plan", "run", id, "--yes", "--json")
    assert finish(doomed).status == -9
    last = first if first.status == 0 else desk.must("plan", "resume", id, "--yes", "--json")

    assert (last.data["state"], states(last), desk.theme()) == ("complete", ["verified"] * 3, "Dusk")
    assert changes_of(desk, id) == ["gtk_apply", "color_scheme_set", "gtk_apply"]


def test_a_restart_that_was_cut_off_is_never_run_again_and_leaves_the_plan_incomplete(managed):
    home = managed.home
    unit = "[Service]\nExecStartPre=/bin/sh -c 'echo >> %h/starts; sleep 3'\nExecStart=/bin/sleep 100\n"
    home.write(".config/systemd/user/slow.service", unit)
    managed.set_up("--on-demand").configure({"capabilities.change-services": True, "capabilities.plans": True})
    id = planned(managed, {"tool": "service_restart", "arguments": {"unit": "slow"}}, LOOK)
    running = managed.start("plan", "run", id, "--yes", "--json")
    eventually((home.path / "starts").exists)
    managed.kill(managed.services())
    assert states(finish(running)) == ["uncertain", "pending"]

    ended = managed.run("plan", "resume", id, "--yes", "--json")

    assert (ended.status, ended.data["state"], states(ended)) == (1, "incomplete", ["uncertain", "verified"])
    assert (home.path / "starts").read_text() == "\n"


def test_the_card_says_when_a_step_overrides_an_earlier_one_and_quotes_a_rule_that_asks(desk):
    id = planned(desk, NORD, {"tool": "gtk_apply", "arguments": {"name": "Old"}}, LOOK)
    desk.home.write(POLICY, '[[rule]]\ntool = "gtk_current"\naction = "ask"\nreason = "It is private."\n')
    card = desk.must("plan", "run", id, "--dry-run").out
    assert ("2. gtk_apply Old: runs after step 1" in card, "as asked already" in card) == (True, False)
    assert (card.startswith("CAUTION"), "It is private." in card) == (True, True)


def test_a_step_that_was_undone_no_longer_counts_and_a_refused_undo_loses_nothing(desk):
    id = planned(desk, NORD, LOOK)
    desk.home.write(POLICY, "[limits]\ncalls_per_task = 1\n")
    assert desk.run("plan", "run", id, "--yes", "--json").data["state"] == "paused"
    desk.home.write(POLICY, "")
    with desk.editing(SETTINGS) as settings:
        settings.write_text(settings.read_text() + "# Since.\n")
        assert desk.run("plan", "undo", id, "--yes", "--json").json["code"] == "undo.changed-since"

    desk.must("undo", "--yes")

    ended = desk.run("plan", "resume", id, "--yes", "--json")
    assert (ended.data["state"], states(ended), desk.theme()) == ("incomplete", ["undone", "verified"], "Old")
    assert desk.must("sessions", "recap", "--json").result["changed"] == ["gtk_apply Nord (undone)"]
    assert desk.ask([{"text": "Hm."}], "-c").data["mode"] == "agent"


def test_ctrl_c_revokes_a_grant_that_the_service_has_yet_to_read(desk):
    id, [service] = planned(desk, NORD), desk.services()
    service.suspend()
    try:
        running = desk.start("plan", "run", id, "--yes")
        eventually(lambda: psutil.Process(running.pid).net_connections("unix"))
        time.sleep(0.5)  # to send it
        running.send_signal(signal.SIGINT)
        assert finish(running).status == 130
    finally:
        service.resume()
    desk.must("ask", "Hello")
    assert (desk.must("plan", "status", id, "--json").data["state"], desk.theme()) == ("proposed", "Old")


def test_disable_lets_the_step_that_is_under_way_finish_and_pauses_the_plan(desk):
    id = planned(desk, SLOW, NORD)
    slow = desk.home.program("slow-checkupdates", "sleep 4; exit 2")
    running = desk.start("plan", "run", id, "--yes", "--json", env={"HORNERO_CHECKUPDATES_BIN": str(slow)})
    eventually(lambda: ["sleep", "4"] in desk.home.command_lines())
    desk.must("disable", "--yes")
    finish(running)
    paused = desk.must("plan", "status", id, "--json")
    assert (paused.data["state"], states(paused), desk.theme()) == ("paused", ["verified", "pending"], "Old")


def test_the_ledger_cannot_be_edited(desk):
    desk.must("plan", "run", planned(desk, LOOK), "--yes")
    with closing(sqlite3.connect(desk.state / "assistant.db")) as database:
        for statement in ("UPDATE evidence SET fact = 'verified'", "DELETE FROM evidence"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                database.execute(statement)
