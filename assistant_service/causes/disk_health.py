"""A file system or a drive that has failed."""

import re
from collections import defaultdict
from collections.abc import Iterator

from assistant_service.causes.cause import Certainty, Finding, Level, Proof, ago, cause, log_line
from assistant_service.core.i18n import Message, _, ngettext
from assistant_service.sources.disk_health import Drive, FilesystemState, NtfsMessages, StorageMessage
from assistant_service.sources.journal import DAY, HOUR
from assistant_service.sources.mounts import Filesystems, Mount, MountTable

_FAILS_TO_WRITE = ("disk-errors", "disk", "packages", "crashes", "services")
_STORAGE = ("disk-errors", "disk")


def _of_kind(messages: list[StorageMessage] | None, kind: str) -> dict[str, list[StorageMessage]]:
    by_device = defaultdict(list)
    for each in messages or ():
        if each.kind == kind:
            by_device[each.device].append(each)
    return by_device


def _logged(messages: list[StorageMessage]) -> list[tuple[str, object]]:
    if not messages:
        return []
    last = messages[0].entry
    times = ngettext(
        "{when}: {line}",
        "{count} times, last {when}: {line}",
        len(messages),
        when=ago(last.age),
        line=log_line(last.text),
    )
    return [("journalctl -k", times)]


def _about(filesystems: Filesystems | None, mount: Mount, finding: Finding) -> Finding:
    vital = filesystems is None or filesystems.is_vital(mount)
    return finding._replace(
        about=(mount.name, mount.source), device=mount.device, fits=_FAILS_TO_WRITE if vital else _STORAGE
    )


def _check_offline(mount: Mount) -> Message:
    if mount.kind == "btrfs":
        return _("Back up what matters first. Then check it: sudo btrfs scrub start -B {mount:sh}", mount=mount.label)
    return _(
        "Back up what matters first. Then unmount it, or start a live system, and check it: sudo fsck {device:sh}",
        device=mount.source,
    )


@cause(
    "filesystem-errors",
    "disk",
    _("a damaged file system"),
    _("ext4's errors_count or btrfs's error_stats is above zero, or the kernel has logged an error in it."),
    _("Back up, then check it offline."),
    fits=_FAILS_TO_WRITE,
    explains=("filesystem-read-only",),
    proof=Proof.LAB,
)
def filesystem_errors(
    state: FilesystemState, messages: list[StorageMessage] | None, filesystems: Filesystems | None
) -> Iterator[Finding]:
    logged, locked = _of_kind(messages, "filesystem"), _of_kind(messages, "read-only")
    counted = {each.device: each for each in state.errors}
    for device, mount in state.mounts.items():
        count, lines = counted.get(device), logged.get(device, [])
        # fsck clears ext4's counter, and the lines from before that are history.
        if not count and (not lines or mount.kind.startswith("ext")):
            continue
        evidence = _logged(lines)
        if count:
            errors = ngettext("{count} error", "{count} errors", count.errors)
            evidence.insert(
                0,
                (
                    count.path,
                    errors if count.age is None else _("{errors}, last {when}", errors=errors, when=ago(count.age)),
                ),
            )
        refuses = _(", and now refuses writes") if device in locked or mount.forced_read_only else ""
        text = _(
            "The file system on {device} ({mount}) is damaged{refuses}.",
            device=mount.source,
            mount=mount.label,
            refuses=refuses,
        )
        fresh = bool(lines) or (count is not None and count.age is not None and count.age < 7 * DAY)
        level, certainty = (Level.CRITICAL, Certainty.CERTAIN) if fresh else (Level.WARNING, Certainty.POSSIBLE)
        yield _about(filesystems, mount, Finding(level, text, _check_offline(mount), evidence, certainty))


@cause(
    "filesystem-read-only",
    "disk",
    _("a file system that has turned read-only"),
    _("The mount table has ro where fstab does not ask for it, or the kernel has logged the change."),
    _("Back up, then check it offline. Never just remount it."),
    fits=_FAILS_TO_WRITE,
    proof=Proof.LAB,
)
def read_only(
    filesystems: Filesystems, state: FilesystemState | None, messages: list[StorageMessage] | None
) -> Iterator[Finding]:
    lines = _of_kind(messages, "read-only")
    damaged = {each.device for each in state.errors} if state else set()
    logged = {state.mounts[device].device: lines[device] for device in lines if state and device in damaged}
    for mount in (each.mount for each in filesystems.sized):
        if mount.forced_read_only or mount.device in logged:
            text = _(
                "{mount} is read-only, though it was meant to be writable. That often follows a disk error.",
                mount=mount.label,
            )
            shown = _("{device} is mounted ro", device=mount.source or mount.kind)
            evidence = [
                *[("/proc/self/mountinfo", shown)] * mount.forced_read_only,
                *_logged(logged.get(mount.device, [])),
            ]
            step = _("Back up what matters, then read why: journalctl -k -p err")
            yield _about(filesystems, mount, Finding(Level.CRITICAL, text, step, evidence))


