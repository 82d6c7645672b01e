"""Hardware that a test machine lacks, on trees and outputs that follow the kernel's and the programs' formats."""

import json

import pytest

BATTERY = {"type": "Battery", "status": "Discharging", "capacity": 80}


def sink(name, description, mute=False, value=26214):
    return {"name": name, "description": description, "mute": mute, "volume": {"mono": {"value": value}}}


def with_pactl(machine, *sinks):
    info = {
        "server_name": "PulseAudio (on PipeWire 1.0.5)",
        "default_sink_name": sinks[0]["name"],
        "user_name": "ana",
        "host_name": "nest",
    }
    lists = {"sinks": sinks, "sources": [sink("spk.monitor", "Monitor", mute=True)]}
    machine.prints("pactl", {"*info": info, "*list": lists})


@pytest.mark.parametrize(
    "counters",
    [
        {
            "energy_now": 20_000_000,
            "energy_full": 25_000_000,
            "energy_full_design": 55_000_000,
            "power_now": 10_000_000,
        },
        {
            "charge_now": 2_000_000,
            "charge_full": 2_500_000,
            "charge_full_design": 5_500_000,
            "current_now": -1_000_000,
            "voltage_now": 10_000_000,
        },
    ],
)
def test_a_worn_battery_reads_the_same_in_energy_or_in_charge(machine, counters):
    machine.put("sys/class/power_supply/BAT0", **BATTERY, **counters, serial_number="SN12345", cycle_count=0)
    machine.put("sys/class/power_supply/hidpp_battery_0", **BATTERY | {"capacity": 2}, scope="Device")
    machine.put("sys/class/power_supply/AC", type="Mains", online=0)
    result = machine.ask("system_power").result
    assert result["batteries"] == [
        {"status": "discharging", "chargePercent": 80, "healthPercent": 45, "watts": 10.0, "minutesLeft": 120}
    ]
    assert [each["text"] for each in result["findings"]] == [
        "The battery is worn: it holds 45% of what it did when new."
    ]
    assert result["pluggedIn"] is False and result["temperatures"] == "unavailable"


def test_an_empty_battery_is_critical_unless_a_second_one_has_charge(machine):
    machine.put("sys/class/power_supply/BAT0", **BATTERY | {"capacity": 4})
    assert machine.findings("system_power")[0].startswith("critical: The battery is down to 4%")
    machine.put("sys/class/power_supply/BAT1", **BATTERY | {"status": "Not charging"})
    assert machine.findings("system_power") == []


def test_heat_is_judged_by_each_sensors_own_limit_and_unwired_sensors_are_ignored(machine):
    machine.put(
        "sys/class/hwmon/hwmon0", name="coretemp", temp1_input=92000, temp1_crit=110000, temp1_label="Package id 0"
    )
    machine.put("sys/class/hwmon/hwmon1", name="nvme", temp1_input=82850, temp1_crit=84850)
    machine.put("sys/class/hwmon/hwmon2", name="nct6775", temp1_input=127000, temp2_input="", fan1_input=2400)
    [finding] = machine.findings("system_power")
    assert finding.startswith("warning: nvme is at 83 °C; its limit is 84 °C.")
    assert machine.ask("system_power").result["fans"] == [{"name": "nct6775", "rpm": 2400}]


def test_hardware_names_cards_and_their_drivers_but_no_serial(machine):
    machine.put("proc", cpuinfo="processor\t: 0\ncpu family\t: 25\nmodel name\t: AMD Ryzen 7 7840U\n\nprocessor\t: 1")
    machine.put(
        "usr/share/hwdata",
        **{"pci.ids": "#\n1002  Advanced Micro Devices\n\t15bf  Phoenix1\n10de  NVIDIA Corporation\n\t15bf  Other\n"},
    )
    built_in = machine.put(
        "sys/bus/pci/devices/0000:01:00.0", vendor="0x1002", device="0x15bf", **{"class": "0x030000"}
    )
    (built_in / "driver").symlink_to("../../drivers/amdgpu")
    machine.put("sys/bus/pci/devices/0000:02:00.0", vendor="0x10de", device="0x28a0", **{"class": "0x030200"})
    machine.put("sys/block/nvme0n1", size=1 << 30)
    machine.put("sys/block/nvme0n1/queue", rotational=0)
    machine.put("sys/block/nvme0n1/device", model="WD SN850X   ", serial="SERIAL1")
    machine.put("sys/block/loop0", size=1000)
    machine.put("sys/class/dmi/id", sys_vendor="Framework", product_name="Laptop 13", product_serial="SERIAL2")
    outcome = machine.ask("system_hardware")
    assert outcome.result["gpus"] == [
        {"name": "AMD Phoenix1", "driver": "amdgpu"},
        {"name": "NVIDIA device 10de:28a0", "driver": "none"},
    ]
    assert outcome.result["disks"] == [{"name": "nvme0n1", "model": "WD SN850X", "kind": "SSD", "sizeGiB": 512.0}]
    assert outcome.result["cpu"]["model"] == "AMD Ryzen 7 7840U"
    assert outcome.result["findings"][0]["text"] == "NVIDIA device 10de:28a0 has no driver."
    assert "SERIAL" not in str(outcome)


def test_a_muted_output_is_found_with_the_command_that_unmutes_it(machine):
    with_pactl(machine, sink("spk", "Speakers"), sink("hdmi", "HDMI", mute=True))
    assert machine.findings("system_audio") == []
    with_pactl(machine, sink("spk", "Speakers", mute=True))
    assert machine.findings("system_audio") == [
        "warning: The output (Speakers) is muted. -> Unmute it: pactl set-sink-mute @DEFAULT_SINK@ 0"
    ]


