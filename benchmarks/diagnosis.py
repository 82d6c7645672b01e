"""How long a diagnosis takes: beside the quick lane that it grew from, on a large machine, and on a struggling one."""

import compileall
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measuring import Row, Trial, medians, ms, whole
from benchmarks.rig import scratch_home
from support.home import REPOSITORY, Home

_BEFORE_DIAGNOSIS = "2253be3fde118ae23620633fe4938145a6d0d0ed"
# With the seconds of sampling that a diagnosis needs, and that the quick answer to the same words did without.
_COMPLAINTS = {
    "no sound from anything": 0,
    "my disk is full": 0,
    "I have no internet": 0,
    "a service keeps failing": 0,
    "why is my system using so much memory?": 0,
    "everything is slow": 0,
    "my battery drains so fast": 0.2,
}
_NEEDS_ROOT = "not measured: it needs root"


@contextmanager
def _released(home: Home) -> Iterator[Path]:
    """A program that runs that commit's code, byte-compiled as an installed one is."""
    with tempfile.TemporaryDirectory(prefix="hornero-released-") as folder:
        archive = subprocess.check_output(["git", "-C", REPOSITORY, "archive", _BEFORE_DIAGNOSIS])
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
        compileall.compile_dir(folder, quiet=1)
        code = f"import sys; sys.path.insert(0, {folder!r}); from horneroctl.main import main; sys.exit(main())"
        yield home.write("released", f"#!{sys.executable}\n{code}\n", 0o755)


def against_the_released_quick_lane(rounds: int) -> Iterator[Row]:
    with scratch_home() as home, _released(home) as released:
        for complaint, sampling in _COMPLAINTS.items():
            trials = {
                "now": whole(home, "system", "diagnose", "--json", complaint, expect='"ruledOut"'),
                "before": whole(home, "assistant", "ask", "--quick", complaint, expect="Quick", program=released),
            }
            took = medians(trials, rounds)
            ratio = (took["now"] - sampling) / took["before"]
            less = f" less {ms(sampling)} of sampling" if sampling else ""
            figure = f"{ms(took['now'])}{less}, {ratio:.2f} times {ms(took['before'])}"
            yield Row(f'`system diagnose "{complaint}"`', figure, "1.5 at most", ratio <= 1.5)


def _in_a_namespace(*arguments: object) -> dict[str, float]:
    """Its processes and mounts all end with it."""
    unshare = ("unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
    argv = [*unshare, sys.executable, "-m", "benchmarks.staged_machine", *map(str, arguments)]
    figures: dict[str, float] = json.loads(subprocess.check_output(argv))
    return figures


def large_machine(rounds: int) -> Iterator[Row]:
    measure = "All areas with 5,000 processes, 200 mounts and a 1 GB journal, against a tenth of each"
    if os.getuid():
        yield Row(measure, _NEEDS_ROOT)
        return
    small, large = (_in_a_namespace("large", tenths, min(rounds, 5)) for tenths in (1, 10))
    time, memory = large["seconds"] / small["seconds"], large["mebibytes"] / small["mebibytes"]
    yield Row(measure, f"{ms(large['seconds'])}, {time:.1f} times {ms(small['seconds'])}", "10 at most", time <= 10)
    figure = f"{large['mebibytes']:.0f} MiB, {memory:.1f} times {small['mebibytes']:.0f} MiB"
    yield Row("Its peak memory", figure, "10 at most", memory <= 10)


def struggling_machine(rounds: int) -> Iterator[Row]:
    measure = "The first cause, with two busy loops for each core and a dead mount"
    if os.getuid():
        yield Row(measure, _NEEDS_ROOT)
        return
    took = _in_a_namespace("struggling", 0, min(rounds, 5))
    yield Row(measure, f"{ms(took['first'])}; the whole answer, {ms(took['whole'])}", "3 s at most", took["first"] <= 3)


def _cpu(home: Home, *arguments: str, program: object = None) -> Trial:
    """User and system time, with that of every child."""

    def trial() -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        whole(home, *arguments, expect="", program=program)()
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return trial


def checkup_against_inxi(rounds: int) -> Iterator[Row]:
    measure = "CPU time of `system diagnose` on all areas, against `inxi -Fxz`"
    if not (inxi := shutil.which("inxi")):
        yield Row(measure, "not measured: inxi is not installed")
        return
    with scratch_home() as home:
        used = medians({"ours": _cpu(home, "system", "diagnose"), "inxi": _cpu(home, "-Fxz", program=inxi)}, 4 * rounds)
    ratio = used["ours"] / used["inxi"]
    yield Row(measure, f"{ms(used['ours'])}, {ratio:.2f} times {ms(used['inxi'])}", "1 at most", ratio <= 1)
