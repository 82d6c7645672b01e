"""Why there is no sound."""

import re
from collections.abc import Iterator

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import figure, table
from assistant_service.catalogue.report import Finding, Level, report, unavailable
from assistant_service.catalogue.sources import kernel
from assistant_service.catalogue.sources.sound import Device, Sound, read_sound
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Json, Outcome


def _default(devices: list[Device]) -> Device | None:
    return next((each for each in devices if each.default), None)


def _state(device: Device) -> str:
    return f"volume {figure(device.volume, '%')}" + (", muted" if device.muted else "")


def _silence(device: Device, role: str, kind: str, pulse: bool) -> Iterator[Finding]:
    """People mute a microphone on purpose far more often than a speaker, so that is only a notice."""
    command = (
        f"pactl set-{kind}-{{}} @DEFAULT_{kind.upper()}@" if pulse else f"wpctl set-{{}} @DEFAULT_AUDIO_{kind.upper()}@"
    )
    mild = Level.NOTICE if kind == "source" else None
    if device.muted:
        yield Finding(
            mild or Level.WARNING, f"The {role} ({device.name}) is muted.", f"Unmute it: {command.format('mute')} 0"
        )
    if level := thresholds.VOLUME.level(device.volume):
        what = f"The volume of the {role} ({device.name}) is {device.volume}%."
        yield Finding(mild or level, what, f"Raise it: {command.format('volume')} 50%")


def _findings(sound: Sound) -> Iterator[Finding]:
    output, microphone, pulse = _default(sound.outputs), _default(sound.inputs), sound.server != "PipeWire"
    if all(each.dummy for each in sound.outputs):
        what = "The sound server has no real output device."
        yield Finding(Level.WARNING, what, "Look for a missing driver or firmware: journalctl -k -g 'snd|sof'")
    elif output is None or output.dummy:
        yield Finding(Level.WARNING, "No real output is the default.", "Choose one in your sound settings.")
    else:
        yield from _silence(output, "output", "sink", pulse)
    if microphone:
        yield from _silence(microphone, "microphone", "source", pulse)


def _listed(devices: list[Device]) -> list[Json]:
    return [
        {"name": each.name, "default": each.default, "muted": each.muted, "volumePercent": each.volume}
        for each in devices
    ]


def explain_audio(context: Context) -> Outcome:
    listing = kernel.read(context.root / "proc/asound/cards")
    cards = None if listing is None else len(re.findall(r"^ *\d+ \[", listing, re.MULTILINE))
    sound = read_sound(context)
    if sound is None:
        can_ask = context.program("pactl", "pw-dump")
        why = "no sound server answers" if can_ask else "neither pactl nor pw-dump is installed"
        step = "Restart it: systemctl --user restart pipewire pipewire-pulse wireplumber (or pulseaudio)"
        findings = (
            [Finding(Level.WARNING, "There is a sound card, but no sound server answers.", step)]
            if can_ask and cards
            else []
        )
        return unavailable(
            f"Sound is unavailable: {why}.", findings=findings, result={"server": None, "reason": why, "cards": cards}
        )
    output = _default(sound.outputs)
    return report(
        f"Sound: {f'{output.name}, {_state(output)}' if output else 'no default output'}, through {sound.server}.",
        *(
            table(((each.name, _state(each), "default" if each.default else "") for each in devices), title)
            for title, devices in (("Outputs", sound.outputs), ("Inputs", sound.inputs))
        ),
        findings=_findings(sound),
        result={
            "server": sound.server,
            "cards": cards,
            "outputs": _listed(sound.outputs),
            "inputs": _listed(sound.inputs),
        },
    )


SYSTEM_AUDIO = Tool(
    "system_audio",
    ("system", "audio"),
    "The sound server, outputs and microphones, with mute and volume.",
    "diagnostics",
    explain_audio,
    fast=True,
    vocabulary=Vocabulary(
        sure="""audio, headphone, headset, earbuds, earphones, auricular, audifonos, microphone, mic, microfono,
        altavoces, speakers, pipewire, pulseaudio, wireplumber, alsa, alsamixer, pactl, wpctl, pavucontrol, pa context,
        snd, sof firmware|audio,
        dummy output, salida ficticia, no sound|audio, sin sonido|audio, no hay|tengo|sale sonido|audio,
        sound|audio card|server|output|device|input|driver, salida|tarjeta|dispositivo de audio|sonido,
        default sink|source, soundcard, unmute, sound + work|gone|stop|broken|cut|come|crackle|output|missing|dead,
        sonido + funciona|sale|anda|fue|corta|va, no se escucha|oye, no me escuchan|oyen, hear + anything|nothing|me""",
        likely="""sound, sonido, speaker, altavoz, parlante, bocina, airpods, cascos, micro, volume, volumen, mute,
        silenciado, muteado, mudo, silent, silence, silencio, hear, oigo, oye, oyen, escucha, escucho, no suena,
        crackling, too quiet, inaudible, music|musica|video|youtube|spotify + play|nothing|quiet|suena,
        quiet + too|very|dead|so|super, static, popping, distorted, distorsionado, entrecortado, jack, playback,
        deaf, sordo, echo, sink, muffled, robotic, tinny""",
    ),
)
