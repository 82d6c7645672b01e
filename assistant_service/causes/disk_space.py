"""A file system that is full, and what fills it."""

from collections.abc import Iterator

from assistant_service.causes import thresholds
from assistant_service.causes.cause import Certainty, Finding, Fix, Level, Proof, cause, fix
from assistant_service.causes.process_fixes import ending
from assistant_service.core.display import GIB, MIB, percent, size
from assistant_service.core.i18n import Detail, Message, _
from assistant_service.core.privacy import from_home
from assistant_service.machine.disk_usage import FolderItem
from assistant_service.sources.descriptors import DeletedFile
from assistant_service.sources.disk_health import FilesystemState
from assistant_service.sources.mounts import Filesystem, Filesystems
from assistant_service.sources.source import IfNeeded
from assistant_service.sources.space_users import FullDiskUsers, Hotspots, SpaceUser, Walks, path_label

# All of these fail in odd ways when nothing can be written.
_NEEDS_SPACE = ("disk", "disk-errors", "packages", "after-update", "crashes", "services", "apps", "access", "printing")
_FROM_NO_SPACE = ("package-half-configured", "package-transaction-interrupted", "initramfs-failed")
_NONE_LEFT = 200 * MIB
_METADATA_FULL = 0.9


def _fullness(filesystem: Filesystem) -> Level | None:
    level = None if filesystem.mount.read_only else thresholds.DISK_USED.level(filesystem.used_percent)
    return level and (thresholds.DISK_ROOMY.level(filesystem.free / GIB) or level)


def _is_exhausted(filesystem: Filesystem) -> bool:
    return filesystem.free < _NONE_LEFT and filesystem.used_percent >= 97


def _figures(filesystem: Filesystem) -> tuple[str, Message]:
    mount, total = filesystem.mount, size(filesystem.used + filesystem.free)
    figures = _(
        "{mount} ({device}) has {free} free of {total}",
        mount=mount.label,
        device=mount.source or mount.kind,
        free=size(filesystem.free),
        total=total,
    )
    return "statvfs", figures


def _on(filesystems: Filesystems, filesystem: Filesystem, finding: Finding, *, exhausted: bool) -> Finding:
    """A full stick explains no failed update, and a disk with room left explains nothing for certain."""
    vital, mount = filesystems.is_vital(filesystem.mount), filesystem.mount
    low = filesystem.free < GIB and filesystem.used_percent >= 95 and not finding.only_when_asked  # desktops warn here
    ceiling = Certainty.CERTAIN if exhausted and vital else Certainty.LIKELY if exhausted or low else Certainty.POSSIBLE
    return finding._replace(
        certainty=max(finding.certainty, ceiling, key=list(Certainty).index),
        about=(*finding.about, mount.name, mount.source),
        device=mount.device,
        fits=_NEEDS_SPACE if exhausted and vital else ("disk", "disk-errors") if exhausted else ("disk",),
    )


def amount(count: int, complete: bool) -> Message | str:
    return size(count) if complete else _("at least {size}", size=size(count))


def _suspects_on(filesystem: Filesystem, suspects: FullDiskUsers | None) -> list[SpaceUser]:
    found = suspects.found if suspects else []
    return [each for each in found if each.mount and each.mount.device == filesystem.mount.device]


def _fixes_for(suspect: SpaceUser) -> list[Fix]:
    folder, name = suspect.path.rpartition("/")[::2]
    if suspect.kind == "trash":
        own = not name.startswith(".Trash-")
        return [fix("trash_empty") if own else fix("trash_empty", drive=Detail(folder or "/", "files", "path"))]
    if suspect.kind == "packages":
        return [fix("cache_clear", name=name) if name in ("yay", "paru") else fix("package_cache_clean")]
    if suspect.path == "/var/log/journal":
        return [fix("journal_vacuum")]
    return [fix("log_empty", path=flood.path)] if (flood := _flooded_log(suspect)) else []


