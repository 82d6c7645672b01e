"""The sound server and its default devices, from pactl's or pw-dump's JSON."""

import json
from dataclasses import dataclass
from typing import Any

from assistant_service.catalogue.privacy import anonymous
from assistant_service.catalogue.tool import Context
from assistant_service.core.envelope import Json
from assistant_service.core.text import one_line

_FULL_VOLUME = 65536


@dataclass(frozen=True)
class Device:
    name: str
    default: bool
    muted: bool | None
    volume: int | None
    dummy: bool


@dataclass(frozen=True)
class Sound:
    server: str
    outputs: list[Device]
    inputs: list[Device]


def _ask(context: Context, *argv: str) -> Any:
    try:
        return json.JSONDecoder().raw_decode((context.output(*argv, seconds=2) or "").lstrip())[0]
    except ValueError:
        return None


def _device(id: str, description: str | None, default: object, muted: bool | None, volume: float | None) -> Device:
    """Wireless and network devices carry names that people chose, often their own."""
    if id.startswith("bluez"):
        name = "Bluetooth device"
    elif id.startswith(("tunnel", "raop")):
        name = "Network device"
    else:  # pactl 16 prints (null) for text that is not ASCII, and an id can hold a serial number
        name = anonymous(description) if description and description != "(null)" else "Unnamed device"
    return Device(name, id == default, muted, None if volume is None else round(100 * volume), id == "auto_null")


def _pulse_devices(context: Context, kind: str, info: Json) -> list[Device] | None:
    listed = _ask(context, "pactl", "--format=json", "list", f"{kind}s")
    if not isinstance(listed, list):
        return None
    devices = []
    for each in listed:
        if not each["name"].endswith(".monitor"):
            volumes = [
                channel["value"] / _FULL_VOLUME
                for channel in each.get("volume", {}).values()
                if isinstance(channel, dict)
            ]
            default = info.get(f"default_{kind}_name")
            devices.append(
                _device(each["name"], each.get("description"), default, each.get("mute"), max(volumes, default=None))
            )
    return devices


def _from_pactl(context: Context) -> Sound | None:
    info = _ask(context, "pactl", "--format=json", "info")
    if not isinstance(info, dict):
        return None
    outputs, inputs = _pulse_devices(context, "sink", info), _pulse_devices(context, "source", info)
    if outputs is None or inputs is None:
        return None
    return Sound(one_line(info.get("server_name") or "PulseAudio"), outputs, inputs)


def _pipewire_devices(objects: list[Json], kind: str) -> list[Device]:
    settings = {item["key"]: item.get("value") for each in objects for item in each.get("metadata") or ()}
    chosen = settings.get(f"default.audio.{kind.lower()}")
    default, devices = chosen.get("name") if isinstance(chosen, dict) else None, []
    for info in (each.get("info") or {} for each in objects):
        if (props := info.get("props") or {}).get("media.class") == f"Audio/{kind}":
            controls: Json = next(iter((info.get("params") or {}).get("Props") or ()), {})
            # PipeWire stores the cube of what mixers show.
            volume = max((each ** (1 / 3) for each in controls.get("channelVolumes", ())), default=None)
            devices.append(
                _device(
                    str(props.get("node.name")), props.get("node.description"), default, controls.get("mute"), volume
                )
            )
    return devices


def _from_pw_dump(context: Context) -> Sound | None:
    objects = _ask(context, "pw-dump", "--no-colors")
    if not isinstance(objects, list):
        return None
    return Sound("PipeWire", _pipewire_devices(objects, "Sink"), _pipewire_devices(objects, "Source"))


def read_sound(context: Context) -> Sound | None:
    return _from_pactl(context) or _from_pw_dump(context)
