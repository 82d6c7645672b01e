"""How a name becomes an address here: resolv.conf, systemd-resolved, /etc/hosts, and a proxy that does it for us."""

import re
from typing import NamedTuple

from assistant_service.core.i18n import _
from assistant_service.machine.machine import Hide, Machine, checksum, matches
from assistant_service.sources import journal
from assistant_service.sources.journal import Entry, JournalAccess
from assistant_service.sources.processes import Processes
from assistant_service.sources.source import Unavailable, source

LEADS_NOWHERE = r"127\.|0\.0\.0\.0$|::1?$"
STUB = "127.0.0.53"
_SERVER = r"^[ \t]*nameserver[ \t]+([\w.:%-]+)"
_HOSTS_LINE = r"[ \t]*([0-9a-fA-F.:]+)[ \t]+([^#\n]+)"
PROXIES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
_LOCAL_PROXY = r"(?:\w+://)?(?:[^/]*@)?(?:localhost|127\.[\d.]+|\[::1\]):(\d{1,5})/?"
# It goes back and forth between these two only for a server that answers neither.
_FALLBACK = r"Using degraded feature set (?:TCP instead of UDP|UDP instead of TCP) for DNS server ([\w:.]*\w)"
_VPN = r"(?i)^#.*?\b(tailscale|nordvpn|mullvad|proton ?vpn|expressvpn|surfshark|openvpn|vpnc|cloudflare-warp)"
GNOME_PROXY = "org.gnome.system.proxy"
_LATELY = 300
_RESOLVED = "org.freedesktop.resolve1"


class Resolver(NamedTuple):
    """`servers` are those of resolv.conf, and `upstream` those of systemd-resolved. `dangling` is a missing target."""

    servers: list[str]
    upstream: list[str]
    dangling: str

    @property
    def in_use(self) -> list[str]:
        return self.upstream or self.servers if self.servers == [STUB] else self.servers

    @property
    def asks_this_machine(self) -> bool:
        return all(re.match(LEADS_NOWHERE, each) for each in self.servers)


class LocalServers(NamedTuple):
    """The addresses on which something listens at port 53, and the TCP ports on which anything does."""

    dns: frozenset[str]
    tcp_ports: frozenset[int]


class SystemdResolved(NamedTuple):
    running: bool
    has_servers: bool


class ResolverAuthor(NamedTuple):
    """The VPN client that a comment in resolv.conf names, if any."""

    vpn: str


class DnsTrouble(NamedTuple):
    """systemd-resolved's complaints of the last minutes, by server, newest first."""

    fallbacks: dict[str, list[Entry]]


class HostsEntry(NamedTuple):
    line: int
    address: str


class Hosts(NamedTuple):
    entries: dict[str, HostsEntry]

    def entry_for(self, name: str) -> HostsEntry | None:
        return self.entries.get(name) or self.entries.get(_stand_in(name))


class LocalProxy(NamedTuple):
    variable: str
    port: int


class DesktopProxy(NamedTuple):
    """Each HOST:PORT that GNOME's settings name, if they are in use."""

    addresses: list[str]

    @property
    def local(self) -> list[LocalProxy]:
        found = (re.fullmatch(_LOCAL_PROXY, each) for each in self.addresses)
        return [LocalProxy(GNOME_PROXY, int(url[1])) for url in found if url]


def _servers(machine: Machine, path: str) -> list[str] | None:
    text = machine.read(path, matches(_SERVER))
    return None if text is None else re.findall(_SERVER, text, re.MULTILINE)


@source(_("the DNS settings"), tool="system_network")
def resolver(machine: Machine) -> Resolver:
    servers, upstream = _servers(machine, "/etc/resolv.conf"), _servers(machine, "/run/systemd/resolve/resolv.conf")
    target = machine.link("/etc/resolv.conf") if servers is None else None
    return Resolver(servers or [], upstream or [], re.sub(r"^\.\.", "", target or ""))