def _flooded_log(suspect: SpaceUser) -> FolderItem | None:
    file = suspect.largest
    return file if file and file.size >= suspect.size / 2 and suspect.path == "/var/log" else None


def _where_it_went(spots: Hotspots) -> list[tuple[str, object]]:
    items = [each for each in spots.by_size if each.size >= spots.seen / 10][:2]
    if spots.largest_file and spots.largest_file.size >= spots.seen / 5:
        items.append(spots.largest_file)
    return [
        ("du", _("{path} holds {size}", path=path_label(each.path), size=amount(each.size, spots.complete)))
        for each in items
    ]


@cause(
    "disk-full",
    "disk",
    _("a full disk"),
    _("statvfs shows a writable file system that is nearly full; a short walk finds the largest folders."),
    _("Delete or move what you no longer need in those folders."),
    fits=_NEEDS_SPACE,
    explains=_FROM_NO_SPACE,
    proof=Proof.LAB,
)
def disk_full(filesystems: Filesystems, suspects: FullDiskUsers | None, walks: Walks | None) -> Iterator[Finding]:
    for each in sorted(filesystems.sized, key=lambda each: -each.used_percent):
        if not (level := _fullness(each)):
            continue
        name, spots = each.mount.label, walks.of.get(each.mount.device) if walks else None
        big = [one for one in _suspects_on(each, suspects) if one.size >= max(each.used / 100, MIB)][:2]
        # Nobody deletes from /usr, however large it is.
        own = [
            one
            for one in (spots.by_size if spots else ())
            if not one.path.startswith("/usr") and one.path != each.mount.name
        ]
        top = own[0] if own and own[0].size >= max([each.used / 10, *(1.1 * one.size for one in big)]) else None
        held = [_("; the {name} holds {size}", name=one.name, size=amount(one.size, one.complete)) for one in big]
        if top:
            held = [_("; {path} holds {size}", path=path_label(top.path), size=size(top.size))]
            step = _(
                "Delete or move what you no longer need there. See it with: horneroctl system space {path:sh}",
                path=path_label(top.path),
            )
        elif big:
            step = _("Start with the {name}: {remedy}", name=big[0].name, remedy=big[0].remedy)
        else:
            step = _("See what fills it: horneroctl system space {mount:sh}", mount=name)
        first, second = [*held, "", ""][:2]
        text = _(
            "{mount} is {share}% full, with {free} free{first}{second}.",
            mount=name,
            share=each.used_percent,
            free=size(each.free),
            first=first,
            second=second,
        )
        evidence = [_figures(each), *(_where_it_went(spots) if spots else ())]
        finding = Finding(level, text, step, evidence, fixes=[call for one in big for call in _fixes_for(one)])
        yield _on(filesystems, each, finding, exhausted=_is_exhausted(each))


@cause(
    "inodes-full",
    "disk",
    _("a file system that has run out of inodes"),
    _("statvfs shows few free inodes; a short walk finds the folder with most files."),
    _("Delete or archive the many small files."),
    fits=_NEEDS_SPACE,
    explains=_FROM_NO_SPACE,
    proof=Proof.LAB,
)
def inodes_full(filesystems: Filesystems, walks: Walks | None) -> Iterator[Finding]:
    for each in filesystems.sized:
        if each.mount.read_only or not (level := thresholds.INODES_USED.level(each.inodes_percent)):
            continue
        spots, name = walks.of.get(each.mount.device) if walks else None, each.mount.label
        top = next((one for one in (spots.by_inodes if spots else ()) if one.inodes >= each.inodes / 10), None)
        where = _("; {path} holds {count} of them", path=path_label(top.path), count=top.inodes) if top else ""
        text = _(
            "{mount} has used {share}% of its inodes: it holds too many files, whatever their size{where}.",
            mount=name,
            share=each.inodes_percent,
            where=where,
        )
        step = _("See where they are: horneroctl system space {path:sh}", path=name)
        if top:
            step = _("Delete or archive the files that you no longer need in {path}.", path=path_label(top.path))
        evidence = [
            ("statvfs", _("{free} of {total} inodes are free", free=each.free_inodes, total=each.inodes)),
            _figures(each),
        ]
        yield _on(
            filesystems, each, Finding(level, text, step, evidence), exhausted=each.free_inodes <= each.inodes / 100
        )


