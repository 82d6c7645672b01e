"""Errors of file systems and of drives, from their counters, the kernel's log and UDisks2."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import Any, NamedTuple

from assistant_service.core.i18n import _
from assistant_service.machine.machine import Hide, Machine
from assistant_service.sources import journal, kernel
from assistant_service.sources.journal import DAY, Entry, JournalAccess
from assistant_service.sources.mounts import Mount, MountTable
from assistant_service.sources.source import Unavailable, source

# From fs/ext4/super.c, fs/btrfs/messages.c, fs/xfs, fs/fat/misc.c, block/blk-mq.c, drivers/nvme, libata and fs/ntfs3.
_MESSAGES = {
    "read-only": r"(?:EXT4-fs|F2FS-fs|FAT-fs|exFAT-fs|BTRFS \w+) \((?:device )?([\w-]+)[^)]*\): "
    r"(?:Remounting filesystem read-only|forced readonly|Filesystem has been set read-only)",
    "filesystem": r"(?:EXT4-fs error|BTRFS (?:error|critical)) \(device ([\w-]+)[^)]*\)"
    r"|BTRFS warning \(device ([\w-]+)[^)]*\): csum failed|(?:ex)?FAT-fs \(([\w-]+)\): error"
    r"|XFS \(([\w-]+)\): (?:Metadata corruption|Corruption|Filesystem has been shut down)",
    "io": r"(?:I/O|critical medium|critical target) error, dev ([\w-]+), sector"
    r"|Buffer I/O error on dev(?:ice)? ([\w-]+),"
    r"|nvme (nvme\d+): controller is down|(ata\d+)[.\d]*: failed command",
    "ntfs": r'ntfs3\W+([\w-]+)\W+volume is dirty and "force" flag is not set',
}
_NTFS_3G = r"Windows is hibernated|Metadata kept in Windows cache|The disk contains an unclean file system"
_SNAPSHOTS = ("/.snapshots", "/home/.snapshots", "/etc/snapper/configs/root", "/etc/timeshift/timeshift.json")
_UDISKS = "org.freedesktop.UDisks2"
_SMART = ("Model", "SmartUpdated", "SmartFailing", "SmartNumBadSectors", "SmartCriticalWarning")


class ErrorCount(NamedTuple):
    """`age` is that of the last error, where the file system keeps it."""

    device: str
    mount: Mount
    errors: int
    age: float | None
    path: str


class Btrfs(NamedTuple):
    mount: Mount
    unallocated: int
    metadata_total: int
    metadata_used: int


class FilesystemState(NamedTuple):
    """`mounts` has each mount by the kernel's name for its device. `disks` are the block devices that exist now."""

    mounts: dict[str, Mount]
    disks: list[str]
    errors: list[ErrorCount]
    btrfs: list[Btrfs]
    snapshots: str

    def mounts_on(self, disk: str) -> list[Mount]:
        return [
            mount for name, mount in self.mounts.items() if re.fullmatch(rf"{re.escape(disk)}(?:n\d+)?(?:p?\d+)?", name)
        ]


class StorageMessage(NamedTuple):
    kind: str
    device: str
    entry: Entry


class NtfsMessages(NamedTuple):
    """The kernel's messages about storage, and ntfs-3g's."""

    messages: list[StorageMessage]


class Drive(NamedTuple):
    model: str
    failing: bool
    bad_sectors: int
    warnings: list[str]


def _btrfs(machine: Machine, mounts: dict[str, Mount]) -> Iterator[Btrfs | ErrorCount]:
    for folder in machine.glob("/sys/fs/btrfs", "*-*"):
        devices = machine.glob(f"{folder}/devices")
        name = next((basename(each) for each in devices if basename(each) in mounts), None)
        if name is None:
            continue

        def figure(path: str, folder: str = folder) -> int:
            return kernel.number(machine, f"{folder}/allocation/{path}") or 0

        size = 512 * sum(kernel.number(machine, f"{each}/size") or 0 for each in devices)
        allocated = sum(figure(f"{each}/disk_total") for each in ("data", "metadata", "system"))
        used = figure("metadata/bytes_used") + figure("global_rsv_size")
        yield Btrfs(mounts[name], size - allocated, figure("metadata/total_bytes"), used)
        stats = machine.glob(f"{folder}/devinfo", "*/error_stats")
        if count := sum(sum(kernel.counters(machine, each).values()) for each in stats):
            yield ErrorCount(name, mounts[name], count, None, "btrfs error_stats")


