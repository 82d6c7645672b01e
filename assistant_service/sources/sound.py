"""The sound server and its devices, from pactl's or pw-dump's JSON, and the cards beneath it."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from assistant_service.core.envelope import Json
from assistant_service.core.errors import AssistantError
from assistant_service.core.i18n import _
from assistant_service.core.parallel import in_parallel
from assistant_service.core.text import one_line
from assistant_service.core.translation import tr
from assistant_service.machine.machine import PATIENCE, Hide, Machine, matches
from assistant_service.sources import kernel
from assistant_service.sources.processes import Application, Process, Processes, owned
from assistant_service.sources.source import Unavailable, source
from assistant_service.sources.units import show

_FULL_VOLUME = 65536
DAEMONS = ("pipewire", "pipewire-pulse", "pulseaudio", "wireplumber", "pipewire-media-session")
_LISTS = ("sinks", "sources", "sink_inputs", "source_outputs", "cards")
_FIELDS = ("index", "mute", "volume", "corked", "sink", "source", "active_port", "active_profile", "server_name")
_PROPERTIES = ("application.name", "application.process.binary", "alsa.card", "device.description")
_NODE = ("media.class", "node.name", "node.description")
_CONTROL = r"^Simple mixer control '([^'\n]*)',0$|^  [\w ]+: Playback .*"


class Device(NamedTuple):
    """`unplugged` marks one whose active port has nothing in it. `kind` is dummy, monitor, virtual, hdmi or empty."""

    id: str
    name: str
    default: bool
    muted: bool | None
    volume: int | None
    kind: str = ""
    number: int | None = None
    port: str = ""
    unplugged: bool = False
    card: str = ""


class Stream(NamedTuple):
    program: str
    binary: str
    number: int
    muted: bool
    volume: int | None


class SoundCard(NamedTuple):
    """`profiles` are those that can be used now, the preferred one first."""

    id: str
    number: int
    name: str
    active: str
    profiles: list[str]


class Sound(NamedTuple):
    """`pulse` says whether it came from pactl, which alone gives the streams and cards."""

    server: str
    pulse: bool
    outputs: list[Device]
    inputs: list[Device]
    playing: list[Stream]
    recording: list[Stream]
    cards: list[SoundCard]

    @property
    def output(self) -> Device | None:
        return next((each for each in self.outputs if each.default), None)

    @property
    def input(self) -> Device | None:
        return next((each for each in self.inputs if each.default), None)


class SoundDaemons(NamedTuple):
    """The person's own that run, and the state of their units where systemd answers: active, failed, masked…"""

    running: dict[str, Process]
    units: dict[str, str]


class SoundCards(NamedTuple):
    """`listed` is None without ALSA. `holders` have a playback device open and are no sound server."""

    listed: int | None
    holders: list[Application]


class SoundAccess(NamedTuple):
    """logind opens the cards only to the session that is in front on a seat."""

    denied: bool


class Mixer(NamedTuple):
    """The controls of the default output's card that are switched off or at zero."""

    card: str
    silent: list[str]


def _kind(id: str) -> str:
    if id == "auto_null" or id.endswith(".monitor"):
        return "dummy" if id == "auto_null" else "monitor"
    return "hdmi" if re.search(r"(?i)hdmi|iec958|displayport", id) else ""


def _is_null_sink(entry: Json) -> bool:
    """Equalisers are built on one too, and pass their sound on."""
    made_by = f"{entry.get('driver')} {entry.get('properties', {}).get('factory.name')}"
    return bool(re.search(r"null-(?:audio-)?sink", made_by)) and not re.search(
        r"(?i)effects|jamesdsp", entry.get("name", "")
    )


def _name(id: str, description: str | None) -> str:
    """Wireless and network devices carry names that people chose, often their own."""
    if id.startswith("bluez"):
        return tr("Bluetooth device")
    if id.startswith(("tunnel", "raop")):
        return tr("Network device")
    # pactl 16 prints (null) for text that is not ASCII, and an id can hold a serial number.
    return one_line(description, 100) if description and description != "(null)" else tr("Unnamed device")


def _hidden_id(id: str, hide: Hide) -> str:
    """It keeps what `_kind` and `_name` read."""
    family = re.match(r"bluez_\w+|alsa_\w+|tunnel|raop|", id)
    return id if id == "auto_null" else f"{family and family[0]}.{hide(id)}.{_kind(id) or 'plain'}"


def _keep_lists(lists: Json, hide: Hide) -> Json:
    return {kind: [_keep_pulse(each, hide) for each in lists.get(kind, ())] for kind in _LISTS}


