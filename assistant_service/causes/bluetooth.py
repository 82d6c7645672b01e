"""Bluetooth that is off, absent, or sounds bad."""

from collections.abc import Iterator

from assistant_service.causes.cause import Certainty, Finding, Level, Proof, ago, cause, fix, log_line
from assistant_service.causes.unit_fixes import starting
from assistant_service.core.i18n import _
from assistant_service.sources.bluetooth import AudioRefusals, Bluetooth, BluetoothPlugin
from assistant_service.sources.hardware import DriverLog
from assistant_service.sources.network import Radio
from assistant_service.sources.sound import Sound
from assistant_service.sources.source import IfNeeded
from assistant_service.sources.units import UnitFiles


def _blocked(radios: list[Radio] | None) -> list[Radio]:
    return [each for each in radios or () if each.kind == "bluetooth" and (each.soft or each.hard)]


@cause(
    "bluetooth-rfkill",
    "bluetooth",
    _("Bluetooth switched off"),
    _("A bluetooth entry in /sys/class/rfkill is blocked."),
    _("Unblock it."),
    on_request=True,
    proof=Proof.LAB,
)
def blocked(radios: list[Radio]) -> Iterator[Finding]:
    if any(each.hard for each in _blocked(radios)):
        text, step = (
            _("Bluetooth is turned off by a switch."),
            _("Use the machine's radio key or switch, or look in the firmware's setup."),
        )
        yield Finding(
            Level.NOTICE, text, step, [("/sys/class/rfkill", _("bluetooth is hard-blocked"))], only_when_asked=True
        )
    elif _blocked(radios):
        text, step = (
            _("Bluetooth is turned off (blocked, as by flight mode)."),
            _("Turn it on: rfkill unblock bluetooth"),
        )
        evidence = [("/sys/class/rfkill", _("bluetooth is soft-blocked"))]
        fixes = [fix("radio_set", kind="bluetooth", state="on")]
        yield Finding(Level.NOTICE, text, step, evidence, only_when_asked=True, fixes=fixes)


@cause(
    "bluetooth-service-stopped",
    "bluetooth",
    _("the Bluetooth service not running"),
    _("/sys/class/bluetooth has an adapter, and org.bluez has no owner on the system bus."),
    _("Start and enable bluetooth.service."),
    explains=("unit-failed", "unit-not-enabled", "unit-masked"),
    proof=Proof.LAB,
)
def service_stopped(bluetooth: Bluetooth, unit_files: IfNeeded[UnitFiles | None]) -> Iterator[Finding]:
    if not bluetooth.adapters or bluetooth.powered is not None:
        return
    files = unit_files()
    file = files.files.get(("system", "bluetooth.service")) if files else None
    step = _("Start it: sudo systemctl enable --now bluetooth")
    if file and file.masked_by:
        step = _("It is masked. Run: sudo systemctl unmask bluetooth; sudo systemctl enable --now bluetooth")
    elif files and not file:
        step = _("Install the package bluez, then run: sudo systemctl enable --now bluetooth")
    evidence = [
        ("D-Bus", _("org.bluez is not there")),
        ("/sys/class/bluetooth", _("the adapter {name} is there", name=bluetooth.adapters[0])),
    ]
    text = _("The Bluetooth service (bluetooth.service) is not running.")
    fixes = [] if files and not file else starting("system", "bluetooth.service", masked=bool(file and file.masked_by))
    # Arch does not enable it, and whoever has no use for it leaves it so.
    yield Finding(
        Level.WARNING,
        text,
        step,
        evidence,
        about=("bluetooth.service",),
        only_when_asked=not (file and file.wanted_by),
        fixes=fixes,
    )


@cause(
    "bluetooth-powered-off",
    "bluetooth",
    _("a Bluetooth adapter that is powered off"),
    _("BlueZ's Adapter1.Powered is false, with no rfkill block."),
    _("Power it on."),
    on_request=True,
    proof=Proof.LAB,
)
def powered_off(bluetooth: Bluetooth, radios: list[Radio] | None) -> Iterator[Finding]:
    if bluetooth.powered and not any(bluetooth.powered) and not _blocked(radios):
        step = _(
            "Power it on: bluetoothctl power on. If it is off after each boot, look for AutoEnable "
            "in /etc/bluetooth/main.conf."
        )
        yield Finding(
            Level.NOTICE,
            _("The Bluetooth adapter is powered off."),
            step,
            [("BlueZ", "Powered false")],
            only_when_asked=True,
            fixes=[fix("bluetooth_power", state="on")],
        )


