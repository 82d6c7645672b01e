"""Links, route, DNS and listeners, from what the kernel already knows. No packet is sent."""

import re
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import counted, table
from assistant_service.catalogue.report import Finding, Level, present, report
from assistant_service.catalogue.sources import kernel
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.text import one_line

_SHOWN = 40
_ROUTE_UP, _ROUTE_REJECT = 0x1, 0x200
_SIGNAL = r" *(\S+): +\S+ +\S+ +(-?[0-9]{1,9})\.?"
# The link, gateway, flags and metric of a default route; and for IPv6 its gateway, flags and link.
_IPV4_DEFAULT = rf"(\S+)\t\w+\t([0-9A-F]{{8}})\t([0-9A-F]{{4,8}})\t\S+\t\S+\t(-?{kernel.COUNT})\t0{{8}}"
_IPV6_DEFAULT = r"\w+ 00 \w+ \w+ ([0-9a-f]{32}) \w+ \w+ \w+ ([0-9a-f]{8}) +(\S+)"


def _links(root: Path) -> list[Json]:
    import psutil  # here, so that the catalogue loads quickly

    addresses = psutil.net_if_addrs()
    signals = {name: int(level) for name, level in kernel.rows(root / "proc/net/wireless", _SIGNAL)}
    links = []
    for folder in kernel.entries(root / "sys/class/net"):
        state, name = kernel.label(folder / "operstate"), folder.name
        if state and name != "lo" and not name.startswith("veth"):
            kind = "wifi" if (folder / "wireless").exists() else "wired" if (folder / "device").exists() else "virtual"
            own = [each.address for each in addresses.get(name, ()) if each.family in (socket.AF_INET, socket.AF_INET6)]
            links.append(
                present(
                    name=one_line(name),
                    kind=kind,
                    up=state == "up" or (state == "unknown" and kernel.number(folder / "carrier") == 1),
                    addresses=[each for each in own if not each.startswith("fe80")],
                    signalDbm=signals[name] if signals.get(name, 0) < 0 else None,
                )
            )
    return sorted(links, key=lambda link: (link["kind"] == "virtual", not link["up"]))[:_SHOWN]


def _default_routes(root: Path) -> list[Json]:
    old = sorted(kernel.rows(root / "proc/net/route", _IPV4_DEFAULT), key=lambda row: int(row[3]))
    new = kernel.rows(root / "proc/net/ipv6_route", _IPV6_DEFAULT)
    routes = [(link, int(gateway, 16).to_bytes(4, sys.byteorder), flags) for link, gateway, flags, _ in old]
    routes += [(link, bytes.fromhex(gateway), flags) for gateway, flags, link in new]
    return [
        present(link=one_line(link), gateway=str(ip_address(gateway)) if any(gateway) else None)
        for link, gateway, flags in routes
        if int(flags, 16) & (_ROUTE_UP | _ROUTE_REJECT) == _ROUTE_UP
    ]


def _name_servers(root: Path) -> list[str]:
    def listed(name: str) -> list[str]:
        return re.findall(r"^\s*nameserver\s+([\w.:%]+)", kernel.read(root / name) or "", re.MULTILINE)

    servers = listed("etc/resolv.conf")
    return listed("run/systemd/resolve/resolv.conf") or servers if servers == ["127.0.0.53"] else servers


def _listeners(root: Path) -> list[Json] | None:
    import psutil

    with suppress(psutil.Error, OSError):
        found = {
            (each.laddr.port, "tcp" if each.type == socket.SOCK_STREAM else "udp", each.laddr.ip): each.pid
            for each in psutil.net_connections("inet")
            if each.laddr and (each.status == psutil.CONN_LISTEN or (each.type == socket.SOCK_DGRAM and not each.raddr))
        }
        return [
            {"port": port, "protocol": protocol, "address": address, "process": kernel.label(root / f"proc/{pid}/comm")}
            for (port, protocol, address), pid in sorted(found.items(), key=lambda each: (each[0][1], each[0]))
        ]
    return None


