"""A link that does not come up, from the radio to the address. Each rule keeps quiet while another link leads out."""

import re
from collections.abc import Iterator

from assistant_service.causes.cause import Certainty, Finding, Level, Proof, address, ago, cause, fix, log_line
from assistant_service.core.i18n import _
from assistant_service.questions.complaint import Complaint
from assistant_service.sources.hardware import DriverLog, PciDevice
from assistant_service.sources.network import ConnectionLog, Network, NetworkManager, Radio
from assistant_service.sources.source import IfNeeded, Unavailable

OFFLINE = ("network", "packages")
DOWNSTREAM = ("no-link", "no-default-route", "dhcp-no-lease", "dns-no-upstream")
# NMDeviceState and NMDeviceStateReason.
_NEEDS_SECRETS, _GETTING_ADDRESS = 60, 70
_NO_ADDRESS_GIVEN, _NO_SECRETS = 5, 7
_CABLE_WORDS = ("cable", "ethernet", "wired", "lan")
_WRONG_KEY = r"pre-shared key|WRONG_KEY|psk mismatch|4-Way handshake failed"


def links_seen(network: Network) -> tuple[str, object]:
    states = [
        _("{link} is up", link=each.name) if each.up else _("{link} is down", link=each.name)
        for each in network.physical
    ]
    return "/sys/class/net", states or _("there is no network interface")


def route_missing(network: Network) -> list[tuple[str, object]]:
    return [] if network.routes else [("/proc/net/route", _("there is no default route"))]


@cause(
    "wifi-rfkill",
    "network",
    _("Wi-Fi switched off"),
    _("A wlan entry in /sys/class/rfkill is blocked, or NetworkManager's WirelessEnabled is false."),
    _("Switch it on, in the settings or with the machine's key."),
    fits=OFFLINE,
    explains=(*DOWNSTREAM, "cable-unplugged", "wifi-wrong-password"),
    proof=Proof.LAB,
)
def wifi_blocked(radios: list[Radio], network: Network, manager: NetworkManager | None) -> Iterator[Finding]:
    wifi, has_wifi = (
        [each for each in radios if each.kind == "wlan"],
        any(each.kind == "wifi" for each in network.links),
    )
    if any(each.kind == "wifi" for each in network.uplinks):
        return
    if any(each.hard for each in wifi):
        text, step = (
            _("Wi-Fi is turned off by a switch."),
            _("Use the machine's Wi-Fi key or switch, or look in the firmware's setup."),
        )
        seen = ("/sys/class/rfkill", _("wlan is hard-blocked"))
    elif has_wifi and manager and not manager.wireless:
        text, step = (
            _("Wi-Fi is turned off (flight mode)."),
            _("Turn it on: nmcli radio wifi on, or rfkill unblock wifi"),
        )
        seen = ("NetworkManager", _("Wi-Fi is disabled"))
    elif any(each.soft for each in wifi):
        text, step = _("Wi-Fi is turned off (flight mode)."), _("Turn it on: rfkill unblock wifi")
        seen = ("/sys/class/rfkill", _("wlan is soft-blocked"))
    else:
        return
    fixes = [] if any(each.hard for each in wifi) else [fix("radio_set", kind="wifi", state="on")]
    evidence = [seen, links_seen(network), *route_missing(network)]
    finding = Finding(Level.WARNING, text, step, evidence, about=("wifi",), fixes=fixes)
    # With a cable in use it is a choice, and explains only a complaint about Wi-Fi itself.
    yield (
        finding._replace(level=Level.NOTICE, certainty=Certainty.POSSIBLE, only_when_asked=True, fits=("network",))
        if network.online
        else finding
    )


@cause(
    "wifi-wrong-password",
    "network",
    _("a wrong Wi-Fi password"),
    _("The handshake has failed since the last good connection, or NetworkManager gave up for lack of secrets."),
    _("Type the password again."),
    fits=OFFLINE,
    explains=(*DOWNSTREAM, "cable-unplugged"),
    proof=Proof.LAB,
)
def wrong_password(
    network: Network, manager: NetworkManager | None, read_log: IfNeeded[ConnectionLog | None]
) -> Iterator[Finding]:
    waiting = {each.name for each in network.physical if each.kind == "wifi" and not each.has_address}
    if not waiting:
        return
    log = read_log(only_when_asked=network.online)
    last = next(
        (each for each in (log.failures if log else ()) if re.search(f"{_WRONG_KEY}|EVENT-CONNECTED", each.text)), None
    )
    asked = [
        each
        for each in (manager.devices if manager else ())
        if each.name in waiting and (each.state == _NEEDS_SECRETS or each.reason == _NO_SECRETS)
    ]
    step = _("Type the password again in the network settings, or run: nmcli --ask device wifi connect NAME")
    if last and re.search(_WRONG_KEY, last.text):
        evidence = [("journal", _("{when}: {line}", when=ago(last.age), line=log_line(last.text))), links_seen(network)]
        yield Finding(
            Level.WARNING,
            _("The Wi-Fi network refuses the password."),
            step,
            evidence,
            Certainty.LIKELY,
            ("wifi",),
            only_when_asked=network.online,
        )
    elif asked:
        evidence = [("NetworkManager", _("{link} needs secrets", link=asked[0].name)), links_seen(network)]
        text = _("Wi-Fi is waiting for a password: the saved one was refused, or there is none.")
        yield Finding(Level.WARNING, text, step, evidence, Certainty.LIKELY, ("wifi",), only_when_asked=network.online)
    elif log is None and not network.online:
        raise Unavailable(_("The log of Wi-Fi connections cannot be read."))