@cause(
    "bluetooth-adapter-failed",
    "bluetooth",
    _("a Bluetooth adapter that is missing or has failed"),
    _("Nothing is blocked, and BlueZ or the kernel has no adapter. The kernel may have logged why."),
    _("Switch the machine off fully, or install the firmware that is named."),
)
def adapter_failed(bluetooth: Bluetooth, radios: list[Radio] | None, log: DriverLog | None) -> Iterator[Finding]:
    if _blocked(radios) or bluetooth.powered or (bluetooth.adapters and bluetooth.powered is None):
        return
    lines = log.bluetooth[:1] if log else []
    files = [each.file for each in (log.firmware if log else ()) if each.address.startswith("hci")]
    evidence: list[tuple[str, object]] = [("/sys/class/bluetooth", bluetooth.adapters or _("there is no adapter"))]
    evidence += [("journalctl -k", log_line(each)) for each in lines]
    step = _("Switch the machine off fully, unplugged for half a minute: a restart does not reset the chip.")
    if files:
        step = _("Install the firmware package that has {file}, then reboot.", file=files[0])
    if bluetooth.adapters or lines:
        yield Finding(
            Level.WARNING,
            _("The Bluetooth adapter failed to start."),
            step,
            evidence,
            Certainty.CERTAIN if lines or files else Certainty.LIKELY,
        )
    else:
        step = _("If the machine has one, look for it in the firmware's setup and in lsusb.")
        yield Finding(
            Level.NOTICE,
            _("The kernel sees no Bluetooth adapter."),
            step,
            evidence,
            Certainty.LIKELY,
            only_when_asked=True,
        )


@cause(
    "bluetooth-audio-missing",
    "bluetooth",
    _("no Bluetooth support in the sound server"),
    _("bluetoothd has logged that A2DP is not available, and PipeWire's bluez5 plugin is not installed."),
    _("Install PipeWire's Bluetooth support."),
)
def audio_missing(plugin: BluetoothPlugin, refusals: IfNeeded[AudioRefusals]) -> Iterator[Finding]:
    for last in () if plugin.installed else refusals().entries[:1]:
        text = _("Headphones cannot connect, because the sound server has no Bluetooth support installed.")
        step = _(
            "Install pipewire-audio (Debian: libspa-0.2-bluetooth; for PulseAudio, its bluetooth "
            "module), then log in again."
        )
        evidence = [
            ("journal", _("{when}: {line}", when=ago(last.age), line=log_line(last.text))),
            ("/usr/lib", _("spa-0.2/bluez5 is missing")),
        ]
        yield Finding(Level.WARNING, text, step, evidence, Certainty.LIKELY)


@cause(
    "bluetooth-headset-profile",
    "bluetooth",
    _("headphones in their telephone mode"),
    _("A bluez card's active profile is the headset one. That is normal during a call."),
    _("Close the program that holds the microphone, and choose A2DP."),
    fits=("sound-quality", "bluetooth"),
    on_request=True,
)
def headset_profile(sound: Sound) -> Iterator[Finding]:
    for card in (each for each in sound.cards if each.id.startswith("bluez") and "head" in each.active):
        holders = [each.program for each in sound.recording]
        text = _("The Bluetooth headphones are in their telephone mode, which has a microphone and poor sound.")
        step = _("Choose High Fidelity (A2DP) for them in the sound settings.")
        if holders:
            step = _("Close {programs}, or give it another microphone, and they switch back.", programs=holders)
        evidence = [("pactl list cards", _("the profile is {profile}", profile=card.active))]
        fixes = [fix("sound_profile", card=card.number, profile=each) for each in card.profiles if "a2dp" in each][:1]
        yield Finding(Level.NOTICE, text, step, evidence, Certainty.LIKELY, only_when_asked=True, fixes=fixes)