def test_a_dummy_output_means_that_there_is_no_real_one(machine):
    with_pactl(machine, sink("auto_null", "Dummy Output"))
    assert "no real output" in machine.findings("system_audio")[0]


def test_a_headset_gives_away_neither_its_owner_nor_its_address(machine):
    with_pactl(
        machine,
        sink("bluez_output.AA_BB_CC_DD_EE_FF.1", "Ana's AirPods"),
        sink("alsa_output.usb-Mic_SN998877-00", "(null)"),
    )
    told = json.dumps(machine.ask("system_audio").result)
    assert "Bluetooth device" in told
    assert not [secret for secret in ("Ana", '"ana"', "nest", "AA_BB", "SN998877") if secret in told]


def test_pipewire_is_read_without_pactl(machine):
    props = {"media.class": "Audio/Sink", "node.name": "spk", "node.description": "Speakers"}
    node = {"info": {"props": props, "params": {"Props": [{"mute": False, "channelVolumes": [0.064, 0.064]}]}}}
    machine.prints(
        "pw-dump", {"--no-colors": [node, {"metadata": [{"key": "default.audio.sink", "value": {"name": "spk"}}]}]}
    )
    assert machine.ask("system_audio").message.startswith("Sound: Speakers, volume 40%, through PipeWire.")


def test_a_sound_card_without_a_server_is_a_finding(machine):
    machine.prints("pactl", {})
    assert machine.findings("system_audio") == []
    machine.put("proc/asound", cards=" 0 [PCH            ]: HDA-Intel - HDA Intel PCH")
    assert "no sound server answers" in machine.findings("system_audio")[0]


def test_a_slow_boot_blames_the_unit_that_held_it_and_not_a_later_timer(machine):
    def moments(**seconds):
        return "".join(f"{name}TimestampMonotonic={value * 1_000_000}\n" for name, value in seconds.items())

    units = f"Id=wait-online.service\n{moments(InactiveExit=6, ActiveEnter=96)}"
    units += f"\nId=fstrim.service\n{moments(InactiveExit=900, InactiveEnter=1500)}"
    machine.prints(
        "systemctl", {"*--all*": units, "show*": moments(Firmware=9, Loader=2, InitRD=1, Userspace=4, Finish=100)}
    )
    result = machine.ask("system_boot").result
    assert result["stageSeconds"] == {"firmware": 7, "loader": 2, "kernel": 1, "initrd": 3, "userspace": 96}
    assert result["slowest"] == [{"unit": "wait-online.service", "seconds": 90}]
    assert "wait-online.service took 90.0 s" in result["findings"][0]["text"]


def test_the_network_is_diagnosed_from_the_link_upwards(machine):
    machine.put("sys/class/net/wlan0/wireless")
    machine.put("sys/class/net/wlan0", operstate="down")
    machine.put("sys/class/rfkill/rfkill0", type="wlan", soft=1, hard=0)
    down, blocked = machine.findings("system_network")
    assert "No network link is up" in down and "rfkill unblock wifi" in blocked

    machine.put("sys/class/rfkill/rfkill0", soft=0)
    machine.put("sys/class/net/wlan0", operstate="up")
    assert "gets no address" in machine.findings("system_network")[0]

    machine.answers["addresses"] = {"wlan0": ["192.0.2.20"]}
    machine.put("proc/net", ipv6_route=f"{'0' * 32} 00 {'0' * 32} 00 {'0' * 32} ffffffff 00000001 00000000 00200200 lo")
    assert "no default route" in machine.findings("system_network")[0]

    machine.put("proc/net", route="Iface\tDestination\nwlan0\t00000000\t010200C0\t0003\t0\t0\t600\t00000000\t0\t0\t0")
    assert "No DNS server" in machine.findings("system_network")[0]

    machine.put("etc", **{"resolv.conf": "nameserver 127.0.0.53"})
    assert "systemd-resolved" in machine.findings("system_network")[0]

    machine.answers["listeners"] = [["udp", 53, "127.0.0.53", 0]]
    machine.put("run/systemd/resolve", **{"resolv.conf": "# upstream\nnameserver 192.0.2.53"})
    machine.put("proc/net", wireless="Inter-| sta-|\n face | tus |\n wlan0: 0000   28.  -82.  -256  0 0 0 0 0 0")
    result = machine.ask("system_network").result
    assert [each["text"] for each in result["findings"]] == ["The Wi-Fi signal on wlan0 is weak: -82 dBm."]
    assert (result["dns"], result["defaultRoutes"]) == (["192.0.2.53"], [{"link": "wlan0", "gateway": "192.0.2.1"}])


def test_a_healthy_machine_gets_no_finding_and_a_sick_one_the_worst_first(machine):
    healthy = machine.ask("system_checkup")
    assert healthy.message.startswith("Checkup: no finding in what was checked; not checked: audio, boot, network,")
    assert len(healthy.result["checks"]) == 9

    with_pactl(machine, sink("spk", "Speakers", mute=True))
    machine.put("run", **{"reboot-required": ""})
    machine.memory(MemAvailable=0.2)
    assert [each.partition(":")[0] for each in machine.findings("system_checkup")] == ["critical", "warning", "notice"]


def test_a_check_that_breaks_is_named_and_hides_no_other(machine):
    (machine.root / "proc/stat").unlink()
    machine.memory(MemAvailable=0.2)
    outcome = machine.ask("system_checkup")
    assert outcome.message.startswith("Checkup: 1 finding; not checked: audio, boot, cpu, network, services;")
