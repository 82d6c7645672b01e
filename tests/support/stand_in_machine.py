"""A stand-in for /proc, /sys, /etc and /var, and for programs, for what a test machine lacks.

The files follow the kernel's Documentation/ABI, and the programs' answers follow their real output.
"""

import itertools
import json
import os
import re
import time

from assistant_service.diagnosis.facts import Facts
from assistant_service.diagnosis.record import record
from assistant_service.machine.disk_usage import DiskUsage
from assistant_service.machine.host import Host
from assistant_service.machine.machine import Live
from assistant_service.machine.recording import Replay
from assistant_service.questions.complaint import Complaint, understand
from assistant_service.tools.context import Audience, Context
from assistant_service.tools.invoke import attempt
from assistant_service.tools.registry import catalogue

GIB_IN_KB = 1024 * 1024
BOOT = "1" * 32


class RootedHost(Host):
    """Every path but those of the test's own folder is looked for under `root`."""

    def __init__(self, live, root, answers):
        super().__init__(live.env, live.host.deadline, live.cancel)
        self.root, self.answers = str(root), answers

    def locate(self, path):
        return path if path.startswith(os.path.dirname(self.root)) else self.root + path  # noqa: PTH120

    def read(self, path):
        return next(self.answers[path]) if path in self.answers else super().read(path)

    def measure(self, folder, skip, seconds, progress):
        usage = super().measure(folder, skip, seconds, progress)
        lists = usage and [
            [each._replace(path=each.path.removeprefix(self.root) or "/") for each in items] for items in usage[:2]
        ]
        return usage and DiskUsage(*lists, *usage[2:])

    def statvfs(self, path, remote, seconds):
        return self.answers.get(("statvfs", path)) or super().statvfs(path, remote, seconds)

    def permissions(self, path):
        return self.answers.get(("permissions", path)) or super().permissions(path)

    def account(self):
        return "ana"

    def group(self, gid):
        return self.answers.get(("group", gid))

    def root_owned(self, folder, depth):
        return self.answers.get(("root-owned", folder), [])

    def clock_error(self):
        return self.answers.get("clock-error", 50_000)

    def addresses(self):
        return self.answers.get("addresses", {})

    def listeners(self):
        return self.answers.get("listeners", [])

    def call(self, words, seconds):
        return (
            self.answers[words[0]].get(words[-1] if words[3] == "Get" else words[3])
            if words[0] in self.answers
            else None
        )

    def journal_lacks(self, selection, pattern, seconds):
        return "journal" not in self.answers and super().journal_lacks(selection, pattern, seconds)

    def journal(self, selection, fields, limit, seconds):
        """Selects as journalctl does. The real one is in tests/tools/test_systemd.py and in the lab."""
        if "journal" not in self.answers:
            return super().journal(selection, fields, limit, seconds)
        wanted, entries = {}, self.answers["journal"][::-1]
        for word in selection:
            name, _, value = word.partition("=")
            if name == "--grep":
                entries = [each for each in entries if re.search(value, each.get("MESSAGE", ""))]
            elif name == "--since":
                entries = [each for each in entries if int(each["__REALTIME_TIMESTAMP"]) >= int(value[1:]) * 10**6]
            elif name == "--until":
                entries = [each for each in entries if int(each["__REALTIME_TIMESTAMP"]) <= int(value[1:]) * 10**6]
            elif name == "--boot":
                entries = [each for each in entries if (each["_BOOT_ID"] == BOOT) == (value == "0")]
            elif value:
                field = {
                    "--identifier": "SYSLOG_IDENTIFIER",
                    "--unit": "_SYSTEMD_UNIT",
                    "--user-unit": "_SYSTEMD_USER_UNIT",
                }
                wanted.setdefault(field.get(name, name), []).append(value)
        entries = [each for each in entries if all(each.get(field) in values for field, values in wanted.items())]
        kept = (*fields, "__REALTIME_TIMESTAMP", "_BOOT_ID")
        return [{name: each[name] for name in kept if name in each} for each in entries[:limit]]


def rooted(env, root, seconds=60, answers=None):
    live = Live(env, seconds)
    live.host = RootedHost(live, root, answers or {})
    return live


def context_of(machine, env, complaint=None, audience=None):
    audience = audience or Audience()
    facts = Facts(machine, complaint or Complaint(), audience.may_use)
    return Context(facts, env, time.monotonic() + 60, audience=audience)


