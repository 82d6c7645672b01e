"""NetworkManager stopped, told to keep its hands off, or at odds with another manager."""

from collections.abc import Iterator

from assistant_service.causes.cause import Certainty, Finding, Level, Proof, cause, fix
from assistant_service.causes.network_links import DOWNSTREAM, OFFLINE, links_seen, route_missing
from assistant_service.causes.unit_fixes import starting
from assistant_service.core.i18n import _
from assistant_service.sources.network import Network, NetworkManager
from assistant_service.sources.network_managers import Rival
from assistant_service.sources.processes import Processes
from assistant_service.sources.source import IfNeeded
from assistant_service.sources.units import UnitFiles, Units

_UNMANAGED = 10  # an NMDeviceState
_OTHER_MANAGERS = ("systemd-networkd", "connmand", "dhcpcd", "dhclient", "netctl", "wicked")


@cause(
    "networkmanager-stopped",
    "network",
    _("NetworkManager not running"),
    _("Its unit is installed and not active, and nothing else has brought a link up."),
    _("Start and enable it."),
    fits=OFFLINE,
    explains=(*DOWNSTREAM, "cable-unplugged", "unit-failed", "unit-masked"),
    proof=Proof.LAB,
)
def manager_stopped(
    network: Network, units: Units, unit_files: IfNeeded[UnitFiles], processes: Processes
) -> Iterator[Finding]:
    name = "NetworkManager.service"
    if processes.named("NetworkManager"):
        return
    file = unit_files().files.get(("system", name))
    if file is None or units.is_up("system", name):
        return
    others = processes.named(*_OTHER_MANAGERS, "iwd") or units.is_up("system", "networking.service")
    if not file.wanted_by and others and (network.online or processes.named(*_OTHER_MANAGERS)):
        return
    step = _("Start it: sudo systemctl enable --now NetworkManager")
    if file.masked_by:
        step = _("It is masked. Run: sudo systemctl unmask NetworkManager; sudo systemctl enable --now NetworkManager")
    evidence = [
        ("systemctl", f"{name} {units.get('system', name).active}"),
        links_seen(network),
        *route_missing(network),
    ]
    finding = Finding(
        Level.WARNING,
        _("NetworkManager is not running, so nothing connects this machine."),
        step,
        evidence,
        about=(name,),
        fixes=starting("system", name, masked=bool(file.masked_by)),
    )
    if network.online:  # it leaves a cable configured when it stops
        text = _("NetworkManager is not running, so the connection that is left will not be renewed.")
        finding = finding._replace(
            level=Level.NOTICE, text=text, certainty=Certainty.LIKELY, only_when_asked=True, fits=("network",)
        )
    yield finding


@cause(
    "device-unmanaged",
    "network",
    _("a device that NetworkManager leaves alone"),
    _("NetworkManager's networking is off, or a physical device has State 10 and no address from anyone else."),
    _("Hand it back to NetworkManager."),
    fits=OFFLINE,
    explains=(*DOWNSTREAM, "cable-unplugged"),
    proof=Proof.LAB,
)
def unmanaged(network: Network, manager: NetworkManager) -> Iterator[Finding]:
    if not manager.running or network.online:
        return
    if not manager.networking:
        step, evidence = (
            _("Switch it on: nmcli networking on"),
            [("NetworkManager", "NetworkingEnabled false"), links_seen(network)],
        )
        text = _("Networking is switched off in NetworkManager.")
        yield Finding(Level.WARNING, text, step, evidence, fixes=[fix("network_enable")])
        return
    idle = {each.name for each in network.physical if not each.has_address}
    for device in (each for each in manager.devices if each.state == _UNMANAGED and each.name in idle):
        text = _("NetworkManager has been told to leave {link} alone, and nothing else connects it.", link=device.name)
        step = _(
            "Run: nmcli device set {link:sh} managed yes. "
            "If it comes back, look for unmanaged-devices in /etc/NetworkManager, and in /etc/network/interfaces.",
            link=device.name,
        )
        yield Finding(
            Level.WARNING,
            text,
            step,
            [("NetworkManager", _("{link} is unmanaged", link=device.name)), links_seen(network)],
            about=(device.name,),
            fixes=[fix("network_manage", interface=device.name)],
        )


@cause(
    "network-managers-conflict",
    "network",
    _("two network managers on one link"),
    _("NetworkManager manages a link that dhcpcd, connman, systemd-networkd or a stray iwd takes too."),
    _("Disable the one that you do not use."),
    explains=("no-link",),
    on_request=True,
    proof=Proof.LAB,
)
def managers_conflict(manager: NetworkManager, rivals: list[Rival]) -> Iterator[Finding]:
    managed = {each.name for each in manager.devices if each.state != _UNMANAGED}
    for rival in rivals:
        if shared := [each for each in rival.links if each in managed]:
            text = _(
                "NetworkManager and {unit} both manage {link}, and undo each other's work.",
                unit=rival.unit,
                link=shared[0],
            )
            step = _(
                "Keep NetworkManager, and reconnect after: sudo systemctl disable --now {unit:sh}", unit=rival.unit
            )
            evidence = [
                ("NetworkManager", _("it manages {link}", link=shared[0])),
                ("/proc", _("{unit} is running", unit=rival.unit)),
            ]
            fixes = [fix("network_take_over", interface=shared[0], rival=rival.unit)]
            yield Finding(
                Level.WARNING, text, step, evidence, Certainty.LIKELY, (rival.unit,), only_when_asked=True, fixes=fixes
            )
