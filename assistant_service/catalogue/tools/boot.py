"""How long the last boot took, and what it waited for."""

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import duration, table
from assistant_service.catalogue.report import Finding, Level, report, unavailable
from assistant_service.catalogue.sources import systemd
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Outcome

_SHOWN = 8
_MOMENTS = ("Firmware", "Loader", "InitRD", "Userspace", "Finish")


def _moments(context: Context, *arguments: str, names: tuple[str, ...]) -> list[tuple[str, list[float]]]:
    keys = [f"{name}TimestampMonotonic" for name in names]
    blocks = systemd.show(context, *arguments, properties=",".join(["Id", *keys])) or []
    return [(block.get("Id", ""), [int(block.get(key) or 0) / 1e6 for key in keys]) for block in blocks]


def _slowest(context: Context, finish: float) -> list[tuple[str, float]]:
    """Unlike `systemd-analyze blame`, this leaves out what a timer started hours after the boot."""
    units = _moments(context, "--all", "*.service", "*.mount", names=("InactiveExit", "ActiveEnter", "InactiveEnter"))
    took = [
        (name, (active if active >= start else ended) - start)
        for name, (start, active, ended) in units
        if 0 < start <= finish
    ]
    took.sort(key=lambda each: -each[1])
    return [(systemd.unit_name(name), round(seconds, 1)) for name, seconds in took[:_SHOWN] if seconds >= 0.1]


def explain_boot(context: Context) -> Outcome:
    manager = _moments(context, names=_MOMENTS)
    if not manager:
        return unavailable("Boot times are unavailable: systemd does not answer.", result={"totalSeconds": None})
    # The firmware's and the loader's moments count backwards from the kernel's start.
    firmware, loader, initrd, userspace, finish = manager[0][1]
    if not finish:
        waiting = Finding(Level.NOTICE, "The boot has not finished.", "See what it waits for: systemctl list-jobs")
        return report("Boot: still in progress.", findings=[waiting], result={"totalSeconds": None})
    stages = {
        "firmware": firmware - loader if firmware else 0,
        "loader": loader,
        "kernel": initrd or userspace,
        "initrd": userspace - initrd if initrd else 0,
        "userspace": finish - userspace,
    }
    if (context.root / "run/systemd/container").exists():  # the clock before that is the host's uptime
        stages = {"userspace": stages["userspace"]}
    stages = {name: round(seconds, 1) for name, seconds in stages.items() if seconds > 0}
    total, slowest, findings = round(sum(stages.values()), 1), _slowest(context, finish), []
    if level := thresholds.BOOT_TIME.level(total - stages.get("firmware", 0) - stages.get("loader", 0)):
        longest = max(stages, key=lambda name: stages[name])
        culprit = f"; {slowest[0][0]} took {duration(slowest[0][1])}" if slowest and longest == "userspace" else ""
        what = f"The boot took {duration(total)}, {duration(stages[longest])} of it in the {longest} stage{culprit}."
        findings.append(Finding(level, what, "See what held it up: systemd-analyze critical-chain"))
    return report(
        f"Boot: {duration(total)}.",
        table((name, duration(seconds)) for name, seconds in stages.items()),
        table(((name, duration(seconds)) for name, seconds in slowest), "Slowest units"),
        findings=findings,
        result={
            "totalSeconds": total,
            "stageSeconds": stages,
            "slowest": [{"unit": name, "seconds": seconds} for name, seconds in slowest],
        },
    )


SYSTEM_BOOT = Tool(
    "system_boot",
    ("system", "boot"),
    "How long the last boot took, by stage, and its slowest units.",
    "diagnostics",
    explain_boot,
    fast=True,
    vocabulary=Vocabulary(
        sure="""bootup, boot time|speed|up, systemd analyze, start job, wait online, initramfs, initrd, plymouth,
        startup time, tiempo de arranque|inicio,
        boot + slow|long|forever|ages|seconds|minutes|faster|delay|hang|stuck|speed""",
        likely="""boot, startup, start up, starting up, arranque, arrancar, bootear, booteo, grub, splash,
        login screen + @slow,
        long|forever|ages|minutes|slow|seconds + start|login|turn|power|reboot|desktop + to|on|before|until,
        tarda|demora|lento|lenta|eternidad + arranca|iniciar|inicio|encender|enciende|prender|prende,
        power|turn|switch on + seconds|minute|long|forever|ages|slow, come up + seconds|minute|long|slow,
        to start + @machine, login|desktop + minutes|seconds|forever|ages + take|wait, encendido + lento|tarda,
        inicio + lento|tarda""",
    ),
)