def _keep_pulse(answer: Json, hide: Hide) -> Json:
    id = answer.get("name", "")
    kept = {key: answer[key] for key in _FIELDS if key in answer}
    kept |= {
        key: _hidden_id(answer[key], hide)
        for key in ("name", "default_sink_name", "default_source_name")
        if key in answer
    }
    properties = {key: value for key, value in answer.get("properties", {}).items() if key in _PROPERTIES}
    named_by_someone = id.startswith(("bluez", "tunnel", "raop"))
    if named_by_someone or "application.name" in properties:
        properties.pop("device.description", None)
    if _is_null_sink(answer):
        kept["driver"] = "null-sink"
    if isinstance(ports := answer.get("ports"), list):
        kept["ports"] = [{key: port.get(key) for key in ("name", "availability")} for port in ports]
    profiles = answer.get("profiles", {})
    kept["profiles"] = {
        name: {key: each.get(key) for key in ("priority", "available")} for name, each in profiles.items()
    }
    return kept | {
        "description": None if named_by_someone else answer.get("description"),
        "properties": properties,
    }


def _volume(entry: Json) -> int | None:
    channels = [each["value"] for each in entry.get("volume", {}).values() if isinstance(each, dict)]
    return round(100 * max(channels) / _FULL_VOLUME) if channels else None


def _pulse_device(entry: Json, default: object) -> Device:
    id, port = entry["name"], entry.get("active_port") or ""
    unplugged = any(
        each["name"] == port and each.get("availability") == "not available" for each in entry.get("ports", ())
    )
    name, card = _name(id, entry.get("description")), entry.get("properties", {}).get("alsa.card", "")
    return Device(
        id,
        name,
        id == default,
        entry.get("mute"),
        _volume(entry),
        _kind(id) or "virtual" * _is_null_sink(entry),
        entry.get("index"),
        port,
        unplugged,
        card,
    )


def _stream(entry: Json) -> Stream:
    name, binary = (one_line(entry.get("properties", {}).get(key) or "", 60) for key in _PROPERTIES[:2])
    return Stream(name or binary or "?", binary, entry["index"], bool(entry.get("mute")), _volume(entry))


def _card(entry: Json) -> SoundCard:
    usable = {name: each for name, each in entry.get("profiles", {}).items() if each.get("available") is not False}
    profiles = sorted(
        usable.keys() - {"off", "pro-audio"}, key=lambda name: (-(usable[name].get("priority") or 0), name)
    )
    name = _name(entry["name"], entry.get("properties", {}).get("device.description"))
    return SoundCard(entry["name"], entry["index"], name, entry.get("active_profile") or "off", profiles)


def _from_pactl(machine: Machine, running: bool) -> Sound | None:
    # Told where the server is, libpulse does not spawn one.
    env = {} if running else {"PULSE_SERVER": f"unix:{machine.folders.runtime}/pulse/native"}
    ask: Callable[..., Any] = partial(machine.json, "pactl", "--format=json", env=env)
    jobs = {"info": partial(ask, "info", keep=_keep_pulse), "list": partial(ask, "list", keep=_keep_lists)}
    info, lists = map(in_parallel(jobs, PATIENCE + 1).get, jobs)
    if not (isinstance(info, dict) and isinstance(lists, dict)):
        return None
    sinks, sources, playing, recording, cards = (lists.get(kind, ()) for kind in _LISTS)
    return Sound(
        one_line(info.get("server_name") or "PulseAudio"),
        True,
        [_pulse_device(each, info.get("default_sink_name")) for each in sinks],
        [_pulse_device(each, info.get("default_source_name")) for each in sources],
        list(map(_stream, playing)),
        list(map(_stream, recording)),
        list(map(_card, cards)),
    )


def _pipewire_devices(objects: list[Json], kind: str) -> list[Device]:
    settings = {item["key"]: item.get("value") for each in objects for item in each.get("metadata") or ()}
    chosen = settings.get(f"default.audio.{kind.lower()}")
    default, devices = chosen.get("name") if isinstance(chosen, dict) else None, []
    for info in (each.get("info") or {} for each in objects):
        if (props := info.get("props") or {}).get("media.class") == f"Audio/{kind}":
            controls: Json = next(iter((info.get("params") or {}).get("Props") or ()), {})
            # PipeWire stores the cube of what mixers show.
            volume = max((round(100 * each ** (1 / 3)) for each in controls.get("channelVolumes", ())), default=None)
            id = str(props.get("node.name"))
            devices.append(
                Device(
                    id, _name(id, props.get("node.description")), id == default, controls.get("mute"), volume, _kind(id)
                )
            )
    return devices


def _keep_pipewire(objects: list[Json], hide: Hide) -> list[Json]:
    kept: list[Json] = []
    for kind in ("Sink", "Source"):
        for each in _pipewire_devices(objects, kind):
            id = _hidden_id(each.id, hide)
            controls = {"mute": each.muted, "channelVolumes": [] if each.volume is None else [(each.volume / 100) ** 3]}
            props = dict(zip(_NODE, (f"Audio/{kind}", id, each.name), strict=True))
            kept.append({"info": {"props": props, "params": {"Props": [controls]}}})
            kept += [{"metadata": [{"key": f"default.audio.{kind.lower()}", "value": {"name": id}}]}] * each.default
    return kept