def _holder(filesystems: Filesystems, full: Filesystem, held: int, finding: Finding) -> Iterator[Finding]:
    """Something that holds a good part of a full disk is the cause. A smaller part is worth a mention."""
    weight, level = thresholds.SPACE_HOLDER.level(percent(held, full.used)), _fullness(full)
    if weight is Level.WARNING and level:
        yield _on(filesystems, full, finding._replace(level=level), exhausted=_is_exhausted(full))
    elif weight and level:
        yield _on(filesystems, full, finding._replace(level=Level.NOTICE, only_when_asked=True), exhausted=False)


@cause(
    "deleted-open-files",
    "disk",
    _("deleted files that are still open"),
    _("A link in /proc/PID/fd ends in (deleted), and the file holds a good part of a full file system."),
    _("Restart the program that holds it."),
    fits=_NEEDS_SPACE,
    explains=("disk-full",),
    proof=Proof.LAB,
)
def deleted_but_open(filesystems: Filesystems, deleted: IfNeeded[list[DeletedFile]]) -> Iterator[Finding]:
    for full in filter(_fullness, filesystems.sized):
        if files := [each for each in deleted() if each.mount.device == full.mount.device]:
            top, held = files[0], sum(each.size for each in files)
            text = _(
                "{name} keeps a deleted file of {size} open, so {mount} is still {share}% full.",
                name=top.holder.label,
                size=size(top.size),
                mount=full.mount.label,
                share=full.used_percent,
            )
            step = _("Close or restart {name}. The space comes back at once.", name=top.holder.label)
            link = _("PID {pid} holds {path} (deleted)", pid=top.holder.pids[0], path=path_label(top.path))
            evidence = [(f"/proc/{top.holder.pids[0]}/fd", link), _figures(full)]
            finding = Finding(Level.WARNING, text, step, evidence, about=top.holder.names, fixes=ending(top.holder))
            yield from _holder(filesystems, full, held, finding)


def _suspected(filesystems: Filesystems, suspects: FullDiskUsers, kind: str) -> Iterator[Finding]:
    for full in filter(_fullness, filesystems.sized):
        if found := [each for each in _suspects_on(full, suspects) if each.kind == kind]:
            top, held = found[0], sum(each.size for each in found)
            text = _(
                "The {name} holds {size} of {mount}, which is {share}% full.",
                name=top.name,
                size=amount(top.size, top.complete),
                mount=full.mount.label,
                share=full.used_percent,
            )
            step = _("Run: {remedy}", remedy=top.remedy)
            evidence: list[tuple[str, object]] = [
                _figures(full),
                (
                    "du",
                    _(
                        "{path} holds {size}",
                        path=path_label(from_home(top.path, filesystems.home)),
                        size=amount(top.size, top.complete),
                    ),
                ),
            ]
            if kind == "trash":
                step = _("Look through it, then empty it, which cannot be undone: {remedy}", remedy=top.remedy)
            elif file := _flooded_log(top):
                evidence[1] = ("du", _("{path} holds {size}", path=file.path, size=size(file.size)))
                step = _("See what floods it, stop that, and then empty the file: sudo tail {path:sh}", path=file.path)
            finding = Finding(Level.WARNING, text, step, evidence, fixes=_fixes_for(top))
            yield from _holder(filesystems, full, held, finding)


@cause(
    "trash-large",
    "disk",
    _("a large trash"),
    _("The trash in the home folder, or a drive's own, holds a good part of a full file system."),
    _("Empty it."),
    fits=_NEEDS_SPACE,
    explains=("disk-full",),
    proof=Proof.LAB,
)
def trash_large(filesystems: Filesystems, suspects: FullDiskUsers) -> Iterator[Finding]:
    return _suspected(filesystems, suspects, "trash")


