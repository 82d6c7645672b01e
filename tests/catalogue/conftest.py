import json
import os
import subprocess
import time

import pytest

from assistant_service.catalogue.invoke import attempt
from assistant_service.catalogue.registry import catalogue
from assistant_service.catalogue.tool import Context

GIB_IN_KB = 1024 * 1024


class Machine:
    """A stand-in for /proc, /sys, /etc and /var. The files follow the kernel's Documentation/ABI."""

    def __init__(self, root, home):
        self.root, self.home = root, home
        (root / "proc").mkdir(parents=True)
        self.put("proc", uptime="10000.00 19000.00", loadavg="0.10 0.20 0.30 1/200 999", vmstat="oom_kill 0")
        self.put("proc", stat="cpu  10 0 10 900 0 0 0 0 0 0\ncpu0 5 0 5 450 0 0 0 0 0 0\ncpu1 5 0 5 450 0 0 0 0 0 0")
        self.put("proc/self", mountinfo="22 1 0:21 / /proc rw - proc proc rw")
        self.memory()

    def put(self, folder, **files):
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (self.root / folder / name).write_text(f"{content}\n")
        return self.root / folder

    def memory(self, **gibibytes):
        sizes = {
            "MemTotal": 16,
            "MemAvailable": 12,
            "Cached": 4,
            "Shmem": 0.5,
            "SwapTotal": 0,
            "SwapFree": 0,
        } | gibibytes
        self.put("proc", meminfo="\n".join(f"{key}:  {int(size * GIB_IN_KB)} kB" for key, size in sizes.items()))

    def process(self, pid, name, mebibytes, parent=1):
        pages = mebibytes * 1024 * 1024 // os.sysconf("SC_PAGE_SIZE")
        stat = f"{pid} ({name}) S {parent} 1 1 0 -1 4194304 0 0 0 0 5 5 0 0 20 0 1 0 100 1000 {pages} 0"
        self.put(f"proc/{pid}", stat=stat, statm=f"{pages} {pages} 0 0 0 0 0")

    def adopt(self, *pids):
        """Let real processes be seen on this machine."""
        for pid in pids:
            (self.root / f"proc/{pid}").symlink_to(f"/proc/{pid}")

    def prints(self, program, answers):
        """A program that gives an answer for the first pattern that its arguments match, and otherwise fails."""
        cases = ""
        for number, (pattern, answer) in enumerate(answers.items()):
            file = self.home.write(
                f"answers/{program}-{number}", answer if isinstance(answer, str) else json.dumps(answer)
            )
            cases += f"{pattern}) /bin/cat '{file}';;\n"
        self.home.program(program, f'case "$*" in\n{cases}*) exit 1;;\nesac')

    def ask(self, name, /, env=None, **arguments):
        """Only the programs that the test made are on PATH."""
        tool = catalogue()[name]
        env = {**self.home.env, "PATH": str(self.home.bin), **(env or {})}
        return attempt(tool, tool.check(arguments), Context(env, time.monotonic() + tool.seconds, root=self.root))

    def findings(self, name):
        outcome = self.ask(name)
        assert outcome.ok, outcome.message
        return [f"{each['level']}: {each['text']} -> {each['next']}" for each in outcome.result["findings"]]


@pytest.fixture
def machine(tmp_path, home):
    return Machine(tmp_path / "root", home)


@pytest.fixture
def start():
    """Start a program that prints a line when it is ready. It is ended with the test."""
    started = []

    def start(*argv, **options):
        started.append(process := subprocess.Popen(argv, stdout=subprocess.PIPE, stdin=subprocess.PIPE, **options))
        process.ready = process.stdout.readline().decode()
        assert process.ready
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def unshared(home):
    """Run a shell script as root of private mount and host-name namespaces."""
    prefix = ["unshare", "--mount", "--uts", *(["--map-root-user"] if os.getuid() else [])]
    if subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this user may not create namespaces")

    def run(script):
        env = {**home.env, "horneroctl": home.horneroctl}
        done = subprocess.run(
            [*prefix, "sh", "-ec", script],
            env=env,
            cwd=home.path,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run