class StandInMachine:
    def __init__(self, root, home):
        self.root, self.home, self.answers = root, home, {}
        self.put("proc", uptime="10000.00 19000.00", loadavg="0.10 0.20 0.30 1/200 999", vmstat="oom_kill 0")
        self.put("proc", stat="cpu  10 0 10 900 0 0 0 0 0 0\ncpu0 5 0 5 450 0 0 0 0 0 0\ncpu1 5 0 5 450 0 0 0 0 0 0")
        self.put("proc/self", mountinfo="22 1 0:21 / /proc rw - proc proc rw")
        self.put("proc/sys/kernel/random", boot_id=BOOT)
        self.memory()

    def put(self, folder, **files):
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (self.root / folder / name).write_text(f"{content}\n")
        return self.root / folder

    def write(self, path, content=""):
        return self.put(os.path.dirname(path), **{os.path.basename(path): content}) / os.path.basename(path)  # noqa: PTH119, PTH120

    def grows(self, path, shape, step):
        """A file with a counter that is `step` higher at each read."""
        self.answers[f"/{path}"] = map(shape.format, itertools.count(0, step))

    def link(self, path, target):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).symlink_to(target)

    def memory(self, **gibibytes):
        sizes = {"MemTotal": 16, "MemAvailable": 12, "Cached": 4, "Shmem": 0.5, "SwapTotal": 0, "SwapFree": 0}
        lines = (f"{key}:  {int(size * GIB_IN_KB)} kB" for key, size in (sizes | gibibytes).items() if size is not None)
        self.put("proc", meminfo="\n".join(lines))

    def process(self, pid, name, mebibytes=1, parent=1, state="S", terminal=0, started=100):
        pages = mebibytes * 1024 * 1024 // os.sysconf("SC_PAGE_SIZE")
        stat = f"{pid} ({name}) {state} {parent} 1 1 {terminal} -1 4194304 0 0 0 0 5 5 0 0 20 0 1 0 {started} 1 1 0"
        status = f"Tgid:\t{pid}\nUid:\t{os.getuid()}\t0"
        self.put(f"proc/{pid}", stat=stat, statm=f"{pages} {pages} 0 0 0 0 0", status=status)

    def adopt(self, *pids):
        """Let real processes be seen on this machine."""
        for pid in pids:
            (self.root / f"proc/{pid}").symlink_to(f"/proc/{pid}")

    def mount(self, path, device="/dev/sda1", kind="ext4", used=10, size=100, inodes=(1000, 900)):
        """In GiB."""
        table = self.root / "proc/self/mountinfo"
        number = len(table.read_text().splitlines())
        table.write_text(f"{table.read_text()}{number} 1 8:{number} / {path} rw - {kind} {device} rw\n")
        free = int((size - used) * 1024)
        self.answers["statvfs", path] = [1 << 20, int(size * 1024), free, free, *inodes]
        self.put(path.lstrip("/"))

    def logs(self, message="", ago=60, earlier_boot=False, **fields):
        """Add to a persistent journal, oldest first. With no field it is a line of the kernel's."""
        self.put("var/log/journal")
        first = {"MESSAGE": "Linux version", "_TRANSPORT": "kernel", "_BOOT_ID": BOOT, "__REALTIME_TIMESTAMP": "1"}
        moment, boot = str(int((time.time() - ago) * 1e6)), "2" * 32 if earlier_boot else BOOT
        entry = {"MESSAGE": message, "__REALTIME_TIMESTAMP": moment, "_BOOT_ID": boot}
        self.answers.setdefault("journal", [first]).append(entry | (fields or {"_TRANSPORT": "kernel"}))

    def prints(self, program, answers):
        """A program that gives an answer for the first pattern that its arguments match, and otherwise fails."""
        cases = ""
        for number, (pattern, answer) in enumerate(answers.items()):
            file = self.home.write(
                f"answers/{program}-{number}", answer if isinstance(answer, str) else json.dumps(answer)
            )
            cases += f"{pattern}) /bin/cat '{file}';;\n"
        self.home.program(program, f'case "$*" in\n{cases}*) exit 1;;\nesac')

    def live(self, env=None):
        """Only the programs that the test made are on PATH."""
        return rooted({**self.home.env, "PATH": str(self.home.bin), **(env or {})}, self.root, answers=self.answers)

    def ask(self, name, /, env=None, audience=None, **arguments):
        tool, live = catalogue()[name], self.live(env)
        return attempt(tool, tool.check(arguments), context_of(live, live.env, audience=audience))

    def findings(self, name):
        outcome = self.ask(name)
        assert outcome.ok, outcome.message
        return [f"{each['level']}: {each['text']} -> {each['next']}" for each in outcome.result["findings"]]

    def diagnose(self, complaint="", env=None):
        outcome = self.ask("system_diagnose", env, complaint=complaint)
        assert outcome.ok and "failed (" not in str(outcome.result) and "made no sense" not in str(outcome.result), (
            outcome
        )
        return outcome

    def recorded(self, env=None):
        return record(self.live(env), time.monotonic() + 60).content


def replay(content, complaint="", audience=None):
    context = context_of(Replay(content), {}, understand(complaint) if complaint else None, audience)
    return attempt(catalogue()["system_diagnose"], {}, context)
