"""Score horneroctl, with no model, on the lab's faults: replayed from tests/machines, or induced anew with --lab."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from lab import machine, trials
from lab.faults import FAULTS, HEALTHY
from lab.faults.fault import Fault
from lab.peers import cpu_time, evidence, recording
from lab.trials import Diagnosis, Outcome

TARGET = 0.95


@dataclass(frozen=True)
class Trial:
    """`control` is the answer to the same complaint before the fault."""

    fault: Fault
    answer: Diagnosis
    control: Diagnosis
    seconds: float

    @property
    def right(self) -> bool:
        return self.answer.cause == self.fault.cause


def _replay(name: str, complaint: str) -> Diagnosis:
    argv = ["system", "diagnose", "--json", "--from", str(trials.MACHINES / name / "recording.json"), "--", complaint]
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            [str(shutil.which("horneroctl")), *argv], env={"HOME": home}, capture_output=True, text=True, check=False
        )
    return Diagnosis.parse(machine.Result(done.returncode, done.stdout, done.stderr))


def _timed(fault: Fault, ask: Callable[[], Diagnosis], control: Diagnosis) -> Trial:
    began = time.monotonic()
    return Trial(fault, ask(), control, time.monotonic() - began)


def _replayed(fault: Fault) -> Trial:
    healthy = next(each.name for each in HEALTHY if each.account == fault.account)
    return _timed(fault, lambda: _replay(fault.name, fault.complaint), _replay(healthy, fault.complaint))


def _induced() -> list[Trial]:
    done = []

    def trial(fault: Fault) -> Outcome:
        control = trials.diagnose(fault)
        trials.induce(fault)
        done.append(_timed(fault, lambda: trials.diagnose(fault), control))
        return Outcome(done[-1].right, done[-1].answer.cause)

    trials.run_each(FAULTS, trial)
    return done


def _is_sure(answer: Diagnosis) -> bool:
    return bool(answer.cause) and json.loads(answer.first_cause_json)["certainty"] != "possible"


def _is_shown(peer: str, trial: Trial) -> bool:
    return evidence.shows(peer, trial.fault)


def main() -> int:
    parser = argparse.ArgumentParser("scripts/bench-diagnosis", description=__doc__)
    parser.add_argument("--lab", action="store_true", help="in the running lab, which takes over an hour")
    parser.add_argument(
        "--peers", nargs="*", metavar="NAME", help="only record what the peers print, of these faults or of all"
    )
    parser.add_argument(
        "--checkup", action="store_true", help="only compare a checkup's CPU time with inxi's, in the lab"
    )
    options = parser.parse_args()
    live = options.lab or options.checkup or options.peers is not None
    if not (machine.qemu_pid() if live else shutil.which("horneroctl")):
        parser.error("run `scripts/lab start` and `scripts/lab install` first" if live else "horneroctl is not on PATH")
    if unknown := set(options.peers or ()) - {each.name for each in FAULTS}:
        parser.error(f"there is no fault {min(unknown)!r}; `scripts/lab list` has their names")
    faults = [each for each in FAULTS if live or (trials.MACHINES / each.name / "recording.json").exists()]
    try:
        if options.checkup:
            return int(not cpu_time.compare())
        if options.peers is not None:
            return int(not recording.record([each for each in FAULTS if each.name in options.peers] or FAULTS))
        done = _induced() if live else list(map(_replayed, faults))
    except (machine.LabError, subprocess.CalledProcessError) as error:
        print(error, file=sys.stderr)
        return 1
    blamed = [each for each in done if each.fault.culprit]
    compared = [each for each in done if evidence.file_of(each.fault).exists()]
    rows: list[tuple[str, list[Trial], Callable[[Trial], bool], bool]] = [
        ("True cause first", done, lambda each: each.right, True),
        ("Culprit named", blamed, lambda each: each.right and each.fault.culprit in each.answer.first_cause_json, True),
        ("A wrong cause, called certain or likely", done, lambda each: not each.right and _is_sure(each.answer), False),
        (
            "The same complaint when healthy: a certain or likely cause",
            done,
            lambda each: _is_sure(each.control),
            False,
        ),
        ("The same complaint when healthy: any cause", done, lambda each: bool(each.control.cause), False),
        ("Where the peers were asked: true cause first", compared, lambda each: each.right, True),
        *((f"Its evidence is in {peer}'s output", compared, partial(_is_shown, peer), True) for peer in evidence.PEERS),
    ]
    print("| Measure | Faults | Exceptions |\n|---|---|---|")
    for measure, among, holds, wanted in rows:
        odd = ", ".join(each.fault.name for each in among if holds(each) != wanted)
        print(f"| {measure} | {sum(map(holds, among))} of {len(among)} | {odd} |")
    print(f"| Median time | {statistics.median(each.seconds for each in done):.2f} s | |")
    if unrecorded := [each.name for each in FAULTS if each not in faults]:
        print(f"| Not recorded | {len(unrecorded)} | {', '.join(unrecorded)} |")
    return int(sum(each.right for each in done) < TARGET * len(faults))