def _from_pw_dump(machine: Machine) -> Sound | None:
    objects = machine.json("pw-dump", "--no-colors", keep=_keep_pipewire)
    if not isinstance(objects, list):
        return None
    return Sound(
        "PipeWire", False, _pipewire_devices(objects, "Sink"), _pipewire_devices(objects, "Source"), [], [], []
    )


@source(_("the sound server's processes"), tool="system_audio")
def sound_daemons(machine: Machine, processes: Processes) -> SoundDaemons:
    own = owned(machine.sample("sound"), processes.named(*DAEMONS))
    running, units = {name: each for name in DAEMONS for each in own if each.name == name[:15]}, {}
    if not ({"pipewire", "pipewire-pulse", "wireplumber"} <= running.keys() or "pulseaudio" in running):
        names = [*(f"{name}.service" for name in DAEMONS), *(f"{name}.socket" for name in DAEMONS[:3])]
        for each in show(machine, "--user", *names, properties="Id,LoadState,ActiveState", name="sound units") or ():
            if each.get("LoadState", "not-found") != "not-found":
                units[each["Id"]] = "masked" if each["LoadState"] == "masked" else each.get("ActiveState", "")
    return SoundDaemons(running, units)


@source(_("the sound server"), tool="system_audio")
def sound(machine: Machine, daemons: SoundDaemons) -> Sound:
    def is_idle(*names: str) -> bool:
        """Connecting to a socket that systemd holds would start the server."""
        listening = any(daemons.units.get(f"{name}.socket") == "active" for name in names)
        return listening and not any(
            daemons.units.get(f"{name}.service") == "active" or name in daemons.running for name in names
        )

    if not machine.program("pactl", "pw-dump"):
        raise Unavailable(_("Sound is unavailable: neither pactl nor pw-dump is installed."))
    if any(each.state == "T" for name, each in daemons.running.items() if name in DAEMONS[:3]):
        raise Unavailable(_("Sound is unavailable: the sound server has been stopped by a signal."))
    pulse_idle, pipewire_idle, found = is_idle("pipewire-pulse", "pulseaudio"), is_idle("pipewire"), None
    if not pulse_idle and machine.program("pactl"):
        found = _from_pactl(machine, not {"pipewire-pulse", "pulseaudio"}.isdisjoint(daemons.running))
    if not found and not pipewire_idle and machine.program("pw-dump"):
        found = _from_pw_dump(machine)
    if found:
        return found
    if pulse_idle or pipewire_idle:
        raise Unavailable(_("Sound is unavailable: the sound server is idle, and asking would start it."))
    raise Unavailable(_("Sound is unavailable: no sound server answers."))


@source(_("the sound cards"), tool="system_audio")
def sound_cards(machine: Machine, processes: Processes) -> SoundCards:
    """See the kernel's sound/designs/procfile. `owner_pid` can be a thread's id."""
    listing = machine.read("/proc/asound/cards", matches(r"^ *\d+ \["))
    paths = machine.glob("/proc/asound", "card[0-9]*/pcm*p/sub*/status")
    threads = [row[0] for path in paths for row in kernel.rows(machine, path, rf"owner_pid *: ({kernel.COUNT})")]
    pids = [int(row[0]) for each in threads for row in kernel.rows(machine, f"/proc/{each}/status", r"Tgid:\s+(\d+)")]
    holders = [each for each in processes.applications(pids) if each.name not in (*DAEMONS, "jackd", "jackdbus")]
    return SoundCards(None if listing is None else len(re.findall(r"(?m)^ *\d+ \[", listing)), holders)


@source(_("the access to the sound cards"), tool="system_audio")
def sound_access(machine: Machine) -> SoundAccess:
    controls = [machine.permissions(each) for each in machine.glob("/dev/snd", "controlC*")]
    return SoundAccess(bool(controls) and not any(each is None or each.writable for each in controls))


@source(_("ALSA's mixer"), tool="system_audio")
def mixer(machine: Machine, server: Sound) -> Mixer:
    output = server.output
    if output is None or not output.card.isdecimal():
        return Mixer("", [])
    wanted = {"Master", "PCM", *(name for name in ("Speaker", "Headphone") if name.lower() in output.port.lower())}
    text = None
    with suppress(AssistantError):
        text = machine.run("amixer", "-c", output.card, "scontents", keep=matches(_CONTROL)).stdout
    if not text:
        raise Unavailable(_("ALSA's own mixer cannot be read without amixer, from alsa-utils."))
    silent = []
    for block in text.split("Simple mixer control ")[1:]:
        name, channels = block.split("'")[1], re.findall(r"(?m)^  (?!Limits)[\w ]+: Playback (.*)", block)
        if name in wanted and channels and all("[off]" in each or "[0%]" in each for each in channels):
            silent.append(name)
    return Mixer(output.card, silent)
