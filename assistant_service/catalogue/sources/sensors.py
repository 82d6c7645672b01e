"""Batteries, temperatures and fans, as the kernel's power_supply, hwmon and thermal classes give them."""

from dataclasses import dataclass
from pathlib import Path

from assistant_service.catalogue.display import percent
from assistant_service.catalogue.sources.kernel import entries, label, number

# Inputs that are not wired up report such values as -128, 0 and 127.
_PLAUSIBLE_CELSIUS = range(1, 126)
_LEAST_PLAUSIBLE_LIMIT = 50


@dataclass(frozen=True)
class Battery:
    status: str | None
    charge: int | None
    health: int | None
    cycles: int | None
    watts: float | None
    minutes_left: int | None
    charge_limit: int | None


@dataclass(frozen=True)
class Temperature:
    name: str
    celsius: int
    critical: int | None


def _supplies(root: Path) -> list[Path]:
    """The machine's own, and not those of a mouse or a headset."""
    return [each for each in entries(root / "sys/class/power_supply") if label(each / "scope") != "Device"]


def _battery(folder: Path) -> Battery:
    # A driver counts either energy (µWh, µW) or charge (µAh, µA).
    kind, flow = ("energy", "power_now") if number(folder / "energy_full") else ("charge", "current_now")
    now, full, design = (number(folder / f"{kind}_{each}") for each in ("now", "full", "full_design"))
    power, current, volts = (number(folder / each) for each in ("power_now", "current_now", "voltage_now"))
    watts = power / 1e6 if power is not None else current * volts / 1e12 if current is not None and volts else None
    status, charge, rate = label(folder / "status"), number(folder / "capacity"), abs(number(folder / flow) or 0)
    return Battery(
        status and status.lower(),
        percent(now, full) if charge is None and now is not None and full else charge,
        percent(full, design) if full and design else None,
        max(number(folder / "cycle_count") or 0, 0) or None,
        None if watts is None else round(abs(watts), 1),
        round(60 * now / rate) if status == "Discharging" and now and rate else None,
        number(folder / "charge_control_end_threshold"),
    )


def batteries(root: Path) -> list[Battery]:
    return [
        _battery(each)
        for each in _supplies(root)
        if label(each / "type") == "Battery" and number(each / "present") != 0
    ]


def plugged_in(root: Path) -> bool | None:
    online = [number(each / "online") for each in _supplies(root) if label(each / "type") != "Battery"]
    return any(online) if any(each is not None for each in online) else None


def _temperature(name: str, value: Path, limit: Path | None) -> Temperature | None:
    celsius, critical = round((number(value) or 0) / 1000), (number(limit) or 0) // 1000 if limit else 0
    if celsius not in _PLAUSIBLE_CELSIUS:
        return None
    return Temperature(name, celsius, critical if critical >= _LEAST_PLAUSIBLE_LIMIT else None)


def _name(path: Path) -> str:
    own = label(path.with_name(path.name.replace("_input", "_label")))
    return " ".join(filter(None, (label(path.with_name("name")), own))) or path.parent.name


def temperatures(root: Path) -> list[Temperature]:
    """The hottest sensor of each chip, hottest first."""
    chips = [
        [
            _temperature(_name(each), each, each.with_name(each.name.replace("_input", "_crit")))
            for each in entries(chip, "temp*_input")
        ]
        for chip in entries(root / "sys/class/hwmon")
    ]
    if not any(map(any, chips)):
        zones = entries(root / "sys/class/thermal", "thermal_zone*")
        chips = [[_temperature(label(zone / "type") or zone.name, zone / "temp", None)] for zone in zones]
    hottest = [max(filter(None, chip), key=lambda each: each.celsius) for chip in chips if any(chip)]
    return sorted(hottest, key=lambda each: -each.celsius)


def fans(root: Path) -> list[tuple[str, int]]:
    speeds = [(_name(each), number(each)) for each in entries(root / "sys/class/hwmon", "*/fan*_input")]
    return [(name, speed) for name, speed in speeds if speed is not None]
