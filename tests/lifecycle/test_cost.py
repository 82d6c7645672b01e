"""What the assistant costs, and what is done ahead of the first question."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from support.assistant import PROFILE


def test_when_off_it_reports_nothing_running_and_leaves_no_file(home):
    before = sorted(home.path.rglob("*"))
    ran = home.run("assistant", "resources", "--json")
    assert (ran.status, ran.data["processes"], ran.data["enabled"]) == (0, "0", "false")
    assert ran.result == {"enabled": False, "memoryBytes": 0, "cpuPercent": 0, "processes": []}
    assert sorted(home.path.rglob("*")) == before


def test_a_record_whose_process_id_went_to_a_stranger_is_not_counted(home):
    for name in ("service", "gateway"):
        home.write(f".local/state/hornero/assistant-{name}.pid", f'{{"pid": {psutil.Process().pid}, "birth": "old"}}')
    assert home.run("assistant", "resources", "--json").result["processes"] == []


def test_a_started_gateway_has_loaded_its_agent_without_the_provider_and_is_counted(assistant):
    assistant.set_up("--on-demand")
    assert "enabled, and nothing of it is running" in assistant.must("resources").out
    assert assistant.home.processes() == []

    assistant.must("gateway", "start", "--yes")

    log = (agent_log := assistant.home.path / PROFILE / "logs/agent.log").read_text()
    assert "hornero-probe-warming-" in log
    assert "Turn ended" in log
    assert assistant.model.requests == []
    assert assistant.hermes("GET", "/api/sessions").json()["data"] == []
    assert assistant.must("sessions", "list", "--json").data["total"] == "0"

    stream = assistant.begin([{"text": "word " * 5000, "chunk": 5, "delay": 0.005}])
    stream.until("delta")
    assert agent_log.read_text().count("GET /v1/toolsets") == log.count("GET /v1/toolsets") > 0
    with ThreadPoolExecutor(1) as pool:
        pool.submit(stream.end)
        found = assistant.must("resources", "--json").result
        real = {"service": assistant.services()[0], "gateway": assistant.gateways()[0]}
        for role, process in real.items():
            [counted] = [each for each in found["processes"] if each["pid"] == process.pid]
            assert (counted["role"], counted["cpuPercent"] > 0) == (role, True)
            assert counted["memoryBytes"] == pytest.approx(process.memory_info().rss, rel=0.2)
        assert found["memoryBytes"] == sum(each["memoryBytes"] for each in found["processes"])
        assistant.must("disable", "--yes")
    assert assistant.must("resources", "--json").result["processes"] == []
