"""Put the peers in the guest, and keep the lines that they print with a fault and not without it."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lab import machine, trials
from lab.faults import HEALTHY
from lab.faults.fault import Fault
from lab.install import HOST_PIP, ROOT, chroot
from lab.peers.evidence import file_of
from lab.trials import Outcome

FOLDER = "/opt/peers"
INXI = "inxi -Fxz -c0 -y -1 --tty"
LOCK = machine.HERE.parent / "requirements/lab-peers.lock"
ASK_MCP = rf"""address=$XDG_RUNTIME_DIR/mcp.sock
test -S $address || systemd-run --user --quiet --unit=mcp -E PYTHONPATH={FOLDER}/python \
    -E LINUX_MCP_HOST_MODE=local-only -E LINUX_MCP_LOG_DIR=$XDG_RUNTIME_DIR/mcp -E FASTMCP_CHECK_FOR_UPDATES=off \
    -p StandardError=truncate:$XDG_RUNTIME_DIR/mcp.log python3 {FOLDER}/mcp_client.py $address
retry "test -S $address || ! systemctl --user is-active mcp" 600
test -S $address || {{ cat $XDG_RUNTIME_DIR/mcp.log; exit 1; }}
python3 -Sc 'import socket, sys
server = socket.socket(socket.AF_UNIX); server.connect(sys.argv[1]); print(server.makefile().read())' $address"""


def _fetch() -> None:
    """The guest has no network, so the host downloads for it: Debian's inxi, with Perl, and the locked server."""
    folder = ROOT / FOLDER.lstrip("/")
    shutil.rmtree(folder, ignore_errors=True)
    for each in ("apt/lists/partial", "apt/archives/partial", "debs"):
        (folder / each).mkdir(parents=True)
    places = {"": ROOT, "::State::status": ROOT / "var/lib/dpkg/status", "::State::lists": folder / "apt/lists"}
    apt = ["apt-get", "-qq", *(f"-oDir{key}={path}" for key, path in (places | {"::Cache": folder / "apt"}).items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", "inxi"], check=True)
    for package in folder.glob("apt/archives/*.deb"):
        subprocess.run(["dpkg-deb", "-x", package, folder / "debs"], check=True)
    for_guest = [
        "--python-version=3.13",
        "--ignore-requires-python",
        "--only-binary=:all:",
        "--no-deps",
        "--no-compile",
    ]
    subprocess.run([*HOST_PIP, "install", *for_guest, "--no-compile", "-t", folder / "python", "-r", LOCK], check=True)
    chroot(f"python3 -m compileall -qq {FOLDER}/python || true")
    shutil.copy(LOCK, folder)


def _install() -> None:
    fetched_for = ROOT / FOLDER.lstrip("/") / LOCK.name
    if not fetched_for.exists() or fetched_for.read_bytes() != LOCK.read_bytes():
        _fetch()
    shutil.copy(Path(__file__).with_name("mcp_client.py"), fetched_for.parent)
    files = f"-C {FOLDER}/debs . -C / .{FOLDER}/python .{FOLDER}/mcp_client.py"
    machine.run("tar -xC / --keep-directory-symlink", stdin=chroot(f"tar -c {files}"), timeout=900)


@contextmanager
def installed() -> Iterator[None]:
    """The peers do not stay."""
    machine.save("without-peers")
    try:
        _install()
        yield
    finally:
        machine.restore("without-peers")


def _lines(value: Any) -> Iterator[str]:
    """A record of plain values stays on one line, so that a process keeps its figures beside it."""
    if isinstance(value, dict) and all(isinstance(each, str | float | None | int) for each in value.values()):
        yield from " ".join(f"{key}={each}" for key, each in value.items()).splitlines()
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _lines(each)
    else:
        yield from str(value).splitlines()


def _ask(account: str) -> dict[str, list[str]]:
    inxi = machine.run(INXI, account=account, timeout=600).stdout
    results = json.loads(machine.run(ASK_MCP, account=account, timeout=900).stdout)
    mcp = (
        f"{tool}: {line}"
        for tool, result in results
        for line in _lines(result.get("structuredContent") or result["content"])
    )
    return {"inxi": inxi.splitlines(), "linux-mcp-server": [" ".join(line.split()) for line in mcp]}


def record(faults: Sequence[Fault]) -> bool:
    """The healthy machine is asked twice, which shows the lines that change with no fault."""
    with installed():
        healthy = {account: _ask(account) for account in sorted({each.account for each in faults} | {"ana"})}

        def trial(fault: Fault) -> Outcome:
            if fault.cause:
                trials.induce(fault)
            before = healthy[fault.account]
            new = {
                peer: [line for line in dict.fromkeys(lines) if line not in before[peer]]
                for peer, lines in _ask(fault.account).items()
            }
            file_of(fault).write_text(json.dumps(new, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
            return Outcome(True, ", ".join(f"{len(lines)} new lines from {peer}" for peer, lines in new.items()))

        return trials.run_each([HEALTHY[0], *faults], trial)
