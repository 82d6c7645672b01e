"""A link and a route that work, and names or sites that do not."""

import re
from collections.abc import Iterator

from assistant_service.causes.cause import Certainty, Finding, Level, Proof, address, cause, fix
from assistant_service.causes.network_links import OFFLINE
from assistant_service.causes.network_routes import asking_the_router
from assistant_service.causes.unit_fixes import starting
from assistant_service.core.i18n import Detail, Message, _
from assistant_service.questions.complaint import Complaint
from assistant_service.sources.name_resolution import (
    GNOME_PROXY,
    LEADS_NOWHERE,
    STUB,
    DesktopProxy,
    Hosts,
    LocalProxy,
    LocalServers,
    Resolver,
    ResolverAuthor,
    SystemdResolved,
)
from assistant_service.sources.network import Network
from assistant_service.sources.source import IfNeeded, Unavailable
from assistant_service.sources.space_users import path_label

_RESOLVED = "systemd-resolved.service"


def _unanswered(
    resolver: Resolver, ask_resolved: IfNeeded[SystemdResolved | None], listening: IfNeeded[LocalServers | None]
) -> tuple[Message, Message] | None:
    """Why no server would answer, and what to do."""
    reconnect = _(
        "Reconnect. If that does not help, set the connection's DNS back to automatic (ipv4.ignore-auto-dns no)."
    )
    if not resolver.asks_this_machine:
        return None
    if STUB in resolver.servers:
        resolved = ask_resolved()
        # A container that shares the host's network has the host's resolver, and not its bus.
        if resolved and not resolved.running and not ((local := listening()) and STUB in local.dns):
            return _("it names systemd-resolved, which is not running"), _(
                "Start it: sudo systemctl enable --now systemd-resolved"
            )
        if resolver.upstream or (resolved and (resolved.has_servers or not resolved.running)):
            return None
        return _("it names systemd-resolved, which has no server to ask"), reconnect
    local = listening()
    if local is None and resolver.servers:
        raise Unavailable(_("The listening ports cannot be read."))
    # With no line at all, glibc asks this machine.
    if local and not local.dns.isdisjoint(("0.0.0.0", "::", *(resolver.servers or ["127.0.0.1"]))):
        return None
    if resolver.servers:
        return _("it names this machine, where no DNS server listens"), _(
            "Start that server (dnsmasq, unbound or the like), or mend /etc/resolv.conf."
        )
    return _("it has no nameserver line"), _("Reconnect, or mend /etc/resolv.conf.")


@cause(
    "dns-no-upstream",
    "network",
    _("no DNS server"),
    _("/etc/resolv.conf names none, or only a local one that is stopped or has no server to ask."),
    _("Reconnect, or set the connection's DNS back to automatic."),
    fits=OFFLINE,
    proof=Proof.LAB,
)
def no_upstream(
    resolver: Resolver,
    network: Network,
    resolved: IfNeeded[SystemdResolved | None],
    local: IfNeeded[LocalServers | None],
) -> Iterator[Finding]:
    if network.online and not resolver.dangling and (found := _unanswered(resolver, resolved, local)):
        evidence = [
            ("/etc/resolv.conf", found[0]),
            ("/proc/net/route", _("the default route through {link} is there", link=network.routes[0].link)),
        ]
        fixes = [*asking_the_router(network.uplinks, "dns"), fix("resolver_relink")]
        if STUB in resolver.servers and (stub := resolved()) and not stub.running:
            fixes = starting("system", _RESOLVED)
        elif resolver.servers and STUB not in resolver.servers:
            fixes = [fix("resolver_relink")]
        text = _("No DNS server is set, so names will not resolve.")
        yield Finding(Level.WARNING, text, found[1], evidence, about=("dns",), fixes=fixes)


@cause(
    "resolv-conf-dangling",
    "network",
    _("a resolv.conf that leads nowhere"),
    _("/etc/resolv.conf is a link to a file that does not exist."),
    _("Start the service that writes that file, or replace the link."),
    fits=OFFLINE,
    proof=Proof.LAB,
)
def dangling(resolver: Resolver) -> Iterator[Finding]:
    if resolver.dangling:
        target = resolver.dangling if resolver.dangling.startswith("/run/") else path_label(resolver.dangling)
        step = _("Point it at the file that your network's manager writes, or remove it and reconnect.")
        fixes = [fix("resolver_relink")]
        if "systemd/resolve" in resolver.dangling:
            fixes = [*starting("system", _RESOLVED), *fixes]
            step = _("Start the service that writes it: sudo systemctl enable --now systemd-resolved")
        text = _(
            "/etc/resolv.conf is a link to {target}, which does not exist, so names do not resolve.", target=target
        )
        evidence = [("/etc/resolv.conf", _("a link to {target}", target=target))]
        yield Finding(Level.WARNING, text, step, evidence, about=("dns",), fixes=fixes)


