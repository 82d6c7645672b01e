"""Sound and Bluetooth."""

import os

from cases.case import case


def device(name, port="", availability="availability unknown", **fields):
    ports = {"active_port": port, "ports": [{"name": port, "availability": availability}]} if port else {}
    volume = {"mono": {"value": 40000}}
    return (
        {"index": len(name), "name": name, "description": name.split(".")[-1], "mute": False, "volume": volume}
        | ports
        | fields
    )


def sound_server(machine, sinks, sources=(), cards=(), recording=()):
    machine.put("proc/asound", cards=" 0 [PCH            ]: HDA-Intel - HDA Intel PCH")
    for pid, name in enumerate(("pipewire", "pipewire-pulse", "wireplumber"), 300):
        machine.process(pid, name)
    defaults = {"default_sink_name": sinks[0]["name"], "default_source_name": sources[0]["name"] if sources else ""}
    lists = {"sinks": sinks, "sources": sources, "cards": cards, "sink_inputs": [], "source_outputs": recording}
    machine.prints("pactl", {"*info": {"server_name": "PulseAudio (on PipeWire 1.4.2)"} | defaults, "*list": lists})


SPEAKERS = device("alsa_output.pci.Speakers", "analog-output-speaker")


@case("nobody hears my microphone", "Microphone")
def default_source_wrong(machine, faulty):
    sources = [device("alsa_output.pci.Speakers.monitor"), device("alsa_input.pci.Microphone")]
    sound_server(machine, [SPEAKERS], sources if faulty else sources[::-1])


@case("my sound devices come and go", "pulseaudio")
def sound_servers_conflict(machine, faulty):
    sound_server(machine, [SPEAKERS])
    machine.process(400, "pulseaudio")
    if not faulty:  # it is another user's
        machine.put("proc/400", status=f"Uid:\t{os.getuid() + 1}\t0")


@case("no sound since I started the synth", "synth")
def sound_device_busy(machine, faulty):
    sound_server(machine, [SPEAKERS])
    machine.process(500, "synth")
    machine.put("proc/501", status=f"Tgid:\t{500 if faulty else 300}")
    machine.put("proc/asound/card0/pcm0p/sub0", status="state: RUNNING\nowner_pid   : 501")


def pci(machine, code, driver, working, address="0000:00:1f.3"):
    folder = machine.put(f"sys/bus/pci/devices/{address}", vendor="0x8086", device="0x51c8", **{"class": code})
    if driver:
        (folder / "driver").symlink_to(f"../../drivers/{driver}")
    if working:
        (folder / working).mkdir()


@case("no sound, only dummy output", "sof-firmware")
def sof_firmware_missing(machine, faulty):
    pci(machine, "0x040100", "sof-audio-pci-intel-tgl", "" if faulty else "sound")
    machine.logs("sof-audio-pci-intel-tgl 0000:00:1f.3: SOF firmware and/or topology file not found.")


@case("no sound, only dummy output", "snd_hda_intel")
def no_sound_card(machine, faulty):
    pci(machine, "0x040300", "snd_hda_intel", "" if faulty else "sound")
    machine.put("proc/asound", cards="--- no soundcards ---" if faulty else " 0 [PCH ]: HDA-Intel")


@case("no sound", "no real output")
def no_sound_output(machine, faulty):
    sound_server(machine, [device("auto_null") if faulty else SPEAKERS])


@case("my bluetooth headphones sound like a phone call", "Discord")
def bluetooth_headset_profile(machine, faulty):
    card = {
        "index": 7,
        "name": "bluez_card.AA_BB_CC_DD_EE_FF",
        "active_profile": "headset-head-unit" if faulty else "a2dp-sink",
    }
    sound_server(
        machine, [SPEAKERS], cards=[card], recording=[{"index": 3, "properties": {"application.name": "Discord"}}]
    )
    bluez(machine, [True])


def bluez(machine, powered):
    machine.put("sys/class/bluetooth/hci0")
    adapters = {f"/org/bluez/hci{n}": {"org.bluez.Adapter1": {"Powered": each}} for n, each in enumerate(powered)}
    machine.answers["org.bluez"] = {"GetManagedObjects": {"/org/bluez": {}} | adapters}


@case("bluetooth says no default controller available", "failed to start")
def bluetooth_adapter_failed(machine, faulty):
    bluez(machine, [] if faulty else [True])
    machine.logs("Bluetooth: hci0: command 0xfc05 tx timeout")


@case("my bluetooth headphones pair but won't connect", "libspa-0.2-bluetooth")
def bluetooth_audio_missing(machine, faulty):
    bluez(machine, [True])
    line = "a2dp-sink profile connect failed for AA:BB:CC:DD:EE:FF: Protocol not available"
    machine.logs(line, SYSLOG_IDENTIFIER="bluetoothd")
    machine.put("usr/lib/x86_64-linux-gnu/spa-0.2/" + ("alsa" if faulty else "bluez5"))


@case("the sound crackles", "7 underruns")
def sound_underruns(machine, faulty):
    """The twin's count is high, and old."""
    sound_server(machine, [SPEAKERS], recording=[{"index": 9}])
    heading = "S   ID  QUANT   RATE    WAIT    BUSY   W/Q   B/Q  ERR FORMAT           NAME \n"
    row = "R   61   1024  48000  17.3us  36.4us  0.00  0.00  {} S32LE 2 48000 alsa_output.pci\n"
    machine.prints("pw-top", {"*": "".join(heading + row.format(each) for each in (0, 500, 500 + 7 * faulty))})


def microphone(machine, capture, boost):
    inside = device("alsa_input.pci.Microphone", "analog-input-internal-mic", properties={"alsa.card": "0"})
    sound_server(machine, [SPEAKERS], [inside])
    controls = {"Capture": f"Capture 9 [{capture}%] [-9.00dB] [on]", "Mic Boost": "3 [100%] [30.00dB]"}
    controls["Internal Mic Boost"] = f"3 [{boost}%] [30.00dB]"
    blocks = (
        f"Simple mixer control '{name}',0\n  Limits: 0 - 63\n  Front Left: {line}\n" for name, line in controls.items()
    )
    machine.prints("amixer", {"*": "".join(blocks)})


@case("cuando hablo con alguien casi no me escuchan, sale muy bajito", "8%")
def microphone_gain_wrong(machine, faulty):
    microphone(machine, 8 if faulty else 70, 33)


@case("my built-in microphone sounds horrible", "Internal Mic Boost")
def microphone_gain_wrong__boost(machine, faulty):
    microphone(machine, 70, 100 if faulty else 33)