@source(_("systemd-resolved"), tool="system_network")
def resolved(machine: Machine, resolver: Resolver | None = None, processes: Processes | None = None) -> SystemdResolved:
    """Its own resolv.conf leaves out fallback servers and those on another port: see org.freedesktop.resolve1(5)."""
    if resolver and resolver.upstream and processes and processes.named("systemd-resolved"):
        return SystemdResolved(True, True)

    def any_in(name: str) -> list[object] | None:
        get = ("/org/freedesktop/resolve1", "org.freedesktop.DBus.Properties", "Get", f"{_RESOLVED}.Manager", name)
        servers: list[object] | None = machine.call(_RESOLVED, *get, keep=lambda servers, hide: [[]] * len(servers))
        return servers

    servers = any_in("DNS")
    return SystemdResolved(servers is not None, servers is not None and bool(servers or any_in("FallbackDNS")))


@source(_("the DNS settings"), tool="system_network")
def resolver_author(machine: Machine) -> ResolverAuthor:
    def names(text: str) -> list[str]:
        return re.findall(_VPN, text, re.MULTILINE)

    return ResolverAuthor(next(iter(machine.extract("/etc/resolv.conf", names)), ""))


@source(_("systemd-resolved's log"), tool="system_logs")
def dns_trouble(machine: Machine, access: JournalAccess) -> DnsTrouble:
    access.require()
    selection, found = (journal.since(machine, _LATELY), "--identifier=systemd-resolved"), DnsTrouble({})
    for each in journal.matching(machine, access, "dns fallbacks", _FALLBACK, *selection):
        found.fallbacks.setdefault(re.findall(_FALLBACK, each.text)[0], []).append(each)
    return found


def _stand_in(name: str) -> str:
    return f"{checksum(name)}.invalid"


def _keep_hosts(text: str, hide: Hide) -> str:
    """A name can be looked up in a recording, but not read from it. Each line keeps its number."""
    rows = (re.match(_HOSTS_LINE, line) for line in text.split("\n"))
    return "".join(f"{row[1]} {' '.join(map(_stand_in, row[2].lower().split()))}\n" if row else "\n" for row in rows)


@source(_("/etc/hosts"), tool="system_network")
def hosts(machine: Machine) -> Hosts:
    entries: dict[str, HostsEntry] = {}
    for number, line in enumerate((machine.read("/etc/hosts", _keep_hosts) or "").split("\n"), 1):
        if row := re.match(_HOSTS_LINE, line):
            for name in row[2].lower().split():
                entries.setdefault(name, HostsEntry(number, row[1]))
    return Hosts(entries)


def _keep_port(url: str, hide: Hide) -> str:
    found = re.fullmatch(_LOCAL_PROXY, url)
    return f"localhost:{found[1]}" if found else ""


@source(_("the proxy settings"), tool="system_network")
def local_proxies(machine: Machine) -> list[LocalProxy]:
    """Whether a proxy elsewhere answers could be learned only by sending it a packet."""
    found = ((name, re.fullmatch(_LOCAL_PROXY, machine.variable(name, _keep_port))) for name in PROXIES)
    return [LocalProxy(name, int(url[1])) for name, url in found if url]


@source(_("the desktop's proxy"), tool="system_network")
def desktop_proxy(machine: Machine) -> DesktopProxy:
    """A recording keeps only a proxy on this machine."""
    keep = matches(rf"^{GNOME_PROXY}\S* (?:mode '\w+'|host '(?:localhost|127\.[\d.]+)'|port \d+)$")
    text = machine.output("gsettings", "list-recursively", GNOME_PROXY, keep=keep) or ""
    if f"{GNOME_PROXY} mode 'manual'" not in text:
        return DesktopProxy([])
    hosts, ports = (dict(re.findall(rf"(?m)^(\S+) {key} '?([^'\n]+)'?$", text)) for key in ("host", "port"))
    return DesktopProxy([f"{host}:{ports[schema]}" for schema, host in hosts.items() if ports.get(schema, "0") != "0"])


@source(_("the listening ports"), tool="system_network")
def local_servers(machine: Machine) -> LocalServers:
    if (found := machine.listeners()) is None:
        raise Unavailable(_("The listening ports cannot be read."))
    return LocalServers(
        frozenset(address for _protocol, port, address, _pid in found if port == 53),
        frozenset(port for protocol, port, _address, _pid in found if protocol == "tcp"),
    )
