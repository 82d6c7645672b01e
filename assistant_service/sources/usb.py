"""USB and Thunderbolt devices. See the kernel's ABI/testing/sysfs-bus-usb and admin-guide/thunderbolt."""

import re
from posixpath import basename
from typing import NamedTuple

from assistant_service.core.i18n import _
from assistant_service.machine.machine import Machine, matches
from assistant_service.sources import journal
from assistant_service.sources.journal import Entry, JournalAccess
from assistant_service.sources.kernel import label, link_name, number
from assistant_service.sources.mounts import MountTable
from assistant_service.sources.source import Unavailable, source

DEVICES = "/sys/bus/usb/devices"
THUNDERBOLT = "/sys/bus/thunderbolt/devices"
# Values of bInterfaceClass.
AUDIO, INPUT, STORAGE, HUB, VIDEO = "01", "03", "08", "09", "0e"
# From drivers/usb/core/hub.c and devio.c.
_EVENTS = {
    "failed": r"device descriptor read/\w+, error -\d+|device not accepting address|unable to enumerate USB device"
    r"|Cannot enable\. Maybe the USB cable is bad|over-current condition",
    "found": r"New USB device found",
    "gone": r"USB disconnect",
    "reset": r"reset [\w -]+ USB device",
    "brltty": r"usbfs: interface \d+ claimed by \w+ while 'brltty' sets config",
}
_MESSAGE = rf"^usb (?:usb)?(\d[\d.-]*?)(?:-port(\d+))?: ({'|'.join(_EVENTS.values())})"
_TROUBLE = rf"^usb \S+: (?:{'|'.join(words for kind, words in _EVENTS.items() if kind != 'found')})"
_UDEV = r"(?m)^E:(ID_FS_USAGE|ID_FS_TYPE|UDISKS_IGNORE)=(.*)"


class Interface(NamedTuple):
    folder: str
    kind: str
    driver: str | None


class UsbDevice(NamedTuple):
    """`port` is the kernel's name for it, such as 1-4.2. One that is not authorized shows no interfaces."""

    port: str
    name: str
    authorized: bool
    autosuspend: bool
    interfaces: list[Interface]

    def has(self, kind: str) -> bool:
        return any(each.kind == kind for each in self.interfaces)


class UsbEvent(NamedTuple):
    kind: str
    port: str
    words: str
    entry: Entry
    at_boot: bool


class Volume(NamedTuple):
    """`usage` is udev's: filesystem, crypto, raid, other or empty."""

    node: str
    usage: str
    kind: str


class IdleDrive(NamedTuple):
    """A USB drive of which no part is mounted or otherwise in use."""

    name: str
    volumes: list[Volume]


class WaitingThunderbolt(NamedTuple):
    folder: str
    name: str
    security: str


def _name(machine: Machine, folder: str, *files: str) -> str:
    maker, model = (label(machine, f"{folder}/{each}") or "" for each in files)
    return model if model.startswith(maker) else f"{maker} {model}".strip()


@source(_("the USB devices"), tool="system_hardware")
def usb_devices(machine: Machine) -> list[UsbDevice]:
    """These files are the kernel's copies, so reading them wakes no device."""
    folders = machine.glob(DEVICES, "[0-9]*")
    return [
        UsbDevice(
            basename(folder),
            _name(machine, folder, "manufacturer", "product") or f"USB {basename(folder)}",
            number(machine, f"{folder}/authorized") != 0,
            label(machine, f"{folder}/power/control") == "auto",
            [
                Interface(each, label(machine, f"{each}/bInterfaceClass") or "", link_name(machine, f"{each}/driver"))
                for each in folders
                if each.startswith(f"{folder}:")
            ],
        )
        for folder in folders
        if ":" not in basename(folder)
    ]


@source(_("the kernel's messages about USB"), tool="system_logs")
def usb_events(machine: Machine, access: JournalAccess | None) -> list[UsbEvent]:
    """Of this boot, newest first. There may be none where devices were only ever found."""
    if not machine.has_any(DEVICES, "*"):
        return []
    if access is None:
        raise Unavailable(_("The kernel's messages cannot be read."))
    events = []
    for entry in journal.kernel_lines(machine, access, "usb", _MESSAGE, telling=_TROUBLE):
        if found := re.search(_MESSAGE, entry.text):
            hub, socket, words = found.groups()
            port = f"{hub}{'.' if '-' in hub else '-'}{socket}" if socket else hub
            kind = next(name for name, pattern in _EVENTS.items() if re.match(pattern, words))
            events.append(UsbEvent(kind, port, words, entry, access.uptime - entry.age < 60))
    return events


@source(_("the USB drives"), tool="system_disk")
def idle_drives(machine: Machine, table: MountTable) -> list[IdleDrive]:
    """From udev's database, where UDisks2 reads it too: that service may not be running."""
    machine, drives = machine.sample("usb"), []
    mounted = {name for each in table.by_path.values() for name in (each.source, each.device)}
    for disk in machine.glob("/sys/block", "sd*"):
        if "/usb" not in (machine.link(disk) or "") or not number(machine, f"{disk}/size"):
            continue
        parts = {each: label(machine, f"{each}/dev") for each in (disk, *machine.glob(disk, f"{basename(disk)}*"))}
        if any(
            {f"/dev/{basename(each)}", device} & mounted or machine.has_any(f"{each}/holders", "*")
            for each, device in parts.items()
        ):
            continue
        volumes = []
        for each, device in parts.items():
            text = machine.read(f"/run/udev/data/b{device}", matches(_UDEV))
            if text is None:
                raise Unavailable(_("What is on the USB drives is unknown: udev has no record of them."))
            known = dict(re.findall(_UDEV, text))
            if known.get("UDISKS_IGNORE") != "1":
                volumes.append(
                    Volume(f"/dev/{basename(each)}", known.get("ID_FS_USAGE", ""), known.get("ID_FS_TYPE", ""))
                )
        drives.append(IdleDrive(_name(machine, f"{disk}/device", "vendor", "model") or basename(disk), volumes))
    return drives


@source(_("the Thunderbolt devices"), tool="system_hardware")
def waiting_thunderbolt(machine: Machine) -> list[WaitingThunderbolt]:
    """At the other levels of security nobody is asked, and a device works as far as it may with `authorized` at 0."""
    found = []
    for folder in machine.glob(THUNDERBOLT, "[0-9]*-*"):
        if number(machine, f"{folder}/authorized") == 0:
            security = label(machine, f"{THUNDERBOLT}/domain{basename(folder).partition('-')[0]}/security")
            if security in ("user", "secure"):
                name = _name(machine, folder, "vendor_name", "device_name") or basename(folder)
                found.append(WaitingThunderbolt(folder, name, security))
    return found
