"""The lifecycle for an ordinary user under a real `systemd --user`."""

import os
from contextlib import closing
from pathlib import Path

from support.assistant import PROFILE, Assistant, free_port
from support.home import eventually, finish
from support.user_session import user_session

GATEWAY, SERVICE = "hornero-hermes.service", "hornero-assistant.service"
MEMORY = [{"calls": [["system_memory", {}]]}, {"text": "Plenty is free."}]


def test_the_main_job_runs_in_both_units_and_disable_leaves_zero_processes(managed):
    home = managed.home
    home.systemctl("set-environment", "OPENAI_API_KEY=imported-at-login")
    managed.set_up()
    assert "gateway start" in managed.run("ask", "Hello").err

    together = [managed.start("gateway", "start", "--yes", "--json") for _ in range(2)]
    assert sorted(finish(each).data.get("unit", "") for each in together) == ["", GATEWAY]
    assert [call["ok"] for call in managed.ask(MEMORY).result["calls"]] == [True]

    assert home.systemctl("is-active", GATEWAY, SERVICE).split() == ["active", "active"]
    assert home.systemctl("is-enabled", GATEWAY, SERVICE).split() == ["static", "static"]
    assert managed.must("doctor", "--json").data["failed"] == ""
    cron = {"XDG_RUNTIME_DIR": None, "DBUS_SESSION_BUS_ADDRESS": None}
    assert managed.must("gateway", "status", "--json", env=cron).data["unitState"] == "active"
    assert managed.must("gateway", "logs").out.strip()
    [gateway] = managed.gateways()
    counted = {each["role"]: each["pid"] for each in managed.must("resources", "--json").result["processes"]}
    main_pids = home.systemctl("show", SERVICE, GATEWAY, "--value", "-p", "MainPID").split()
    assert counted == dict(zip(("service", "gateway"), map(int, main_pids), strict=True))
    assert "OPENAI_API_KEY" not in gateway.environ()
    assert gateway.environ()["AWS_EC2_METADATA_DISABLED"] == "true"
    as_hermes_sees = Path(f"/proc/{gateway.pid}/root{home.path}")
    assert os.statvfs(as_hermes_sees).f_flag & os.ST_RDONLY
    assert not os.statvfs(as_hermes_sees / ".hermes").f_flag & os.ST_RDONLY

    managed.must("disable", "--yes")

    assert managed.services() == managed.gateways() == []
    assert home.systemctl("is-active", GATEWAY, SERVICE).split() == ["inactive", "inactive"]
    managed.must("setup", "--remove", "--yes")
    assert home.systemctl("show", GATEWAY, "-p", "LoadState") == "LoadState=not-found"


def test_systemd_replaces_a_killed_service_or_gateway_and_setup_moves_a_running_one(managed):
    managed.set_up().must("gateway", "start", "--yes")
    stream = managed.begin([{"text": "word " * 40, "delay": 0.05}])
    stream.until("delta")
    managed.kill(managed.services())
    assert stream.end()["data"]["text"].split() == ["word"] * 40

    managed.kill(managed.gateways())
    assert managed.ask([{"text": "Back."}]).data["text"] == "Back."

    port = free_port()
    managed.must("setup", "--port", port, "--yes")
    assert managed.must("health", "--json").data["endpoint"] == f"http://127.0.0.1:{port}"
    managed.must("gateway", "stop", "--yes")
    assert managed.home.systemctl("show", GATEWAY, "-p", "Result") == "Result=success"


def test_on_demand_works_in_a_home_whose_name_systemd_would_otherwise_interpret():
    with user_session("añ b %h $HOME 'q-") as home, closing(Assistant(home)) as assistant:
        assistant.set_up("--on-demand")
        assert [call["ok"] for call in assistant.ask(MEMORY).result["calls"]] == [True]
        assert home.systemctl("is-active", GATEWAY, SERVICE).split() == ["active", "active"]

        assistant.must("config", "set", "gateway.idleSeconds", "1", "--yes")

        eventually(lambda: home.systemctl("is-active", GATEWAY, SERVICE).split() == ["inactive", "inactive"])
        assert assistant.services() == assistant.gateways() == []


def test_a_unit_of_the_same_name_that_is_not_ours_is_neither_started_nor_stopped(managed):
    managed.set_up()
    managed.home.write(f".config/systemd/user/{GATEWAY}", "[Service]\nExecStart=/bin/sleep 100\n")
    assert "--adopt" in managed.run("gateway", "start", "--yes").err
    managed.home.systemctl("start", GATEWAY)

    managed.run("gateway", "stop", "--yes")
    managed.must("setup", "--remove", "--yes")

    assert managed.home.systemctl("is-active", GATEWAY) == "active"


def test_each_exit_status_of_hermes_has_its_policy_and_the_real_state_is_shown(managed):
    home = managed.home
    (home.bin / "hermes").unlink()
    home.program("hermes", '[ "$1" = --version ] && echo 0.19.0 && exit; echo >> starts; sleep 0.2; exit $(cat status)')
    managed.set_up()
    for status, starts, state in [(0, 1, "inactive"), (78, 1, "failed"), (75, 4, "failed")]:
        home.write(f"{PROFILE}/empty/status", str(status))
        counted = home.write(f"{PROFILE}/empty/starts", "")
        home.systemctl("reset-failed")
        home.systemctl("start", GATEWAY)
        eventually(lambda: home.systemctl("is-active", GATEWAY) in ("inactive", "failed"), 60)
        assert (counted.read_text().count("\n"), managed.run("gateway", "--json").data["unitState"]) == (starts, state)