@source(_("the file systems' error counters"), tool="system_disk")
def filesystem_state(machine: Machine, table: MountTable) -> FilesystemState:
    """An ext4 that has failed can still show as rw in the mount table (Linux 6.12), so its counter is what tells."""
    mounts: dict[str, Mount] = {}
    for mount in sorted(table.by_path.values(), key=lambda each: len(each.path)):
        if mount.source and mount.is_storage:
            mounts.setdefault(kernel.link_name(machine, mount.source) or basename(mount.source), mount)
    errors = []
    for name, mount in mounts.items():
        path = f"/sys/fs/ext4/{name}/errors_count"
        if mount.kind.startswith("ext") and (count := kernel.number(machine, path)):
            last = kernel.number(machine, f"/sys/fs/ext4/{name}/last_error_time")
            errors.append(ErrorCount(name, mount, count, max(machine.now - last, 0) if last else None, path))
    found = list(_btrfs(machine, mounts))
    return FilesystemState(
        mounts,
        [basename(each) for each in machine.glob("/sys/block")],
        errors + [each for each in found if isinstance(each, ErrorCount)],
        [each for each in found if isinstance(each, Btrfs)],
        next(filter(machine.exists, _SNAPSHOTS), "") if found else "",
    )


@source(_("the kernel's messages about storage"), tool="system_logs")
def storage_messages(machine: Machine, access: JournalAccess) -> list[StorageMessage]:
    """Of this boot, since a device's name can change at the next. Newest first."""
    messages = []
    for entry in journal.kernel_lines(machine, access, "storage", "|".join(_MESSAGES.values())):
        for kind, pattern in _MESSAGES.items():
            if found := re.search(pattern, entry.text):
                messages.append(StorageMessage(kind, next(filter(None, found.groups())), entry))
    return messages


@source(_("the kernel's messages about storage"), tool="system_logs")
def ntfs_messages(machine: Machine, access: JournalAccess, of_kernel: list[StorageMessage]) -> NtfsMessages:
    by = ("--identifier=ntfs-3g", "--identifier=udisksd", "--identifier=mount", journal.since(machine, DAY))
    of_fuse = journal.matching(machine, access, "ntfs-3g", _NTFS_3G, *by)
    return NtfsMessages([*of_kernel, *(StorageMessage("ntfs", "", each) for each in of_fuse)])


def _keep_smart(objects: dict[str, Any], hide: Hide) -> dict[str, Any]:
    """A drive's path holds its serial number."""
    return {
        hide(path): {name: {key: each[key] for key in _SMART if key in each} for name, each in interfaces.items()}
        for path, interfaces in objects.items()
        if f"{_UDISKS}.Drive" in interfaces
    }


@source(_("the drives' health"), tool="system_disk")
def drives(machine: Machine) -> list[Drive]:
    """What UDisks2 last read of SMART. Asking the drive itself needs root, and would wake it."""
    manager = ("/org/freedesktop/UDisks2", "org.freedesktop.DBus.ObjectManager", "GetManagedObjects")
    objects = machine.call(_UDISKS, *manager, keep=_keep_smart)
    if objects is None:
        raise Unavailable(_("The drives' health is unknown: UDisks2 is not running."))
    found = []
    for each in objects.values():
        smart = each.get(f"{_UDISKS}.Drive.Ata") or each.get(f"{_UDISKS}.NVMe.Controller") or {}
        if smart.get("SmartUpdated"):
            warnings = [word for word in smart.get("SmartCriticalWarning", ()) if word != "temperature"]
            model, bad = each[f"{_UDISKS}.Drive"].get("Model", ""), max(smart.get("SmartNumBadSectors", 0), 0)
            found.append(Drive(model, bool(smart.get("SmartFailing")), bad, warnings))
    return found
