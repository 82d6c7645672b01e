"""A real session bus for a scratch home, with `busctl` as the outside client."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

from support.home import eventually

NAME = "org.hornero.Assistant1"
OBJECT = (NAME, "/org/hornero/Assistant1", NAME)
_DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
_CLIENT = """
import json, sys, pydbus
assistant = pydbus.SessionBus().get("org.hornero.Assistant1")
for line in sys.stdin:
    method, *arguments = json.loads(line)
    print(json.dumps(getattr(assistant, method)(*arguments)), flush=True)
"""


@contextmanager
def running(home, program, *arguments, **options):
    """A program that runs until the block ends."""
    process = home.start(*arguments, program=program, **{"stderr": subprocess.DEVNULL, **options})
    try:
        yield process
    finally:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        for pipe in filter(None, (process.stdin, process.stdout)):
            pipe.close()


@contextmanager
def session_bus(home):
    """A bus with no systemd behind it. Every later command of this home finds it."""
    with running(home, "dbus-daemon", "--session", "--nofork", "--print-address", env=_data_home(home)) as daemon:
        home.env["DBUS_SESSION_BUS_ADDRESS"] = daemon.stdout.readline().decode().strip()
        yield Bus(home)


def managed_bus(home):
    """The bus of a `user_session`, restarted so that it finds what setup installs."""
    home.systemctl("set-environment", *map("=".join, _data_home(home).items()))
    home.systemctl("restart", "dbus.service")
    eventually(lambda: Bus(home).has("org.freedesktop.systemd1"))
    return Bus(home)


def _data_home(home):
    """dbus-daemon takes the home from the password file, and not from HOME."""
    return {"XDG_DATA_HOME": str(home.path / ".local/share")}


def json_lines(path):
    """The whole lines of a file that is still being written."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []


class Bus:
    def __init__(self, home):
        self.home = home

    def busctl(self, *arguments, **options):
        ran = self.home.run("--user", "--json=short", "--timeout=60", *arguments, program="busctl", **options)
        assert ran.status == 0, ran.text
        return json.loads(ran.out)["data"] if ran.out else None

    def call(self, method, signature=None, *arguments, **options):
        words = [str(each).lower() if isinstance(each, bool) else each for each in arguments]
        answer = self.busctl("call", "--", *OBJECT, method, *([signature, *words] if signature else []), **options)
        return answer[0] if answer else None

    def read(self, *call):
        return json.loads(self.call(*call))

    def ask(self, text="Hello", conversation="", mode="", **options):
        return self.call("Ask", "sss", text, conversation, mode, **options)

    def state(self):
        return self.busctl("get-property", *OBJECT, "State")

    def error(self, method, *typed):
        """The name and the message. busctl would show only the message."""
        ran = self.home.run(
            "--print-reply", f"--dest={NAME}", OBJECT[1], f"{NAME}.{method}", *typed, program="dbus-send"
        )
        assert ran.status != 0, ran.text
        name, _, message = ran.err.removeprefix("Error ").strip().partition(": ")
        return name.removeprefix(f"{NAME}.Error."), message

    def has(self, name=NAME):
        return self.busctl("call", *_DAEMON, "NameHasOwner", "s", name)[0]

    @contextmanager
    def monitor(self):
        path = self.home.path / f"monitor-{os.urandom(4).hex()}"
        with path.open("wb") as file, running(self.home, "busctl", "--user", "--json=short", "monitor", stdout=file):
            eventually(lambda: self.has("org.freedesktop.DBus") and json_lines(path))
            yield Traffic(path)

    @contextmanager
    def client(self):
        """A pydbus client that stays on the bus, as a window does."""
        with running(self.home, sys.executable, "-c", _CLIENT, stdin=subprocess.PIPE) as process:

            def call(*words):
                process.stdin.write(json.dumps(words).encode() + b"\n")
                process.stdin.flush()
                return json.loads(process.stdout.readline())

            yield call


class Traffic:
    def __init__(self, path):
        self._path = path

    def messages(self, *members):
        return [each for each in json_lines(self._path) if each.get("member") in members]

    def of(self, member):
        return [each["payload"]["data"] for each in self.messages(member)]

    def signals(self, run, *members):
        """(member, arguments after the run's id), in order."""
        found = [(each["member"], each["payload"]["data"]) for each in self.messages(*members)]
        return [(member, data[1:]) for member, data in found if data[0] == run]

    def wait(self, run, member):
        return eventually(lambda: self.signals(run, member))[0][1]

    def outcome(self, run):
        return json.loads(self.wait(run, "RunEnded")[0])

    def states(self):
        return [data[1]["State"]["data"] for data in self.of("PropertiesChanged") if data[0] == NAME]