@cause(
    "logs-large",
    "disk",
    _("runaway logs"),
    _("/var/log, the journal, core dumps or ~/.xsession-errors hold a good part of a full file system."),
    _("Stop what writes them, and remove the old ones."),
    fits=_NEEDS_SPACE,
    explains=("disk-full",),
    proof=Proof.LAB,
)
def logs_large(filesystems: Filesystems, suspects: FullDiskUsers) -> Iterator[Finding]:
    return _suspected(filesystems, suspects, "logs")


@cause(
    "package-cache-large",
    "disk",
    _("a large package cache"),
    _("The cache of pacman, apt, dnf, yay or paru holds a good part of a full file system."),
    _("Clean it. It is also the way to downgrade a package."),
    fits=_NEEDS_SPACE,
    explains=("disk-full",),
    proof=Proof.LAB,
)
def package_cache_large(filesystems: Filesystems, suspects: FullDiskUsers) -> Iterator[Finding]:
    return _suspected(filesystems, suspects, "packages")


@cause(
    "snapshots-hold-space",
    "disk",
    _("snapshots that hold the space"),
    _("A full btrfs has Snapper's or Timeshift's snapshots, and its files do not add up to what is used."),
    _("Delete old snapshots with the tool that made them."),
    explains=("disk-full",),
)
def snapshots_hold_space(filesystems: Filesystems, state: FilesystemState, walks: Walks | None) -> Iterator[Finding]:
    for full in filter(_fullness, filesystems.sized):
        spots = walks.of.get(full.mount.device) if walks else None
        if state.snapshots and full.mount.kind == "btrfs" and not (spots and spots.seen >= 0.7 * full.used):
            text = _(
                "{mount} is {share}% full and has snapshots, which keep deleted files' space.",
                mount=full.mount.label,
                share=full.used_percent,
            )
            step = _(
                "Only root can see their size. List them, and delete old ones: sudo snapper list, "
                "or sudo timeshift --list"
            )
            evidence = [_figures(full), (state.snapshots, _("it exists"))]
            if spots and spots.complete:
                evidence.append(("du", _("the files that you can see hold {size}", size=size(spots.seen))))
            measured = spots is not None and spots.complete
            finding = Finding(
                (measured and _fullness(full)) or Level.NOTICE,
                text,
                step,
                evidence,
                Certainty.LIKELY if measured else Certainty.POSSIBLE,
                only_when_asked=not measured,
            )
            yield _on(filesystems, full, finding, exhausted=_is_exhausted(full))


@cause(
    "btrfs-metadata-full",
    "disk",
    _("btrfs with no room for metadata"),
    _("In /sys/fs/btrfs, every byte of the devices is allocated and the metadata is nearly full."),
    _("Balance the emptiest data chunks."),
    fits=("disk", "disk-errors", "packages"),
    explains=("filesystem-read-only", *_FROM_NO_SPACE),
)
def btrfs_metadata_full(state: FilesystemState, filesystems: Filesystems) -> Iterator[Finding]:
    for each in state.btrfs:
        sized = filesystems.of(each.mount)
        if (
            0 <= each.unallocated < 256 * MIB
            and each.metadata_used > _METADATA_FULL * each.metadata_total
            and not (sized and _is_exhausted(sized))
        ):
            text = _("{mount} has free space, but none that btrfs can use for metadata.", mount=each.mount.label)
            step = _("Give some back: sudo btrfs balance start -dusage=10 {mount:sh}", mount=each.mount.label)
            figures = _(
                "metadata uses {used} of {total}, and {rest} is unallocated",
                used=size(each.metadata_used),
                total=size(each.metadata_total),
                rest=size(each.unallocated),
            )
            yield Finding(
                Level.CRITICAL,
                text,
                step,
                [("/sys/fs/btrfs", figures)],
                about=(each.mount.name,),
                device=each.mount.device,
            )