@cause(
    "vpn-dns-left-behind",
    "network",
    _("a VPN's DNS server that outlived it"),
    _("A comment in /etc/resolv.conf says that a VPN client wrote it, and no tunnel is up."),
    _("Connect the VPN again, or have the network's manager write the file anew."),
    fits=OFFLINE,
    explains=("dns-dead-server", "dns-no-upstream"),
    on_request=True,
    proof=Proof.LAB,
)
def left_by_vpn(author: ResolverAuthor, resolver: Resolver, network: Network) -> Iterator[Finding]:
    if author.vpn and network.online and not any(each.tunnel and each.up and each.addresses for each in network.links):
        text = _("{vpn} is not connected, and its DNS settings are still in /etc/resolv.conf.", vpn=author.vpn)
        step = _("Connect it again. Or remove the file, and restart NetworkManager or whatever manages the network.")
        evidence = [
            ("/etc/resolv.conf", _("its servers are {servers}", servers=list(map(address, resolver.servers)))),
            ("/sys/class/net", _("no tunnel is up")),
        ]
        yield Finding(
            Level.WARNING,
            text,
            step,
            evidence,
            Certainty.LIKELY,
            ("dns", "vpn", author.vpn),
            fixes=[fix("resolver_relink")],
        )


@cause(
    "hosts-override",
    "network",
    _("a site redirected in /etc/hosts"),
    _("/etc/hosts has a line for the name in the complaint."),
    _("Comment that line out."),
    fits=OFFLINE,
    on_request=True,
    proof=Proof.LAB,
)
def hosts_override(hosts: Hosts, complaint: Complaint) -> Iterator[Finding]:
    for site in (each for each in complaint.sites if each != "localhost"):
        bare = site.removeprefix("www.")
        name, entry = next(
            ((each, found) for each in (site, bare, f"www.{bare}") if (found := hosts.entry_for(each))), ("", None)
        )
        if entry:
            shown, blocked = Detail(name, "network", "site"), re.match(LEADS_NOWHERE, entry.address)
            text = _(
                "/etc/hosts sends {site} to {address}, so it is never looked up.",
                site=shown,
                address=address(entry.address),
            )
            step = _("Unless that is meant, put a # before line {line}: sudoedit /etc/hosts", line=entry.line)
            evidence = [
                (
                    "/etc/hosts",
                    _("line {line}: {address} {site}", line=entry.line, address=address(entry.address), site=shown),
                )
            ]
            certainty = Certainty.CERTAIN if blocked and name == site else Certainty.LIKELY
            fixes = [fix("hosts_release", site=shown)]
            yield Finding(Level.WARNING, text, step, evidence, certainty, (site,), only_when_asked=True, fixes=fixes)


@cause(
    "proxy-stale",
    "network",
    _("a proxy that is no longer there"),
    _("A proxy variable, or GNOME's proxy setting, names a port of this machine on which nothing listens."),
    _("Start the proxy, or remove the variable."),
    fits=OFFLINE,
    explains=("proxy-not-answering",),
)
def stale_proxy(
    proxies: list[LocalProxy], local: IfNeeded[LocalServers], of_desktop: DesktopProxy | None
) -> Iterator[Finding]:
    every = (*proxies, *(of_desktop.local if of_desktop else ()))
    if dead := [each for each in every if each.port not in local().tcp_ports]:
        port, names = Detail(str(dead[0].port), "network", "port"), [each.variable for each in dead]
        text = _(
            "{variable} sends programs to a proxy on port {port} of this machine, where nothing listens.",
            variable=names[0],
            port=port,
        )
        step = _(
            "Start that proxy, or remove the variable from your shell's start-up file or "
            "/etc/environment, and log in again."
        )
        if names[0] == GNOME_PROXY:
            step = _("Start that proxy, or switch it off: gsettings set {schema} mode none", schema=GNOME_PROXY)
        yield Finding(
            Level.WARNING,
            text,
            step,
            [
                ("gsettings" if names[0] == GNOME_PROXY else "environment", names),
                ("/proc/net/tcp", _("nothing listens on port {port}", port=port)),
            ],
            about=("proxy",),
            fixes=[fix("proxy_clear", port=port)],
        )
