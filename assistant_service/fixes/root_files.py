"""The few changes to root's files that no service of the system offers. Each is a fixed command under sudo."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from assistant_service.core.errors import AssistantError
from assistant_service.core.text import one_line
from assistant_service.core.translation import tr
from assistant_service.fixes.controls import Control
from assistant_service.fixes.privilege import run_as_root
from assistant_service.fixes.proposal import Check, HalfMade, NothingDone, Proposal
from assistant_service.machine.machine import Live
from assistant_service.sources.locales import normalised
from assistant_service.sources.name_resolution import STUB, resolved

_PREFIX = r"[# \t]*"
# What has to be run before a file counts again.
_AFTERWARDS = {
    "": (),
    "networkmanager": ("nmcli", "general", "reload", "conf"),
    "locales": ("locale-gen",),
    # A restart would end the session, and systemd 252's unit has no reload.
    "logind": ("systemctl", "kill", "--signal=HUP", "systemd-logind.service"),
}
_LOGIND_CONF = "/etc/systemd/logind.conf"
_RESOLV_CONF, _KEPT_SUFFIX = "/etc/resolv.conf", ".before-hornero"
_OF_RESOLVED = "/run/systemd/resolve/stub-resolv.conf"
_OF_NETWORKMANAGER = ("/run/NetworkManager/resolv.conf", "/run/NetworkManager/no-stub-resolv.conf")


class FileLine(NamedTuple):
    """`prefix` is its indentation and any #, and `text` the rest."""

    path: str
    number: int
    prefix: str
    text: str


def _lines(machine: Live, path: str) -> list[FileLine]:
    parts = re.findall(rf"(?m)^({_PREFIX})(.*)$", machine.read(path) or "")
    return [FileLine(path, number, prefix, text) for number, (prefix, text) in enumerate(parts, 1)]


def lines_of(machine: Live, path: str, pattern: str) -> list[FileLine]:
    """Those that are in force and begin with a match."""
    return [each for each in _lines(machine, path) if "#" not in each.prefix and re.match(pattern, each.text)]


def _read_prefix(machine: Live, path: str, number: str, text: str, then: str) -> str:
    line = next((each for each in _lines(machine, path) if (str(each.number), each.text) == (number, text)), None)
    return line.prefix if line else "another line"


def _write_prefix(machine: Live, value: str, path: str, number: str, text: str, then: str) -> None:
    """Nothing of the line's own text gets into sed's script."""
    assert re.fullmatch(_PREFIX, value)
    script = f"--expression={int(number)}s/^[#[:blank:]]*/{value}/"
    run_as_root(machine, ["sed", "--sandbox", "--in-place", "--follow-symlinks", script, "--", path])
    if command := _AFTERWARDS[then]:
        try:
            run_as_root(machine, command)
        except NothingDone as refusal:
            raise HalfMade(refusal.code, refusal.what) from refusal


def _read_resolver(machine: Live) -> str:
    link = Path(_RESOLV_CONF)
    return f"a link to {link.readlink()}" if link.is_symlink() else "a file"


def _write_resolver(machine: Live, value: str) -> None:
    kept = Path(_RESOLV_CONF + _KEPT_SUFFIX)
    if value == (f"a link to {kept.readlink()}" if kept.is_symlink() else "a file") and os.path.lexists(kept):
        run_as_root(machine, ["mv", "--no-target-directory", "--", str(kept), _RESOLV_CONF])
    elif value.startswith("a link to "):
        backup = ("--backup=simple", f"--suffix={_KEPT_SUFFIX}", "--no-target-directory")
        run_as_root(machine, ["ln", "--symbolic", *backup, "--", value.removeprefix("a link to "), _RESOLV_CONF])
    else:
        raise NothingDone("undo.impossible", tr("The earlier file, {kept}, has been removed.", kept=kept))


_LINE = Control("root.line", _read_prefix, _write_prefix, settles=0)
_RESOLVER = Control("root.resolv-conf", _read_resolver, _write_resolver, settles=0)


def _set_prefix(machine: Live, proposal: Proposal, line: FileLine, prefix: str, then: str) -> None:
    target, label = (
        (line.path, str(line.number), line.text, then),
        tr("{path}, line {number}", path=line.path, number=line.number),
    )
    proposal.set(machine, _LINE, target, label, prefix, lambda each: one_line(each + line.text))
    proposal.needs_terminal = True