@cause(
    "dhcp-no-lease",
    "network",
    _("no address from the router"),
    _("A link is up with no address, or one in 169.254/16; or NetworkManager waits for one, or has given up."),
    _("Reconnect, then restart the router."),
    fits=OFFLINE,
    explains=("no-link", "no-default-route", "dns-no-upstream", "cable-unplugged"),
    proof=Proof.LAB,
)
def no_lease(
    network: Network, manager: NetworkManager | None, read_log: IfNeeded[ConnectionLog | None]
) -> Iterator[Finding]:
    if network.online:
        return
    log = read_log()
    devices = {each.name: each for each in (manager.devices if manager else ())}
    gave_up = next((each for each in (log.failures if log else ())[:3] if "ip-config-unavailable" in each.text), None)
    for link in (each for each in network.physical if not each.has_address):
        device = devices.get(link.name)
        asking = device is not None and (device.state == _GETTING_ADDRESS or device.reason == _NO_ADDRESS_GIVEN)
        if asking or (link.up and (link.addresses or device is None)) or (gave_up and link.name in gave_up.text):
            text = _("{link} reaches the network, but gets no address from the router.", link=link.name)
            evidence: list[tuple[str, object]] = [
                ("ip address", [address(each) for each in link.addresses] or _("{link} has no address", link=link.name))
            ]
            evidence += [("NetworkManager", _("it is waiting for DHCP, or has given up"))] if asking or gave_up else []
            step = _("Reconnect. If other devices get no address either, restart the router.")
            yield Finding(
                Level.WARNING,
                text,
                step,
                evidence,
                Certainty.LIKELY if asking or gave_up or link.addresses else Certainty.POSSIBLE,
                (link.name,),
                fixes=[fix("network_reconnect", interface=link.name)] if device else [],
            )


@cause(
    "cable-unplugged",
    "network",
    _("an unplugged cable"),
    _("A wired link is enabled and has no carrier, and no other link leads out."),
    _("Check the cable, the dock and the router's port."),
    fits=OFFLINE,
    explains=("no-link",),
)
def cable_unplugged(network: Network, complaint: Complaint) -> Iterator[Finding]:
    dead = [each for each in network.physical if each.kind == "wired" and each.enabled and not each.up]
    if not dead or any(each.kind == "wired" and each.up for each in network.physical):
        return
    # Most laptops have an empty port, so beside Wi-Fi it counts only for someone who speaks of the cable.
    alone = not network.online and not any(each.kind == "wifi" for each in network.links)
    if alone or not {*_CABLE_WORDS, dead[0].name}.isdisjoint(complaint.words):
        text = _("No cable is plugged into {link}, or nothing is at its other end.", link=dead[0].name)
        evidence = [(f"/sys/class/net/{dead[0].name}/carrier", _("no carrier")), *route_missing(network)]
        step = _("Check the cable, the dock and the router's port.")
        yield Finding(Level.WARNING, text, step, evidence, about=(dead[0].name, *_CABLE_WORDS))


@cause(
    "firmware-missing",
    "network",
    _("missing firmware for a network card"),
    _("A network device has no interface, and the kernel could not load its firmware."),
    _("Install the package that has that file, and reboot."),
    explains=(*DOWNSTREAM, "network-card-not-working", "cable-unplugged"),
)
def firmware_missing(devices: list[PciDevice], log: DriverLog | None) -> Iterator[Finding]:
    for device in (each for each in devices if each.kind == "network" and not each.working):
        if log is None:
            raise Unavailable(_("The kernel's messages cannot be read."))
        if failures := [each for each in log.firmware if each.address == device.address]:
            file = next((each.file for each in reversed(failures) if each.file), "") or _("its firmware")
            text = _("{name} cannot work, because the kernel does not find {file}.", name=device.name, file=file)
            step = _(
                "Install the firmware package for it (linux-firmware; on Debian, firmware-* from "
                "non-free-firmware), then reboot."
            )
            yield Finding(
                Level.WARNING,
                text,
                step,
                [("journalctl -k", _("{driver} could not load {file}", driver=failures[0].driver, file=file))],
            )


@cause(
    "no-link",
    "network",
    _("no link that is up"),
    _("Every physical link is down. A VPN's or a bridge's being up does not count."),
    _("Plug in the cable, or join a Wi-Fi network."),
    fits=OFFLINE,
    explains=("dns-no-upstream",),
    symptom=True,
)
def no_link(network: Network) -> Iterator[Finding]:
    if not network.online and not any(each.up for each in network.physical or network.links):
        step = _("Plug in the cable, or join a Wi-Fi network.")
        text, evidence = _("No network link is up."), [links_seen(network), *route_missing(network)]
        fixes = [fix("network_reconnect", interface=each.name) for each in network.physical if each.kind == "wifi"]
        yield Finding(Level.CRITICAL, text, step, evidence, Certainty.LIKELY, fixes=fixes[:1])
