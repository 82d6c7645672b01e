"""What is costly is read only where it can matter, and the answer is the same."""

import shutil
import threading
import time

import pytest

from assistant_service.causes.cause import Finding, Level, known_causes
from assistant_service.diagnosis.checking import check
from assistant_service.diagnosis.facts import ON_REQUEST, Facts
from assistant_service.sources.source import SOURCES, IfNeeded, Source
from cases.boot import booted
from support.real_journal import DAY, Past, can_write_journals
from support.stand_in_machine import replay

OOPS = "BUG: unable to handle page fault for address: 0000000000001000"


class Costly(str):
    pass


@pytest.fixture
def costly(monkeypatch):
    """Its reading is noted, and lasts until `may_end` is set."""

    def read() -> Costly:
        read.times += 1
        read.may_end.wait(30)
        return Costly("read")

    read.times, read.may_end = 0, threading.Event()
    monkeypatch.setitem(SOURCES, Costly, Source(read, "the costly fact", ""))
    yield read
    read.may_end.set()


def checked(machine, *rules, seconds=30, **options):
    causes = [known_causes()["input-muted"]._replace(id=rule.__name__, rule=rule) for rule in rules]
    return check(Facts(machine.live()), causes, time.monotonic() + seconds, **options)


def never_calls(fact: IfNeeded[Costly]):
    return ()


def needs(fact: IfNeeded[Costly]):
    yield Finding(Level.NOTICE, "before", "", [])
    yield Finding(Level.NOTICE, fact(), "", [])


def can_do_without(fact: IfNeeded[Costly | None]):
    yield Finding(Level.NOTICE, fact() or "without", "", [])


def for_a_complaint(fact: IfNeeded[Costly]):
    yield Finding(Level.NOTICE, fact(only_when_asked=True), "", [])


def test_a_fact_is_read_only_when_a_rule_calls_for_it_and_then_once(machine, costly):
    costly.may_end.set()
    assert checked(machine, never_calls) == ([], [], []) and costly.times == 0
    found = checked(machine, never_calls, needs, can_do_without).found
    assert [each.finding.text for each in found] == ["before", "read", "read"] and costly.times == 1


def test_one_that_is_late_leaves_its_cause_unchecked_unless_it_is_optional(machine, costly):
    outcome = checked(machine, needs, can_do_without, seconds=0.5)
    assert [each.finding.text for each in outcome.found] == ["before", "without"]
    assert [cause.id for cause, _why in outcome.not_checked] == ["needs"]


def test_what_could_only_answer_a_complaint_is_neither_read_nor_ruled_out_without_one(machine, costly):
    costly.may_end.set()
    assert [why for _cause, why in checked(machine, for_a_complaint, unasked=True).not_checked] == [ON_REQUEST]
    assert costly.times == 0
    assert [each.finding.text for each in checked(machine, for_a_complaint).found] == ["read"]


def test_a_checkup_times_the_units_only_of_a_slow_boot_and_a_recording_always(machine):
    booted(machine, 40, docker=(5, 35))
    assert "boot-slow-unit" not in machine.diagnose().result["ruledOut"]
    assert machine.diagnose("booting is slow").data["cause"] == "boot-slow-unit"
    assert replay(machine.recorded(), "booting is slow").data["cause"] == "boot-slow-unit"
    booted(machine, 100, docker=(5, 95))
    assert machine.diagnose().data["cause"] == "boot-slow-unit"


@pytest.fixture
def journal(machine):
    """Installs a real journal with what `fill` logs, and gives the file in which each journalctl notes its argv."""
    if not can_write_journals():
        pytest.skip("systemd-journal-remote is not installed")

    def install(fill):
        past = Past()
        fill(past)
        past.install(machine)
        folder, asked = machine.root / "var/log/journal", machine.home.path / "asked"
        run = f'exec {shutil.which("journalctl")} --directory={folder} "$@"'
        machine.home.program("journalctl", f'echo "$*" >> {asked}; {run}')
        return asked

    return install


def test_a_quiet_kernel_log_is_never_searched_by_journalctl(machine, journal):
    asked = journal(lambda past: past.boot(600))
    assert {"kernel-oops", "hardware-error", "disk-io-errors"} <= set(machine.diagnose().result["ruledOut"])
    assert not [line for line in asked.read_text().splitlines() if "=kernel" in line and "--grep" in line]


@pytest.mark.parametrize("later_lines", [3, 10_500])
def test_a_fault_is_found_in_an_earlier_boot_however_much_was_logged_since(machine, journal, later_lines):
    def fill(past):
        past.boot(5 * DAY)
        past.kernel(4 * DAY, OOPS, "gimp[812]: segfault at 0 ip 0 sp 0 error 4 in libgegl.so[7f00+1000]", "and more")
        past.shut_down(3 * DAY)
        past.boot(600)
        past.kernel(60, *["[UFW BLOCK] IN=wlan0"] * later_lines)

    journal(fill)
    assert {"kernel-oops", "app-crashed"}.isdisjoint(machine.diagnose().result["ruledOut"])
    assert "hardware-error" in machine.diagnose().result["ruledOut"]
