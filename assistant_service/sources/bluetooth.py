"""Bluetooth adapters, as the kernel and BlueZ see them. See org.bluez.Adapter(5)."""

from posixpath import basename
from typing import Any, NamedTuple

from assistant_service.core.i18n import _
from assistant_service.machine.machine import Hide, Machine
from assistant_service.sources import journal
from assistant_service.sources.journal import DAY, Entry, JournalAccess
from assistant_service.sources.source import source

_ADAPTER = "org.bluez.Adapter1"
_NO_A2DP = r"a2dp-s\w+ profile connect failed for \S+ Protocol not available"
_PLUGIN = "spa-0.2/bluez5"


class Bluetooth(NamedTuple):
    """`powered` has an entry for each adapter that BlueZ has, and is None if BlueZ is not running."""

    adapters: list[str]
    powered: list[bool] | None


class BluetoothPlugin(NamedTuple):
    installed: bool


class AudioRefusals(NamedTuple):
    entries: list[Entry]


def _keep_adapters(objects: dict[str, Any], hide: Hide) -> dict[str, Any]:
    return {
        path: {_ADAPTER: {"Powered": each[_ADAPTER].get("Powered")}}
        for path, each in objects.items()
        if _ADAPTER in each
    }


@source(_("Bluetooth"), tool="system_hardware")
def bluetooth(machine: Machine) -> Bluetooth:
    adapters = [basename(each) for each in machine.glob("/sys/class/bluetooth", "hci*") if ":" not in each]
    objects = machine.call(
        "org.bluez", "/", "org.freedesktop.DBus.ObjectManager", "GetManagedObjects", keep=_keep_adapters
    )
    powered = objects and [bool(each[_ADAPTER].get("Powered")) for each in objects.values() if _ADAPTER in each]
    return Bluetooth(adapters, None if objects is None else powered or [])


@source(_("the sound server's support for Bluetooth"), tool="system_audio")
def bluetooth_plugin(machine: Machine) -> BluetoothPlugin:
    folders = ("/usr/lib", "/usr/lib64", *machine.glob("/usr/lib", "*-linux-gnu*"))
    return BluetoothPlugin(any(machine.exists(f"{each}/{_PLUGIN}") for each in folders))


@source(_("the log of Bluetooth connections"), tool="system_logs")
def audio_refusals(machine: Machine, access: JournalAccess) -> AudioRefusals:
    access.require()
    selection = (journal.since(machine, DAY), "--identifier=bluetoothd")
    return AudioRefusals(journal.matching(machine, access, "a2dp", _NO_A2DP, *selection))