def comment_out(machine: Live, proposal: Proposal, line: FileLine, then: str = "") -> None:
    _set_prefix(machine, proposal, line, f"# {line.prefix}", then)


def propose_hosts(machine: Live, site: str) -> Proposal:
    proposal = Proposal(
        tr("Stop /etc/hosts from redirecting {site}?", site=site),
        tr("/etc/hosts does not redirect that name."),
        tr("The name is looked up in DNS again, for every user."),
        {"site": site},
    )
    own = {"localhost", os.uname().nodename.lower()}
    for line in lines_of(machine, "/etc/hosts", r"\S"):
        names = set(line.text.partition("#")[0].lower().split()[1:])
        if site.lower() not in names:
            continue
        if names & own:
            what = tr("Line {number} of /etc/hosts also names this machine, so edit it by hand.", number=line.number)
            raise AssistantError("network.refused", what, "sudoedit /etc/hosts")
        comment_out(machine, proposal, line)
        if len(names) > 1:
            proposal.checks.append(
                Check(tr("other names"), False, tr("Line {number} has other names too.", number=line.number))
            )
    return proposal


def propose_resolv_conf(machine: Live) -> Proposal:
    servers = {path: re.findall(r"(?m)^nameserver (\S+)", machine.read(path) or "") for path in _OF_NETWORKMANAGER}
    usable = [path for path, found in servers.items() if found and STUB not in found]
    if not (target := _OF_RESOLVED if resolved(machine).running else next(iter(usable), "")):
        what = tr("Neither systemd-resolved nor NetworkManager has DNS servers that /etc/resolv.conf could point to.")
        raise AssistantError("network.no-manager", what)
    proposal = Proposal(
        tr("Point /etc/resolv.conf at your network's own DNS servers?"),
        tr("/etc/resolv.conf follows the network's manager."),
        tr(
            "Every program asks other servers. The old one is kept as {resolv_conf}{kept_suffix}.",
            resolv_conf=_RESOLV_CONF,
            kept_suffix=_KEPT_SUFFIX,
        ),
        {},
    )
    if machine.resolve(_RESOLV_CONF) != target:
        proposal.set(machine, _RESOLVER, (), _RESOLV_CONF, f"a link to {target}")
    proposal.needs_terminal = bool(proposal.edits)
    return proposal


def propose_lid(machine: Live, setting: str) -> Proposal:
    """Without its line, HandleLidSwitch suspends, and HandleLidSwitchExternalPower does as that does."""
    proposal = Proposal(
        tr("Let closing the lid suspend again?"),
        tr("{setting} is back at its default.", setting=setting),
        tr("If the lid is closed now, the machine may go to sleep at once."),
        {"setting": setting},
    )
    for path in (_LOGIND_CONF, *machine.glob(f"{_LOGIND_CONF}.d", "*.conf")):
        for line in lines_of(machine, path, rf"{setting}[ \t]*=[ \t]*(?:ignore|lock)\s*$"):
            comment_out(machine, proposal, line, "logind")
    if not proposal.edits:
        what = tr("No line under /etc/systemd sets {setting} to ignore or lock.", setting=setting)
        raise AssistantError("lid.not-found", what, "systemd-analyze cat-config systemd/logind.conf")
    return proposal


def propose_locale(machine: Live, name: str) -> Proposal:
    proposal = Proposal(
        tr("Generate the locale {name}?", name=name),
        tr("The locale {name} is generated. Programs use it when they are next started.", name=name),
        tr("All the locales in /etc/locale.gen are built again, which can take a minute."),
        {"name": name},
    )
    listed = [each for each in _lines(machine, "/etc/locale.gen") if re.fullmatch(r"\S+ [A-Z][\w-]+\s*", each.text)]
    # Arch's file has a few of them twice, the first time as an indented example.
    same = [each for each in listed if normalised(each.text.split()[0]) == normalised(name)]
    if not same:
        what = tr("/etc/locale.gen does not list {name}. On Fedora, install its glibc-langpack.", name=name)
        raise AssistantError("locale.not-found", what)
    if all("#" in each.prefix for each in same):
        _set_prefix(machine, proposal, same[-1], "", "locales")
    elif normalised(name) not in map(normalised, machine.run("locale", "-a").stdout.split()):
        raise AssistantError(
            "locale.not-generated", tr("{name} is chosen already, but not built.", name=name), "sudo locale-gen"
        )
    return proposal
