"""A scratch home in which the installed `horneroctl` runs with a clean environment."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

HORNEROCTL = Path(sys.executable).with_name("horneroctl")
REPOSITORY = Path(__file__).parents[2]
# Hermes reads the whole bundle for every run, which is most of what a run costs, and no test leaves loopback.
_ONE_CERTIFICATE = str(min(Path("/etc/ssl/certs").glob("*.pem")))


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out.splitlines()[-1])

    @property
    def data(self):
        return self.json["data"]

    @property
    def result(self):
        return self.json["result"]

    @property
    def frames(self):
        return [json.loads(line) for line in self.out.splitlines()[:-1]]


class Home:
    def __init__(self, path, horneroctl=HORNEROCTL):
        self.path = Path(path)
        self.horneroctl = str(horneroctl)
        self.bin = self.path / "bin"
        self.bin.mkdir(parents=True, exist_ok=True)
        (self.path / "run").mkdir(mode=0o700, exist_ok=True)
        self.env = {
            "HOME": str(self.path),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(self.path / "run"),
            "AWS_EC2_METADATA_DISABLED": "true",
            "HERMES_GATEWAY_MAX_STARTS": "0",
            "SSL_CERT_FILE": _ONE_CERTIFICATE,
        }

    def write(self, name, content, mode=0o600):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        return path

    def program(self, name, script):
        """Put a shell script first on PATH."""
        return self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n", 0o755)

    def start(self, *arguments, env=None, program=None, **options):
        """Start horneroctl, or another `program`."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(
            self.wrap([str(program or self.horneroctl), *map(str, arguments)]),
            env={name: value for name, value in {**self.env, **(env or {})}.items() if value is not None},
            cwd=self.path,
            start_new_session=True,
            **options,
        )

    def wrap(self, argv):
        return argv

    def processes(self):
        """Every live process that was started with this home."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.path) and process.pid != os.getpid():
                    found.append(process)
        return found

    def command_lines(self):
        """Of those processes, less any that ends while they are read."""
        found = []
        for process in self.processes():
            with suppress(psutil.Error):
                found.append(process.cmdline())
        return found

    def run(self, *arguments, env=None, input=None, **options):
        if input is not None:
            options["stdin"] = subprocess.PIPE
        return finish(self.start(*arguments, env=env, **options), input)


def finish(process, input=None):
    """Wait for a command. No command may ever show a traceback."""
    try:
        out, err = process.communicate(input.encode() if isinstance(input, str) else input, timeout=120)
    finally:
        process.kill()
    ran = Ran(process.returncode, (out or b"").decode(), (err or b"").decode())
    assert "Traceback" not in ran.text, ran.text
    return ran


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value