@cause(
    "disk-io-errors",
    "disk",
    _("a drive that fails to read or write"),
    _("The kernel has logged I/O errors, in this boot, for a drive that is still there."),
    _("Back up now, then check the cable and the drive."),
    fits=(*_STORAGE, "slow", "frozen", "crashes", "system-crash"),
    explains=("filesystem-errors", "filesystem-read-only", "process-stuck-io", "io-pressure"),
    proof=Proof.LAB,
)
def io_errors(state: FilesystemState, messages: list[StorageMessage]) -> Iterator[Finding]:
    by_disk = defaultdict(list)
    for each in (one for one in messages if one.kind == "io"):
        disk = next((name for name in state.disks if re.fullmatch(rf"{re.escape(name)}(?:p?\d+)?", each.device)), "")
        disk = disk or next((name for name in state.disks if name.startswith(f"{each.device}n")), "")
        # A drive that has gone was pulled out, and an empty tray or a closed image fails every read.
        if (disk or each.device.startswith("ata")) and not re.match(r"sr|fd|loop|zram|nbd", disk):
            by_disk[disk or each.device].append(each)
    for disk, lines in by_disk.items():
        mounts, recent = state.mounts_on(disk), lines[0].entry.age <= HOUR
        holding = _(", which holds {mounts},", mounts=[each.label for each in mounts]) if mounts else ""
        text = _("The drive {disk}{holding} fails to read or write.", disk=disk, holding=holding)
        step = _(
            "Copy what matters off it now. Then check its cable, and its health: sudo smartctl -a /dev/{disk:sh}",
            disk=disk,
        )
        sure = Certainty.POSSIBLE if disk.startswith("ata") else Certainty.CERTAIN if recent else Certainty.LIKELY
        about = (disk, *(name for each in mounts for name in (each.name, each.source)))
        vital = any(each.path in ("/", "/home") for each in mounts)
        yield Finding(
            Level.CRITICAL, text, step, _logged(lines), sure, about, fits=None if vital else (*_STORAGE, "frozen")
        )


@cause(
    "disk-failing",
    "disk",
    _("a drive whose own health check fails"),
    _("UDisks2 has SMART data that says failing, counts bad sectors, or has a critical warning."),
    _("Back up now, and replace it."),
    fits=(*_STORAGE, "system-crash"),
    explains=("disk-io-errors", "filesystem-errors", "filesystem-read-only"),
)
def failing(drives: list[Drive]) -> Iterator[Finding]:
    step = _("Copy what matters off it now, and plan to replace it.")
    for each in drives:
        if each.failing or each.warnings:
            text = _("The drive {model} reports that it is failing.", model=each.model)
            evidence = [("UDisks2", each.warnings or "SmartFailing")]
            yield Finding(Level.CRITICAL, text, step, evidence, Certainty.LIKELY, (each.model,))
        elif each.bad_sectors:
            text = ngettext(
                "The drive {model} has {count} bad sector.",
                "The drive {model} has {count} bad sectors.",
                each.bad_sectors,
                model=each.model,
            )
            evidence = [("UDisks2", f"SmartNumBadSectors {each.bad_sectors}")]
            yield Finding(Level.WARNING, text, step, evidence, Certainty.POSSIBLE, (each.model,), fits=("disk-errors",))


@cause(
    "ntfs-dirty",
    "disk",
    _("a Windows drive that was not shut down"),
    _("ntfs3 has logged a dirty volume, or ntfs-3g that Windows is hibernated."),
    _("In Windows, run chkdsk and turn Fast Startup off."),
    fits=(*_STORAGE, "usb", "usb-storage"),
    explains=("filesystem-read-only",),
    on_request=True,
)
def ntfs_dirty(table: MountTable, log: NtfsMessages) -> Iterator[Finding]:
    writable = {
        each.source
        for each in table.by_path.values()
        if each.kind.startswith(("ntfs", "fuseblk")) and not each.read_only
    }
    for device, lines in _of_kind(log.messages, "ntfs").items():
        if not (f"/dev/{device}" in writable if device else writable):
            text = _(
                "Windows did not release {drive}, so it is refused or mounted read-only.",
                drive=device or _("its drive"),
            )
            step = _("Start Windows, run chkdsk on it, turn Fast Startup off, and shut down fully.")
            yield Finding(Level.WARNING, text, step, _logged(lines), Certainty.LIKELY, only_when_asked=True)


@cause(
    "mount-not-answering",
    "disk",
    _("a mount that does not answer"),
    _("statvfs on it does not return in time."),
    _("Bring its server or drive back, or detach it."),
    fits=(*_STORAGE, "frozen", "slow", "shutdown"),
    explains=("cpu-overloaded",),
    proof=Proof.PROGRAM,
)
def not_answering(filesystems: Filesystems) -> Iterator[Finding]:
    for mount in filesystems.silent:
        text = _("{mount} did not answer in time; programs that touch it may hang.", mount=mount.label)
        step = _("If its server or drive is gone, reconnect it or detach it with umount -l.")
        evidence = [("statvfs", _("no answer from this {kind} mount", kind=mount.kind))]
        yield Finding(Level.WARNING, text, step, evidence, Certainty.LIKELY, (mount.name,), mount.device)
