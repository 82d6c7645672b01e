"""A boot or a shutdown that takes long, and a /boot that breaks the next one."""

from collections.abc import Iterator

from assistant_service.causes import thresholds
from assistant_service.causes.cause import Certainty, Finding, Level, Proof, ago, cause, fix
from assistant_service.core.display import duration, size
from assistant_service.core.i18n import Detail, Message, _
from assistant_service.sources.boot import Boot, DeviceTimeouts, LastBoot, MissingDevices, SlowUnit, StopTimeouts
from assistant_service.sources.kernels import Kernels
from assistant_service.sources.mounts import Filesystems, MountTable
from assistant_service.sources.packages.state import PackageState
from assistant_service.sources.source import IfNeeded, Unavailable
from assistant_service.sources.space_users import path_label
from assistant_service.sources.units import Units, unit_label

_DEVICE_WAIT_SECONDS = 90


def _took(boot: Boot) -> tuple[str, Message]:
    return "systemd-analyze", _(
        "the boot took {total}, {userspace} of it in userspace",
        total=duration(boot.total),
        userspace=duration(boot.stages.get("userspace", 0)),
    )


def _device(name: str) -> Detail:
    """A UUID or a label identifies a drive as a serial number does."""
    return Detail(name, "files", "device")


@cause(
    "boot-device-wait",
    "boot",
    _("a boot that waits for a missing drive"),
    _("A line of /etc/fstab without nofail names a device that does not exist, or a device's job timed out."),
    _("Correct the line, or add nofail to it."),
    explains=("boot-slow", "boot-slow-unit"),
    proof=Proof.LAB,
)
def device_wait(missing: MissingDevices, log: IfNeeded[DeviceTimeouts | None], boot: Boot | None) -> Iterator[Finding]:
    timeouts = log(only_when_asked=not missing.lines)
    took = [_took(boot)] if boot and boot.stages else []
    timed_out = [
        ("journal", _("timed out waiting for {device}", device=_device(each)))
        for each in (timeouts.devices[:1] if timeouts else ())
    ]
    waited = bool(timed_out) or (boot is not None and boot.total >= _DEVICE_WAIT_SECONDS)
    for line in missing.lines:
        where = path_label(line.path) if line.path.startswith("/") else line.kind
        text = _(
            "The boot waits for {device} ({where}), which line {line} of /etc/fstab asks for and which is not there.",
            device=_device(line.device),
            where=where,
            line=line.number,
        )
        step = _("Correct that line (lsblk -f shows the drives), or add nofail to its options: sudoedit /etc/fstab")
        evidence = [("/etc/fstab", _("line {line} has no nofail", line=line.number)), *timed_out, *took]
        yield Finding(
            Level.WARNING, text, step, evidence, Certainty.CERTAIN if waited else Certainty.LIKELY, (line.path,)
        )
    if timeouts and timed_out and not missing.lines:
        text = _("This boot waited for {device}, which never appeared.", device=_device(timeouts.devices[0]))
        step = _("Look for it in /etc/fstab, in /etc/crypttab and after resume= on the kernel's command line.")
        yield Finding(Level.NOTICE, text, step, [*timed_out, *took], Certainty.LIKELY, only_when_asked=True)
    if timeouts is None and not missing.lines and waited:
        raise Unavailable(_("Whether the boot waited for a device is unknown without the system's journal."))


def _held_up(boot: Boot, slowest: IfNeeded[list[SlowUnit]]) -> list[SlowUnit]:
    """A unit that began after a long wait for something else took little time itself.

    Plymouth only waits for the rest.
    """
    if not thresholds.BOOT_UNIT.level(boot.after_loader):
        return []
    least = boot.stages.get("userspace", 0) / 3
    return [
        each
        for each in slowest(only_when_asked=not thresholds.BOOT_TIME.level(boot.after_loader))
        if thresholds.BOOT_UNIT.level(each.seconds)
        and each.seconds >= least
        and not each.name.startswith("plymouth-quit")
    ]


