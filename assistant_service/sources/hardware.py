"""What the machine is made of, and what its drivers could not load. Serial numbers are never read."""

import re
from posixpath import basename
from typing import NamedTuple

from assistant_service.core.i18n import _
from assistant_service.core.text import one_line
from assistant_service.machine.machine import Hide, Machine, matches
from assistant_service.sources import journal, kernel
from assistant_service.sources.journal import JournalAccess
from assistant_service.sources.source import source

_PCI_NAMES = ("/usr/share/hwdata/pci.ids", "/usr/share/misc/pci.ids")
_COMMON_VENDORS = {"1002": "AMD", "10de": "NVIDIA", "8086": "Intel"}
_CLASSES = {"0x03": "graphics", "0x02": "network", "0x0401": "sound", "0x0403": "sound"}
_SECTOR = 512
_MODEL = r"^(?:model name|Model|Hardware|cpu|uarch)\s*: (.+)"
# From drivers/base/firmware_loader, Debian's patch to it, iwlwifi, sound/soc/sof and net/bluetooth.
_FIRMWARE = (
    r"^(\S+) (\S+): (?:Direct firmware load for|firmware: failed to load) ([\w./+-]+)"
    r"|^(\S+) (\S+): (?:no suitable firmware found|SOF firmware and/or topology file not found)"
)
_BLUETOOTH_FAULT = r"Bluetooth: hci\d+: .{0,80}?(?:tx timeout|failed \(-110\)|failed: -110|[Ff]irmware.{0,60}not found)"


class PciDevice(NamedTuple):
    """`kind` is graphics, network or sound. `working` says whether it has an interface or a card to show."""

    kind: str
    address: str
    name: str
    driver: str | None
    driver_version: str | None
    memory: int | None
    working: bool


class Disk(NamedTuple):
    name: str
    model: str | None
    kind: str | None
    size: int


class Hardware(NamedTuple):
    machine: str | None
    board: str | None
    firmware: str | None
    processor: str | None
    cores: int | None
    threads: int | None
    memory: int | None
    built_in_graphics: list[str]
    disks: list[Disk]


class FirmwareFailure(NamedTuple):
    driver: str
    address: str
    file: str


class DriverLog(NamedTuple):
    firmware: list[FirmwareFailure]
    bluetooth: list[str]


def _pci_name(names: str, vendor: str, device: str) -> str:
    start = names.find(f"\n{vendor}  ")
    end = re.compile(r"\n[^\t#]").search(names, start + 1)
    section = names[start : end.start() if end else None] if start >= 0 else ""
    maker, product = (section.partition(f"\n{id}  ")[2].partition("\n")[0] for id in (vendor, f"\t{device}"))
    return one_line(f"{_COMMON_VENDORS.get(vendor) or maker or 'PCI'} {product or f'device {vendor}:{device}'}")


def _has_interface(machine: Machine, folder: str, kind: str) -> bool:
    """A bus driver such as bcma or virtio puts the interface a level down, or binds and gives none."""
    below = {"network": "net", "sound": "sound", "graphics": "drm"}[kind]
    children = [
        each
        for pattern in ("virtio*", "bcma*", "ssb*", "mhi*", "*[_-]*dsp*", "sof*")
        for each in machine.glob(folder, pattern)
    ]
    return any(machine.exists(f"{each}/{below}") for each in (folder, *children))


@source(_("the PCI devices"), tool="system_hardware")
def pci_devices(machine: Machine) -> list[PciDevice]:
    """From sysfs alone: lspci wakes a sleeping GPU."""
    wanted = {}
    for folder in machine.glob("/sys/bus/pci/devices"):
        code = kernel.label(machine, f"{folder}/class") or ""
        if kind := _CLASSES.get(code[:4]) or _CLASSES.get(code[:6]):
            vendor, device = (
                (kernel.label(machine, f"{folder}/{each}") or "").removeprefix("0x") for each in ("vendor", "device")
            )
            wanted[folder] = kind, vendor, device

    def keep(names: str, hide: Hide) -> str:
        devices = "|".join(re.escape(device) for _kind, _vendor, device in wanted.values())
        sections = (
            re.search(rf"\n{re.escape(each)}  .*(?:\n[\t#].*)*", names)
            for each in sorted({row[1] for row in wanted.values()})
        )
        return "\n" + "".join(matches(rf"^(?:\w|\t(?:{devices})  ).*")(each[0], hide) for each in sections if each)

    names = next(filter(None, (machine.read(each, keep) for each in _PCI_NAMES if wanted)), "")
    return [
        PciDevice(
            kind,
            basename(folder),
            _pci_name(names, vendor, device),
            kernel.link_name(machine, f"{folder}/driver"),
            kernel.label(machine, f"{folder}/driver/module/version"),
            kernel.number(machine, f"{folder}/mem_info_vram_total"),
            _has_interface(machine, folder, kind),
        )
        for folder, (kind, vendor, device) in wanted.items()
    ]


def _disk(machine: Machine, folder: str) -> Disk | None:
    sectors, name = kernel.number(machine, f"{folder}/size"), basename(folder)
    if not sectors or not machine.exists(f"{folder}/device"):
        return None
    kind = {0: "SSD", 1: "HDD", None: None}.get(kernel.number(machine, f"{folder}/queue/rotational"))
    if name.startswith(("vd", "xvd")):
        kind = "virtual"
    # Many sticks and most enclosures do not call themselves removable.
    elif kernel.number(machine, f"{folder}/removable") or "/usb" in (machine.link(folder) or ""):
        kind = "removable"
    return Disk(name, kernel.label(machine, f"{folder}/device/model"), kind, sectors * _SECTOR)


@source(_("the hardware"), tool="system_hardware")
def hardware(machine: Machine) -> Hardware:
    def dmi(name: str) -> str | None:
        return kernel.label(machine, f"/sys/class/dmi/id/{name}")

    text = machine.read("/proc/cpuinfo", matches(rf"{_MODEL}|^processor\s*:")) or ""
    model = re.search(_MODEL, text, re.MULTILINE)
    siblings = machine.glob("/sys/devices/system/cpu", "cpu[0-9]*/topology/thread_siblings_list")
    drivers = (
        kernel.link_name(machine, f"{each}/device/driver") for each in machine.glob("/sys/class/drm", "card[0-9]")
    )
    disks = filter(None, (_disk(machine, each) for each in machine.glob("/sys/block")))
    return Hardware(
        " ".join(filter(None, map(dmi, ("sys_vendor", "product_name")))) or None,
        dmi("board_name"),
        dmi("bios_version"),
        one_line(model[1]) if model else None,
        len({kernel.label(machine, each) for each in siblings}) or None,
        len(re.findall(r"^processor\s*:", text, re.MULTILINE)) or None,
        kernel.counters(machine, "/proc/meminfo").get("MemTotal"),
        list(filter(None, drivers)),
        sorted(disks, key=lambda each: each.kind == "removable"),
    )


@source(_("the kernel's messages about drivers"), tool="system_logs")
def driver_log(machine: Machine, access: JournalAccess) -> DriverLog:
    """Healthy drivers try several files, so a failure counts only beside a device that does not work."""
    lines = journal.kernel_lines(machine, access, "drivers", f"{_FIRMWARE}|{_BLUETOOTH_FAULT}")
    failures = filter(None, (re.search(_FIRMWARE, each.text) for each in lines))
    return DriverLog(
        [FirmwareFailure(each[1] or each[4], each[2] or each[5], each[3] or "") for each in failures],
        [each.text for each in lines if re.search(_BLUETOOTH_FAULT, each.text)],
    )
