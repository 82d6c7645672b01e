"""Battery, heat and fans."""

from collections.abc import Iterator

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import bar, duration, figure, table
from assistant_service.catalogue.privacy import anonymous
from assistant_service.catalogue.report import Finding, Level, present, report
from assistant_service.catalogue.sources import kernel, sensors
from assistant_service.catalogue.sources.sensors import Battery, Temperature
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Outcome

_SHOWN = 10
_BUSY = "horneroctl system cpu"


def _battery_findings(batteries: list[Battery], plugged: bool | None) -> Iterator[Finding]:
    draining = [each for each in batteries if each.status == "discharging"]
    # A laptop with two batteries empties one after the other.
    charge = max((each.charge for each in batteries if each.charge is not None), default=None)
    if draining and (level := thresholds.BATTERY_CHARGE.level(charge)):
        yield Finding(level, f"The battery is down to {charge}% and discharging.", "Plug in the charger.")
    for each in draining:
        if plugged and each.watts:
            what = f"The battery is losing {each.watts} W although a charger is connected."
            yield Finding(Level.NOTICE, what, "Try another cable, port or a stronger charger.")
        elif level := thresholds.BATTERY_DRAW.level(each.watts):
            yield Finding(level, f"The machine draws {each.watts} W from the battery.", f"See what is busy: {_BUSY}")
    for each in batteries:
        if level := thresholds.BATTERY_HEALTH.level(each.health):
            what = f"The battery is worn: it holds {each.health}% of what it did when new."
            yield Finding(level, what, "Only a new battery brings that time back.")


def _heat_findings(temperatures: list[Temperature]) -> Iterator[Finding]:
    for each in temperatures:
        if each.critical:
            level = thresholds.TEMPERATURE_MARGIN.level(each.critical - each.celsius)
        else:
            level = thresholds.TEMPERATURE.level(each.celsius)
        if level:
            limit = f"; its limit is {each.critical} °C" if each.critical else ""
            what = f"{anonymous(each.name)} is at {each.celsius} °C{limit}."
            yield Finding(level, what, f"Clear the vents, and see what is busy: {_BUSY}")


def _battery_rows(battery: Battery) -> list[tuple[str, str]]:
    rows = present(
        Charge=None if battery.charge is None else f"{bar(battery.charge)}  {battery.status or ''}",
        Left=battery.minutes_left and duration(battery.minutes_left * 60),
        Draw=figure(battery.watts, " W"),
        Health=figure(battery.health, "% of its design capacity"),
        Cycles=battery.cycles,
        Limit=f"charging stops at {battery.charge_limit}%" if battery.charge_limit not in (None, 100) else None,
    )
    return list(rows.items())


def explain_power(context: Context) -> Outcome:
    root = context.root
    batteries, plugged = sensors.batteries(root), sensors.plugged_in(root)
    temperatures, fans = sensors.temperatures(root)[:_SHOWN], sensors.fans(root)[:_SHOWN]
    policy = root / "sys/devices/system/cpu/cpufreq/policy0"
    profile = kernel.label(root / "sys/firmware/acpi/platform_profile") or kernel.label(
        policy / "energy_performance_preference"
    )
    governor = kernel.label(policy / "scaling_governor")
    charge = ", ".join(f"battery {figure(each.charge, '%')} ({figure(each.status)})" for each in batteries)
    heat = f"hottest sensor {temperatures[0].celsius} °C" if temperatures else "temperatures unavailable"
    return report(
        f"Power: {charge or 'no battery found'}, {heat}.",
        *(table(_battery_rows(each), "Battery") for each in batteries),
        table(((anonymous(each.name), f"{each.celsius} °C") for each in temperatures), "Temperatures"),
        table(((anonymous(name), f"{speed} rpm") for name, speed in fans), "Fans"),
        table([("Profile", profile), ("Governor", governor)]),
        findings=[*_heat_findings(temperatures), *_battery_findings(batteries, plugged)],
        result={
            "pluggedIn": plugged,
            "batteries": [
                {"status": each.status, "chargePercent": each.charge, "healthPercent": each.health, "watts": each.watts}
                | present(cycles=each.cycles, minutesLeft=each.minutes_left, chargeLimitPercent=each.charge_limit)
                for each in batteries
            ],
            "profile": profile,
            "governor": governor,
            "temperatures": [
                present(name=anonymous(each.name), celsius=each.celsius, criticalCelsius=each.critical)
                for each in temperatures
            ]
            or None,
            "fans": [{"name": anonymous(name), "rpm": speed} for name, speed in fans] or None,
        },
    )


SYSTEM_POWER = Tool(
    "system_power",
    ("system", "power"),
    "Battery charge, wear and draw, power profile, temperatures and fans.",
    "diagnostics",
    explain_power,
    fast=True,
    vocabulary=Vocabulary(
        sure="""battery + drain|life|left|level|status|percent|charge|last,
        bateria + dura|queda|descarga|gasta|carga, upower, tlp, powertop, acpi, bat0, thermals,
        thermal throttling|shutdown, powersave, cpu governor, power profile|saver|saving|mode|plan|draw,
        perfil|ahorro|modo de energia, battery health|wear|cycles|percentage, cpu|gpu|core|processor|procesador|
        nvme|ssd|package + temp|temperature|hot|heat|degrees|temperatura|caliente|grados, cycle count,
        charge cycles|limit|threshold, fan speed|rpm|curve, temperature above threshold, plugged + charging,
        battery|bateria + wear|worn|old|dying|dead|low|degraded|capacity|replace|baja|desgaste|salud|estado|nivel|
        porcentaje|agota, my|mi|the|la battery|bateria, fans + spin|loud|run|blast|full|max|crazy|kick, overheat,
        temps, celsius + cpu|gpu""",
        likely="""@hot, @noisy, battery, batt, bateria, pila, charge, charger, cargador, cargando, no carga,
        enchufado, desenchufado, plugged in, unplug, discharge, drain, juice, watts, vatios, power, energia,
        autonomia, ac adapter, temperature, temp, temperatura, degrees, grados, celsius, thermal, sensors, sensores,
        cooling, refrigeracion, rpm, governor, performance mode, cuanta carga, de carga, la carga,
        dies + fast|quickly|hour|minutes, on ac, shut|turn|power|switch + off|down + itself|randomly|suddenly|own,
        se apaga, outlet, socket + wall|find|need, enchufe, enchufar, plug in + need|long|soon,
        power bank|brick|supply, hold a charge, runs out + fast|quickly|hour, se descarga,
        last + hour|minutes + only|barely, dura + poco|nada|hora, mains, wattage,
        @machine + shut|power|turn off|down, lose|drop|pierde|baja + percent|ciento, @machine + die|muere,
        from + to + percent,
        se me|le descarga|agota|acaba""",
        related="throttle",
    ),
)