def _unit_finding(boot: Boot, unit: SlowUnit, text: Message, step: Message) -> Finding:
    level = thresholds.BOOT_TIME.level(boot.after_loader)
    order = _("logging in had to wait for it") if unit.before_login else _("logging in did not have to wait for it")
    certainty = Certainty.LIKELY if unit.before_login else Certainty.POSSIBLE
    return Finding(
        level or Level.NOTICE,
        text,
        step,
        [_took(boot), ("systemctl show", order)],
        certainty,
        (unit.name,),
        only_when_asked=not level,
    )


@cause(
    "boot-wait-online",
    "boot",
    _("a boot that waits for the network"),
    _("A wait-online unit took over 20 s and a third of the boot."),
    _("Disable the wait unit of the manager that you do not use."),
    explains=("boot-slow", "unit-failed"),
)
def wait_online(boot: Boot, slowest: IfNeeded[list[SlowUnit]], units: Units | None) -> Iterator[Finding]:
    for each in (one for one in _held_up(boot, slowest) if "wait-online" in one.name):
        text = _("The boot waits for the network: {unit} took {time}.", unit=each.name, time=duration(each.seconds))
        step = _(
            "Unless something needs the network at boot, such as a share in fstab: sudo systemctl disable {unit:sh}",
            unit=each.name,
        )
        if (
            "networkd" in each.name
            and units
            and "system" in units.of
            and units.is_up("system", "NetworkManager.service")
        ):
            step = _(
                "NetworkManager has the links, so this one waits in vain: sudo systemctl disable {unit:sh}",
                unit=each.name,
            )
        fixes = [fix("unit_disable", unit=each.name, scope="system", now="no")]
        yield _unit_finding(boot, each, text, step)._replace(fixes=fixes)


@cause(
    "boot-slow-unit",
    "boot",
    _("one unit that holds the boot up"),
    _("One unit took over 20 s and a third of the boot, and no wait for a device explains that."),
    _("Read its log, and disable it if it is not needed."),
    explains=("boot-slow",),
)
def slow_unit(boot: Boot, slowest: IfNeeded[list[SlowUnit]]) -> Iterator[Finding]:
    for each in (one for one in _held_up(boot, slowest) if "wait-online" not in one.name):
        name = unit_label(each.name)
        text = _("{unit} took {time} of the boot.", unit=name, time=duration(each.seconds))
        yield _unit_finding(
            boot, each, text, _("See what it does all that time: journalctl -b --unit={unit:sh}", unit=name)
        )


@cause(
    "boot-partition-full",
    "boot",
    _("a /boot with no room for a kernel"),
    _("/boot is a partition of its own, with less free than one kernel and its initramfs."),
    _("Remove old kernels, never the running one."),
    fits=("boot", "packages", "after-update", "disk"),
    explains=("disk-full", "initramfs-failed", "package-half-configured"),
)
def boot_full(filesystems: Filesystems, kernels: Kernels) -> Iterator[Finding]:
    partition = next((each for each in filesystems.sized if each.mount.path == "/boot"), None)
    needed = sum(
        max(
            (
                bytes_
                for name, bytes_ in kernels.images.items()
                if name.startswith(kind) and "fallback" not in name and "rescue" not in name
            ),
            default=0,
        )
        for kind in ("vmlinuz", "init")
    )
    if partition and not partition.mount.read_only and (partition.free < needed or partition.used_percent >= 99):
        text = _("/boot has {free} free, which is too little for the next kernel.", free=size(partition.free))
        step = _(
            "Remove old kernels with the package manager, never the running {release}; then run the update again.",
            release=kernels.running,
        )
        evidence = [
            ("statvfs", _("/boot is {share}% full", share=partition.used_percent)),
            ("/boot", _("a kernel with its initramfs takes {size}", size=size(needed))),
        ]
        yield Finding(
            Level.WARNING,
            text,
            step,
            evidence,
            Certainty.LIKELY,
            ("/boot",),
            partition.mount.device,
            fits=("packages", "after-update", "disk"),
        )