def _findings(root: Path, links: list[Json], routes: list[Json], servers: list[str]) -> Iterator[Finding]:
    for radio in kernel.entries(root / "sys/class/rfkill"):
        if kernel.label(radio / "type") == "wlan" and not routes:
            if kernel.number(radio / "hard"):
                yield Finding(
                    Level.WARNING, "Wi-Fi is turned off by a switch.", "Use the machine's Wi-Fi key or switch."
                )
            elif kernel.number(radio / "soft"):
                yield Finding(Level.WARNING, "Wi-Fi is turned off (flight mode).", "Turn it on: rfkill unblock wifi")
    if not any(link["up"] for link in links):
        yield Finding(Level.CRITICAL, "No network link is up.", "Plug in the cable, or join a Wi-Fi network.")
    elif not routes:
        yield Finding(Level.WARNING, "There is no default route to the internet.", "Reconnect, and check the router.")
    elif not servers:
        yield Finding(
            Level.WARNING, "No DNS server is set, so names will not resolve.", "Reconnect, or mend /etc/resolv.conf."
        )
    for link in links:
        if level := thresholds.WIFI_SIGNAL.level(link.get("signalDbm")):
            yield Finding(
                level,
                f"The Wi-Fi signal on {link['name']} is weak: {link['signalDbm']} dBm.",
                "Move nearer to the router.",
            )


def explain_network(context: Context) -> Outcome:
    root = context.root
    links, routes, servers, listeners = _links(root), _default_routes(root), _name_servers(root), _listeners(root)
    route = f"default route through {routes[0]['link']}" if routes else "no default route"
    return report(
        f"Network: {counted(sum(link['up'] for link in links), 'link')} up, {route}.",
        table(
            (
                each["name"],
                each["kind"],
                "up" if each["up"] else "down",
                " ".join(each["addresses"]),
                f"{each['signalDbm']} dBm" if "signalDbm" in each else "",
            )
            for each in links
        ),
        table(
            [
                *(("Gateway", each["gateway"]) for each in routes if "gateway" in each),
                ("DNS", " ".join(servers) or "none"),
            ]
        ),
        table(
            ((f"{each['port']}/{each['protocol']}", each["address"], each["process"]) for each in listeners or ()),
            "Listening",
        ),
        findings=_findings(root, links, routes, servers),
        result={
            "links": links,
            "defaultRoutes": routes,
            "dns": servers,
            "listenerCount": None if listeners is None else len(listeners),
            "listeners": listeners and listeners[:_SHOWN],
        },
    )


SYSTEM_NETWORK = Tool(
    "system_network",
    ("system", "network"),
    "Network links and addresses, default route, DNS, Wi-Fi signal and listening ports. Sends no packet.",
    "network",
    explain_network,
    fast=True,
    vocabulary=Vocabulary(
        sure="""vpn, my internet|connection, internet + down|work|drop|out|funciona|cae|anda, wifi, wi fi, wlan,
        wlan0, eth0, ethernet, dns, dhcp, networkmanager, nmcli, rfkill, resolv, ipv4, ipv6, localhost, netstat,
        ip address|addr, my|mi|local ip, direccion ip, default route|gateway, puerta de enlace, name resolution,
        resolve host|hostname, network|host + unreachable, no route to host, connection refused|reset|timed,
        eaddrinuse, address already in use, no internet, sin internet|conexion|red, packet loss,
        err name not resolved, nxdomain, name or service not known,
        port|puerto + listen|open|use|abierto|escucha|escuchando|usa|ocupado, listening + on,
        whats|what|who|anything listening, escuchando en""",
        likely="""internet|wifi|network|connection|download|conexion|red|descarga + @slow, network, internet, net,
        la|de|mi red, connection, connectivity, conexion, connect, conectado, conectar, conecta, disconnect,
        desconecta, offline, online, ip, router, gateway, ping, lan, wireless, inalambrica, signal, senal, port,
        puerto, latency, latencia, airplane|flight mode, modo avion, navegar,
        website|site|page|web|webpage|pagina + load|open|reach|timeout|carga|cargan|abre|abren,
        cable + detect|plug|network|conectado, hotspot, modem, bandwidth, buffering, mbps, timed out, timeout,
        unreachable, ssh + connect|reach, cobertura, firewall, browse, time out,
        on|using|en 22|80|443|3000|3306|5000|5432|6379|8000|8080""",
    ),
)