@cause(
    "boot-not-mounted",
    "boot",
    _("a /boot that is not mounted"),
    _("/etc/fstab lists /boot, the mount table lacks it, and the bare folder holds a kernel."),
    _("Mount it, and reinstall the kernel."),
    fits=("boot", "after-update"),
    explains=("kernel-modules-gone", "restart-needed"),
)
def boot_not_mounted(table: MountTable, kernels: Kernels) -> Iterator[Finding]:
    listed = next((each for each in table.fstab if each.path == "/boot"), None)
    if listed and "/boot" not in table.by_path and any(name.startswith("vmlinuz") for name in kernels.images):
        text = _("/boot is not mounted, so new kernels go where the boot loader does not look.")
        step = _("Mount it (sudo mount /boot), reinstall the kernel's package, and reboot.")
        evidence = [
            ("/etc/fstab", _("line {line} lists /boot", line=listed.number)),
            ("/boot", _("the bare folder holds a kernel")),
        ]
        yield Finding(Level.WARNING, text, step, evidence, Certainty.LIKELY)


@cause(
    "initramfs-failed",
    "boot",
    _("an initramfs that failed to build"),
    _("The last build in the package log ended in errors, or an image in /boot is empty."),
    _("Rebuild it before any reboot."),
    fits=("boot", "packages", "after-update"),
    explains=("package-half-configured",),
)
def initramfs_failed(state: PackageState, kernels: Kernels) -> Iterator[Finding]:
    empty = [name for name, bytes_ in kernels.images.items() if not bytes_ and not name.endswith((".new", ".old-dkms"))]
    if state.initramfs_failed or empty:
        command = {"pacman": "sudo mkinitcpio -P", "apt": "sudo update-initramfs -u -k all"}.get(
            state.manager, "sudo dracut -f --regenerate-all"
        )
        evidence = (
            [("/boot", _("empty: {files}", files=empty))]
            if empty
            else [("package log", _("the last build ended in errors"))]
        )
        text, step = (
            _("The last initramfs was not built properly, so the next boot may fail."),
            _("Before you reboot, rebuild it and read the errors: {command}", command=command),
        )
        yield Finding(
            Level.CRITICAL if empty else Level.WARNING,
            text,
            step,
            evidence,
            Certainty.LIKELY if empty else Certainty.POSSIBLE,
        )


@cause(
    "shutdown-stop-timeout",
    "boot",
    _("a program that holds the shutdown up"),
    _("At the end of the last boot, systemd timed out stopping a unit, and killed its process."),
    _("Close it before shutting down, or shorten its TimeoutStopSec."),
    fits=("shutdown",),
    on_request=True,
    proof=Proof.LAB,
)
def stop_timeout(last: LastBoot, killed: StopTimeouts) -> Iterator[Finding]:
    # The person's manager is only waiting for one of its own units.
    for unit in sorted(killed.units, key=lambda name: name.startswith("user@"))[:2]:
        process = killed.units[unit]
        culprit = _("{process}, in {unit},", process=process, unit=unit) if process else unit
        text = _(
            "At the last shutdown {culprit} would not stop, and systemd waited before killing it.", culprit=culprit
        )
        step = _("Close it before you shut down, or give {unit} a shorter TimeoutStopSec.", unit=unit)
        evidence = [("journalctl -b -1", _("stopping {unit} timed out, {when}", unit=unit, when=ago(last.last.age)))]
        yield Finding(Level.NOTICE, text, step, evidence, about=(unit, process), only_when_asked=True)


@cause(
    "boot-slow",
    "boot",
    _("a slow or unfinished boot"),
    _("The time from the boot loader to the end of the boot is long, or it has not ended."),
    _("See what held it up."),
    symptom=True,
)
def slow_boot(boot: Boot) -> Iterator[Finding]:
    if not boot.stages:
        evidence = [("systemctl show", "FinishTimestampMonotonic=0")]
        yield Finding(
            Level.NOTICE,
            _("The boot has not finished."),
            _("See what it waits for: systemctl list-jobs"),
            evidence,
            Certainty.POSSIBLE,
        )
    elif level := thresholds.BOOT_TIME.level(boot.after_loader):
        stage = max(boot.stages, key=boot.stages.__getitem__)
        text = _(
            "The boot took {total}, {time} of it in the {stage} stage.",
            total=duration(boot.total),
            time=duration(boot.stages[stage]),
            stage=stage,
        )
        yield Finding(
            level, text, _("See what held it up: systemd-analyze critical-chain"), [_took(boot)], Certainty.POSSIBLE
        )
